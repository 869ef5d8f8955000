// A stored run's or sweep's tables as CSV or JSON Lines, and its transcript.
import { z } from "zod";
import { MoonvaleError, UsageError } from "../../errors.js";
import { parseArgument } from "../../parse.js";
import { findRun, type RunRecord, runsWithIds } from "../../store/runs.js";
import { statement } from "../../store/sql.js";
import { findSweep } from "../../store/sweeps.js";
import { columnsOf, JSON_COLUMNS, pagesOf, STORED_TABLES } from "../../store/tables.js";
import type { Launcher } from "../launcher.js";
import { statesOf } from "../sweep/job.js";
import { planOf, runsIn, storedTable, type SweepTable } from "../sweep/results.js";
import { axisColumns, SWEEP_TABLES } from "../sweep/tables.js";
import { LINE_COLUMNS, linesOf, NOTE_COLUMNS, notesOf, readableTranscript } from "./talk.js";

export const TABLE_NAMES = [...STORED_TABLES, "conversations", "notes"] as const;
const SWEEP_TABLE_NAMES = ["runs", "cells", ...TABLE_NAMES] as const;

const ExportOptions = z.strictObject({
  /** By default a run's `memories`, or a sweep's `runs`. */
  table: z.enum(SWEEP_TABLE_NAMES).optional(),
  /** `txt` is the transcript, which is no table. */
  format: z.enum(["csv", "jsonl", "txt"]).default("csv"),
  /** Of the `interviews`, only those of the survey with this id. */
  survey: z.string().optional(),
});
export type ExportOptions = z.input<typeof ExportOptions>;

/** A spreadsheet would run text that begins like a formula. A negative number is no text, and is left alone. */
const defused = (text: string): string => (/^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(text) ? `'${text}` : text);

/** Half a surrogate pair has no place in UTF-8, and a NUL ends a field early for pandas. */
// oxlint-disable-next-line no-control-regex
const wellFormed = (text: string): string => text.replace(/[\0\p{Cs}]/gu, "\ufffd");

export async function csvOf(rows: unknown[][]): Promise<string> {
  const { stringify } = await import("csv-stringify/sync");
  return stringify(rows, {
    cast: { string: (text) => defused(wellFormed(text)), boolean: String },
    quoted_match: /[\r;\t]/,
  });
}

function jsonLine(columns: string[], values: unknown[], isJson: boolean[]): string {
  const record: Record<string, unknown> = {};
  for (const [i, name] of columns.entries()) {
    const value = values[i] ?? null;
    record[name] = typeof value === "string" && isJson[i] ? JSON.parse(value) : value;
  }
  // A replacer is slow, and is needed only where something was escaped by its code.
  const line = JSON.stringify(record);
  if (!line.includes("\\u")) return `${line}\n`;
  return `${JSON.stringify(record, (_, value: unknown) => (typeof value === "string" ? wellFormed(value) : value))}\n`;
}

/** `json` names the columns whose text is JSON. */
interface Table {
  columns: string[];
  json?: ReadonlySet<string>;
  pages: AsyncIterable<unknown[][]> | unknown[][][];
}

interface RunTable extends Omit<Table, "pages"> {
  pagesOf(record: RunRecord): AsyncIterable<object[]>;
}

function runTable(launcher: Launcher, table: (typeof TABLE_NAMES)[number], survey: string | undefined): RunTable {
  const { db } = launcher.parts;
  if (table === "conversations") return { columns: LINE_COLUMNS, pagesOf: ({ run }) => linesOf(db, run) };
  if (table === "notes") return { columns: NOTE_COLUMNS, pagesOf: (record) => notesOf(launcher, record) };
  const columns = columnsOf(table);
  const where = survey === undefined ? undefined : statement("survey = ?", survey);
  return { columns, json: JSON_COLUMNS, pagesOf: ({ run }) => pagesOf(db, run, table, columns, where) };
}

/** A run with what tells it from the others of its sweep. */
interface Labelled {
  run: string;
  labels: unknown[];
}

