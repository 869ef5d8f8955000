import { z } from "zod";
import { parseArgument } from "../../parse.js";
import type { Row } from "../../store/database/db.js";
import { findRun } from "../../store/runs.js";
import { columnsOf, JSON_COLUMNS, pagesOf, TABLE_NAMES } from "../../store/tables.js";
import type { Launcher } from "../launcher.js";

const ExportOptions = z.strictObject({
  table: z.enum(TABLE_NAMES).default("memories"),
  format: z.enum(["csv", "jsonl"]).default("csv"),
});
export type ExportOptions = z.input<typeof ExportOptions>;

/** A spreadsheet would run text that begins like a formula. A negative number is no text, and is left alone. */
const defused = (text: string): string => (/^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(text) ? `'${text}` : text);

/** Half a surrogate pair has no place in UTF-8, and a NUL ends a field early for pandas. */
// oxlint-disable-next-line no-control-regex
const wellFormed = (text: string): string => text.replace(/[\0\p{Cs}]/gu, "\ufffd");

export async function csvOf(rows: unknown[][]): Promise<string> {
  const { stringify } = await import("csv-stringify/sync");
  return stringify(rows, { cast: { string: (text) => defused(wellFormed(text)) }, quoted_match: /[\r;\t]/ });
}

function jsonLine(columns: string[], row: Row): string {
  const record: Record<string, unknown> = {};
  for (const name of columns) {
    const value = row[name] ?? null;
    record[name] = typeof value === "string" && JSON_COLUMNS.has(name) ? JSON.parse(value) : value;
  }
  // A replacer is slow, and is needed only where something was escaped by its code.
  const line = JSON.stringify(record);
  if (!line.includes("\\u")) return `${line}\n`;
  return `${JSON.stringify(record, (_, value: unknown) => (typeof value === "string" ? wellFormed(value) : value))}\n`;
}

export async function* exportRun(launcher: Launcher, name: string, options: ExportOptions): AsyncGenerator<string> {
  const { table, format } = parseArgument(ExportOptions, options, "export");
  const db = await launcher.store();
  const { run } = await findRun(db, name);
  const columns = ["run", ...columnsOf(table)];
  if (format === "csv") yield csvOf([columns]);
  for await (const page of pagesOf(db, run, table)) {
    const rows = page.map((row): Row => ({ run, ...row }));
    if (format === "csv") yield csvOf(rows.map((row) => columns.map((column) => row[column])));
    else yield rows.map((row) => jsonLine(columns, row)).join("");
  }
}
