// Finds the table in a CSV or TSV file, as a spreadsheet saves one. core/world/values/sheet.lua makes rows of it.
import type * as Csv from "csv-parse/sync";
import { type Column, type Doubt, isNumeral, typedColumns } from "./csv-columns.js";

/** The library has one build for Node and another for browsers, so the caller brings it. */
type Parse = typeof Csv.parse;

interface Row {
  line: number;
  cells: string[];
  /** How many of its cells hold something. */
  filled: number;
  followsGap: boolean;
}

/** Where two fit alike, the first wins: a comma is the likeliest to be part of a value. */
const SEPARATORS = ["\t", ";", ","];
const SAMPLED_CHARACTERS = 50_000;
const MOST_COLUMNS = 1000;
const TOTAL = /^((grand |sub)?tota(l|ls|le|al)|sum|summe|gesamt|average|mean|итого|合计|合計):?$/i;

class Unclear extends Error implements Doubt {
  constructor(
    readonly line: number,
    readonly why: string,
  ) {
    super(why);
  }
}

/** The one that cuts the most rows into the same number of cells. */
function separatorOf(text: string, parse: Parse): string {
  // What stands in quotes parts no cells and ends no row, whichever the separator is.
  const sample = text.slice(0, SAMPLED_CHARACTERS).replace(/"[^"]*"/g, "x");
  let best = { separator: ",", rows: 0 };
  for (const separator of SEPARATORS) {
    const records = parse(sample, {
      delimiter: separator,
      quote: false,
      relax_column_count: true,
      skip_empty_lines: true,
    });
    const rowsByWidth = new Map<number, number>();
    for (const { length } of records) if (length > 1) rowsByWidth.set(length, (rowsByWidth.get(length) ?? 0) + 1);
    const rows = Math.max(0, ...rowsByWidth.values());
    if (rows > best.rows && (rows > 1 || records.length === 1)) best = { separator, rows };
  }
  return best.separator;
}

/** The rows that hold anything. */
function rowsOf(text: string, separator: string, parse: Parse): Row[] {
  const rows: Row[] = [];
  let line = 1;
  let followsGap = false;
  function take(record: string[]): null {
    if (record.length > MOST_COLUMNS) throw new Unclear(line, `this row is over the limit of ${MOST_COLUMNS} columns`);
    const cells = record.map((cell) => cell.trim().normalize());
    const filled = cells.filter(Boolean).length;
    if (filled > 0) rows.push({ line, cells, filled, followsGap });
    followsGap = filled === 0;
    line += record.join("").split("\n").length;
    return null;
  }
  try {
    // The library would trim tabs too, and with them the empty cells of a TSV file.
    const trim = separator !== "\t";
    parse(text, { delimiter: separator, record_delimiter: "\n", relax_column_count: true, trim, on_record: take });
  } catch (error) {
    if (!/QUOTE/.test((error as { code?: string }).code ?? "")) throw error;
    throw new Unclear(line, 'a quote in this row is out of place. Write a cell that holds one as "a ""b"" c"');
  }
  return rows;
}

/** Passes over a title, and over any short lines that an empty row sets apart from the table. */
function headerIndex(rows: Row[]): number {
  const counts = rows.map(({ filled }) => filled).sort((a, b) => a - b);
  const usual = Math.max(counts[counts.length >> 1]!, Math.min(2, counts.at(-1)!));
  const firstFull = rows.findIndex(({ filled }) => filled >= usual);
  const start = rows.findLastIndex((row, i) => i === 0 || (i <= firstFull && row.followsGap));
  return rows.findIndex((row, i) => i === firstFull || (i >= start && row.filled > 1));
}

/** In a narrow table of words, a title or a line of details looks just like a header. */
function checkHeader(above: Row | undefined, header: Row, body: Row[]): void {
  const numeral = header.cells.find(isNumeral);
  if (numeral !== undefined)
    throw new Unclear(
      header.line,
      `this row should name the columns, but holds the number ${numeral}. Add a row of names above it, or put a word in that name`,
    );
  if (header.filled > 2 || body[0]?.cells.some(isNumeral)) return;
  const rival = above && !header.followsGap ? above : body[0]?.followsGap ? body[0] : undefined;
  if (rival)
    throw new Unclear(
      header.line,
      `either this row or line ${rival.line} could name the columns. Put the names on the first line, with the rows straight below`,
    );
}

