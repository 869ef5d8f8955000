// Reads a file that lists records: a spreadsheet, JSON or YAML, or plain text with one on each line.
import { z } from "zod";
import { hint, MoonvaleError } from "../errors.js";
import { csvAsJson } from "../protocol/csv.js";
import type { Column, Doubt } from "../protocol/csv-columns.js";
import { isDataFile, isSheet } from "../protocol/data-files.js";
import { readJson, readText, shown } from "./read.js";

/** A record of a file, with its line where the file's form tells that. */
export interface Entry {
  line?: number | undefined;
  value: unknown;
}

async function sheetEntries(path: string, keys: string[]): Promise<Entry[]> {
  const { parse } = await import("csv-parse/sync");
  const sheet = JSON.parse(csvAsJson(readText(path), parse)) as
    { doubt: Doubt } | { lines: number[]; columns: Column[] };
  if ("doubt" in sheet) throw new MoonvaleError(`${shown(path)}:${sheet.doubt.line}: ${sheet.doubt.why}`);
  const [header, ...lines] = sheet.lines;
  const stray = sheet.columns.find(({ name }) => !keys.includes(name));
  if (stray)
    throw new MoonvaleError(
      `${shown(path)}:${header}: the column "${stray.name}" would not be read. ${hint(stray.name, keys)}`,
    );
  return lines.map((line, row) => ({
    line,
    value: Object.fromEntries(sheet.columns.flatMap(({ name, texts }) => (texts[row] ? [[name, texts[row]]] : []))),
  }));
}

/** `keys` are the columns that a spreadsheet may have. */
export async function readEntries(path: string, keys: string[]): Promise<Entry[]> {
  if (isSheet(path)) return sheetEntries(path, keys);
  if (isDataFile(path)) return readJson(path, z.array(z.unknown(), "this must be a list")).map((value) => ({ value }));
  const lines = readText(path).split(/\r\n?|\n/);
  return lines.flatMap((value, i) => (value.trim() ? [{ line: i + 1, value }] : []));
}
