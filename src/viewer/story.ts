// What has happened in a run: as a list that can be searched, and as marks along its timeline.
import type { MemoryRow, Onlooker } from "../index.js";
import { type Speech, spoken } from "./format.js";
import type { Sight } from "./open-runs.js";
import { type Happened, matcher, PAGE_ROWS, pageByTick, type Page } from "./search.js";

/** Sightings and meals would drown out the rest. */
const LEAST_WEIGHT = 3;
const LEAST_MARKED_WEIGHT = 5;
const SCAN_ROWS = 1000;
const MOST_MARKS = 200;

export interface Happening extends Happened {
  text: string;
  speech?: Speech | undefined;
  /** What the world printed, or what was done to it from outside. */
  isNote?: boolean;
}

const isOfNote = ({ kind, weight, saidBy }: MemoryRow): boolean =>
  kind !== "reflected" && (weight >= LEAST_WEIGHT || saidBy !== undefined);

/** Where a run's rows can be read, and how far it goes. */
export type Rows = Pick<Sight, "seat" | "first" | "last"> & { source: Pick<Onlooker, "memories"> };

/** Newest first, down to the id `after`, and each event once, however many witnessed it. */
async function* eventsOf({ source, seat }: Pick<Rows, "source" | "seat">, after = 0): AsyncGenerator<MemoryRow> {
  const query = { bodies: seat === undefined ? undefined : [seat], after, latest: SCAN_ROWS };
  let last: MemoryRow | undefined;
  for (let before: number | undefined; ;) {
    const page = await source.memories({ ...query, before });
    for (const row of page.filter(isOfNote).reverse()) {
      if (row.tick !== last?.tick || row.text !== last.text) yield row;
      last = row;
    }
    if (page.length < SCAN_ROWS) return;
    before = page[0]!.id;
  }
}

/** Newest first: at least `count` of those before a tick, if there are so many, and no part of a tick without the rest. */
export async function happenings(sight: Sight, search = "", before = Infinity, count = Infinity): Promise<Happening[]> {
  const [{ onlooker, seat }, matches, rows] = [sight, matcher(search), [] as MemoryRow[]];
  for await (const row of eventsOf({ source: onlooker, seat })) {
    if (rows.length >= count && row.tick < rows.at(-1)!.tick) break;
    if (row.tick < before && matches(row.text)) rows.push(row);
  }
  const speech = await spoken(onlooker, rows);
  const since = rows.length >= count ? rows.at(-1)!.tick : 0;
  const notes = (seat === undefined ? sight.notes() : [])
    .filter(({ tick, text }) => tick >= since && tick < before && tick <= onlooker.tick && matches(text))
    .reverse();
  const told = rows.map(({ tick, text }, i) => ({ tick, text, speech: speech[i] }));
  return [...told, ...notes.map((note) => ({ ...note, isNote: true }))].sort((a, b) => b.tick - a.tick);
}

export async function storyOf(sight: Sight, search: string, before?: number): Promise<Page<Happening>> {
  const found = await happenings(sight, search, before, PAGE_ROWS + 1);
  const page = pageByTick(found);
  // The last tick that was read may have had more than a page by itself.
  return found.length > PAGE_ROWS ? { ...page, next: page.rows.at(-1)!.tick } : page;
}

/** How much was said, and how much else happened, in one stretch of a run. `tick` is when the first of that did. */
export interface Mark {
  tick: number;
  lines: number;
  events: number;
}

/** What has been counted of each source, so that a live run is read only as far back as it was the last time. */
const tallied = new WeakMap<Rows["source"], { seat: number | undefined; through: number; marks: Map<number, Mark> }>();

export async function marksOf(rows: Rows): Promise<Mark[]> {
  const { source, seat, first, last } = rows;
  const known = tallied.get(source)?.seat === seat ? tallied.get(source) : undefined;
  const marks = new Map(known?.marks);
  let through = known?.through ?? 0;
  for await (const { id, tick, weight, saidBy } of eventsOf(rows, through)) {
    through = Math.max(through, id);
    if (saidBy === undefined && weight < LEAST_MARKED_WEIGHT) continue;
    const { lines = 0, events = 0 } = marks.get(tick) ?? {};
    marks.set(tick, {
      tick,
      lines: lines + Number(saidBy !== undefined),
      events: events + Number(saidBy === undefined),
    });
  }
  tallied.set(source, { seat, through, marks });
  const merged: Mark[] = [];
  for (const { tick, lines, events } of [...marks.values()].sort((a, b) => a.tick - b.tick)) {
    const mark = (merged[Math.floor(((tick - first) / (last - first + 1)) * MOST_MARKS)] ??= {
      tick,
      lines: 0,
      events: 0,
    });
    mark.lines += lines;
    mark.events += events;
  }
  return merged.filter(Boolean);
}
