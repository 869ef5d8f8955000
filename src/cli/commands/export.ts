import { extname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { hint, MoonvaleError, TABLE_NAMES, UsageError } from "../../index.js";
import type { Flags } from "../flags.js";
import { withHost } from "../lifecycle.js";
import { writeOut } from "../output.js";

const FORMATS = ["csv", "jsonl"] as const;

function oneOf<T extends string>(what: string, word: string, choices: readonly T[]): T {
  const choice = choices.find((each) => each === word.toLowerCase());
  if (choice) return choice;
  throw new UsageError(`there is no ${what} "${word}". ${hint(word, choices)}`);
}

export default async function exportRun(name: string, flags: Flags): Promise<void> {
  const { out } = flags;
  const ending = FORMATS.find((each) => extname(out ?? "").toLowerCase() === `.${each}`);
  if (!ending && /^\.[a-z]+$/i.test(extname(out ?? "")) && !/[\\/]$/.test(out!))
    throw new UsageError(
      `--out takes a .csv or .jsonl file, or a folder, and got "${out}". For a folder, end it with /`,
    );
  const format = oneOf("format", flags.format ?? ending ?? "csv", FORMATS);
  if (ending && ending !== format) throw new UsageError(`--format ${format} does not suit the name ${out}`);
  const table = flags.table === undefined ? undefined : oneOf("table", flags.table, TABLE_NAMES);
  await withHost(flags, async (host) => {
    const { run } = await host.storedRun(name);
    if (out === undefined) {
      return pipeline(host.export(run, { table, format }), process.stdout, { end: false }).catch(
        (error: NodeJS.ErrnoException) => {
          if (error.code !== "EPIPE")
            throw error.code ? new MoonvaleError(`cannot write the export: ${error.message}`) : error;
        },
      );
    }
    if (ending) return writeOut(out, host.export(run, { table, format }));
    for (const each of table ? [table] : TABLE_NAMES)
      await writeOut(join(out, `${each}.${format}`), host.export(run, { table: each, format }));
  });
}
