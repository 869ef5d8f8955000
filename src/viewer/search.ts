// Searching and paging, as the server does it and as an exported page does.
import { unaccented } from "../names.js";

export const PAGE_ROWS = 60;

/** Whether a text has every word of a search, whatever their case and accents. */
export function matcher(search: string): (text: string) => boolean {
  const words = unaccented(search).split(/\s+/).filter(Boolean);
  const seen = new Map<string, boolean>();
  const test = (text: string): boolean => words.every((word) => unaccented(text).includes(word));
  return (text) => words.length === 0 || (seen.get(text) ?? seen.set(text, test(text)).get(text)!);
}

export interface Page<Row> {
  rows: Row[];
  /** What to give as `before` for the next page, if there is one. */
  next: number | undefined;
}

/** The first page of rows that come newest first. */
export function pageOf<Row extends { id: number }>(rows: readonly Row[], before = Infinity): Page<Row> {
  const left = rows.filter(({ id }) => id < before);
  return { rows: left.slice(0, PAGE_ROWS), next: left[PAGE_ROWS] && left[PAGE_ROWS - 1]!.id };
}

export interface Happened {
  tick: number;
}

/** The same for rows that have no id. A page ends with a whole tick, which is then the next one's `before`. */
export function pageByTick<Row extends Happened>(rows: readonly Row[]): Page<Row> {
  const oldest = rows[PAGE_ROWS - 1]?.tick ?? -1;
  const page = rows.filter(({ tick }) => tick >= oldest);
  return { rows: page, next: page.length < rows.length ? oldest : undefined };
}

/** Whether a step of a plan made an event at a tick. A body takes one step at a time, so that is the line that it said. */
export const saysAt = (trace: { steps: { events: Happened[] }[] } | undefined, tick: number): boolean =>
  !!trace?.steps.some(({ events }) => events.some((event) => event.tick === tick));