function namesOf(header: Row): string[] {
  const names = header.cells.map((cell) => cell.toLowerCase().replace(/\s+/g, "_"));
  const repeated = names.find((name, i) => name && names.indexOf(name) < i);
  if (repeated) throw new Unclear(header.line, `two columns are named "${repeated}". Rename one`);
  return names;
}

function checkRow({ line, cells }: Row, header: Row): void {
  const stray = cells.findIndex((cell, i) => cell && !header.cells[i]);
  if (stray >= 0)
    throw new Unclear(
      line,
      `"${cells[stray]}" is in column ${stray + 1}, which has no name on line ${header.line}. Name that column, or put quotes round a cell that holds the separator`,
    );
  const width = header.cells.findLastIndex(Boolean) + 1;
  if (cells.length < width)
    throw new Unclear(
      line,
      `this row has ${cells.length} of the ${width} cells that line ${header.line} names. Add the rest, even if they are empty, or delete the row`,
    );
  if (cells.every((cell, i) => cell === (header.cells[i] ?? "")))
    throw new Unclear(line, `this row repeats the names on line ${header.line}. Delete it`);
}

/** With one column, or few rows, a number may well be the sum of those above it by chance. */
function addsUp(columns: Column[]): boolean {
  const numeric = columns.flatMap(({ values }) => (typeof values?.at(-1) === "number" ? [values as number[]] : []));
  const isSum = (values: number[]): boolean => {
    const sum = values.slice(0, -1).reduce((a, b) => a + b, 0);
    return values.filter(Boolean).length > 3 && Math.abs(sum - values.at(-1)!) <= 1e-9 * Math.abs(sum);
  };
  return numeric.length > 1 && numeric.every(isSum);
}

function checkLastRow(last: Row, header: Row, columns: Column[]): void {
  const fix = "Delete it, or move it up if it is a row like the others";
  const words = last.cells.filter((cell) => cell && !isNumeral(cell));
  if ((words.length === 1 && last.filled > 1 && TOTAL.test(words[0]!)) || addsUp(columns))
    throw new Unclear(last.line, `this row looks like a total of those above. ${fix}`);
  if (last.followsGap && last.filled === 1 && header.filled > 1)
    throw new Unclear(last.line, `this row looks like a note below the table. ${fix}`);
}

function tableIn(written: string, parse: Parse): { lines: number[]; columns: Column[] } {
  const text = written.replace(/\r\n?/g, "\n");
  // Excel's own way to name the separator.
  const [declaration = "", declared] = /^sep=([^"\n])(?=\n)/i.exec(text) ?? [];
  const separator = declared ?? separatorOf(text, parse);
  const rows = rowsOf(text.slice(declaration.length), separator, parse);
  if (rows.length === 0) throw new Unclear(1, "this file holds nothing. It needs at least a row of column names");

  const at = headerIndex(rows);
  const header = rows[at]!;
  const body = rows.slice(at + 1);
  checkHeader(rows[at - 1], header, body);
  for (const row of body) checkRow(row, header);
  const lines = body.map(({ line }) => line);
  const named = namesOf(header).flatMap((name, i) =>
    name ? [{ name, texts: body.map(({ cells }) => cells[i]!) }] : [],
  );
  const columns = typedColumns(named, lines, separator);
  if (body.length > 1) checkLastRow(body.at(-1)!, header, columns);
  return { lines: [header.line, ...lines], columns };
}

/**
 * The file's columns as JSON, with the line of the header and of each row. What is unclear is passed on as a `doubt`,
 * which is an error only once the world asks for that file, or that column.
 */
export function csvAsJson(text: string, parse: Parse): string {
  try {
    return JSON.stringify(tableIn(text, parse));
  } catch (error) {
    if (!(error instanceof Unclear)) throw error;
    return JSON.stringify({ doubt: { line: error.line, why: error.why } });
  }
}
