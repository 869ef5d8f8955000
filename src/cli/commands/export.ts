import { createHash } from "node:crypto";
import { extname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Host, MoonvaleError, UsageError } from "../../index.js";
import type { Flags } from "../flags.js";
import { withHost } from "../lifecycle.js";
import { note, writeOut } from "../output.js";
import { plotterOf } from "../plotting.js";
import { oneOf } from "../settings.js";

const FORMATS = ["csv", "jsonl", "txt", "zip", "html"] as const;
const WHOLES: Record<string, string> = { txt: "a transcript", zip: "a bundle", html: "a page" };

function printOut(pieces: AsyncIterable<string>): Promise<void> {
  return pipeline(pieces, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE")
      throw error.code ? new MoonvaleError(`cannot write the export: ${error.message}`) : error;
  });
}

async function writeBundle(host: Host, name: string, out: string): Promise<void> {
  const bytes = await host.bundle(name);
  await writeOut(out, bytes);
  note(`SHA-256 ${createHash("sha256").update(bytes).digest("hex")}`);
}

export default async function exportRun(name: string, flags: Flags): Promise<void> {
  const { out } = flags;
  const plot = plotterOf(flags);
  const ending = FORMATS.find((each) => extname(out ?? "").toLowerCase() === `.${each}`);
  if (!ending && /^\.[a-z]+$/i.test(extname(out ?? "")) && !/[\\/]$/.test(out!))
    throw new UsageError(
      `--out takes a .csv or .jsonl file, a .txt for the transcript, a .zip for a bundle, a .html for a page, or a folder, and got "${out}". For a folder, end it with /`,
    );
  const format = oneOf("format", flags.format ?? ending ?? "csv", FORMATS);
  if (ending && ending !== format) throw new UsageError(`--format ${format} does not suit the name ${out}`);
  if ((format === "zip" || format === "html") && !ending)
    throw new UsageError(`${WHOLES[format]} is one file. Give --out FILE.${format}`);
  if (WHOLES[format] && flags.table !== undefined) throw new UsageError(`--table does nothing in ${WHOLES[format]}`);
  await withHost(flags, async (host) => {
    const { id, tables, unfinished } = await host.exportable(name);
    if (unfinished > 0 && format !== "zip")
      note(`Sweep ${id} lacks ${unfinished} of its runs. Give its command again, to finish it.`);
    const table = flags.table === undefined ? undefined : oneOf("table", flags.table, tables);
    await plot(host, id);
    if (format === "zip") return writeBundle(host, id, out!);
    if (format === "html") return writeOut(out!, await (await import("../../viewer/index.js")).exportPage(host, id));
    if (flags.plot !== undefined && (out ?? table ?? flags.format) === undefined) return;
    if (out === undefined) return printOut(host.export(id, { table, format }));
    if (ending) return writeOut(out, host.export(id, { table, format }));
    if (format === "txt") return writeOut(join(out, "transcript.txt"), host.export(id, { format }));
    for (const each of table ? [table] : tables)
      await writeOut(join(out, `${each}.${format}`), host.export(id, { table: each, format }));
  });
}