function joined(launcher: Launcher, table: RunTable, runs: Labelled[], labelColumns: string[]): Table {
  async function* pages(): AsyncGenerator<unknown[][]> {
    for (const { run, labels } of runs) {
      for await (const page of table.pagesOf(await findRun(launcher.parts.db, run)))
        yield page.map((row) => [
          run,
          ...labels,
          ...table.columns.map((name) => (row as Record<string, unknown>)[name]),
        ]);
    }
  }
  const json = new Set(table.columns.filter((name) => table.json?.has(name)));
  return { columns: ["run", ...labelColumns, ...table.columns], json, pages: pages() };
}

async function* written({ columns, json, pages }: Table, format: "csv" | "jsonl"): AsyncGenerator<string> {
  const isJson = columns.map((name) => json?.has(name) ?? false);
  if (format === "csv") yield csvOf([columns]);
  for await (const page of pages)
    yield format === "csv" ? csvOf(page) : page.map((row) => jsonLine(columns, row, isJson)).join("");
}

export function sweepTableText(
  sweep: SweepTable,
  table: keyof typeof SWEEP_TABLES,
  format: "csv" | "jsonl",
): AsyncIterable<string> {
  const [columns, ...rows] = SWEEP_TABLES[table](sweep);
  return written({ columns: columns as string[], pages: [rows] }, format);
}

export interface Exportable {
  id: string;
  tables: readonly NonNullable<ExportOptions["table"]>[];
  /** How many of a sweep's runs have not finished, and so are in none of its tables. */
  unfinished: number;
}

export async function exportable(launcher: Launcher, name: string): Promise<Exportable> {
  const db = await launcher.store();
  const sweep = await findSweep(db, name);
  if (!sweep) return { id: (await findRun(db, name)).run, tables: TABLE_NAMES, unfinished: 0 };
  const plan = planOf(sweep);
  const states = await statesOf(db, runsIn(plan), plan);
  return { id: sweep.id, tables: SWEEP_TABLE_NAMES, unfinished: states.filter(({ isDone }) => !isDone).length };
}

export async function* exportRun(launcher: Launcher, name: string, options: ExportOptions): AsyncGenerator<string> {
  const { table: named, format, survey } = parseArgument(ExportOptions, options, "export");
  if (format === "txt" && named !== undefined) throw new UsageError('"table" does nothing in a transcript');
  if (survey !== undefined && named !== "interviews") throw new UsageError('"survey" is for the table "interviews"');
  const db = await launcher.store();
  const stored = await findSweep(db, name);
  const plan = stored && planOf(stored);
  const sweep = stored && (await storedTable(launcher, stored));
  const runs: Labelled[] = sweep?.cells.flatMap(({ runs: done, axes }) =>
    done.map(({ run, seed }) => ({ run, labels: [seed, ...Object.values(axes)] })),
  ) ?? [{ run: (await findRun(db, name)).run, labels: [] }];

  const table = named ?? (sweep ? "runs" : "memories");
  if (sweep && (format === "txt" || !["runs", "cells", "interviews"].includes(table))) {
    const records = await runsWithIds(
      db,
      runs.map(({ run }) => run),
    );
    const longer = records.find(({ tick }) => tick > sweep.ticks);
    if (longer)
      throw new MoonvaleError(
        `run ${longer.run} was resumed past the sweep's last tick, so it has rows that are not the sweep's. Export the sweep as a bundle, which ends there, and replay that first`,
      );
  }
  if (format === "txt") {
    for (const { run } of runs) yield* readableTranscript(launcher, await findRun(db, run));
    return;
  }
  if (table === "runs" || table === "cells") {
    if (!sweep) throw new UsageError(`only a sweep has the table "${table}". Name one by its id, or as "last-sweep"`);
    return yield* sweepTableText(sweep, table, format);
  }
  // A sweep's runs may have been asked other things since, or by another sweep.
  const own = runTable(launcher, table, table === "interviews" ? (survey ?? plan?.survey?.id) : undefined);
  const labelColumns = sweep ? ["seed", ...axisColumns(sweep.cells, ["run", "seed", ...own.columns])] : [];
  yield* written(joined(launcher, own, runs, labelColumns), format);
}
