// What the side panels show of a run at one tick. Each answer has a bounded size.
import { type Check, type MemoryRow, type MindsReport, unaccented } from "../index.js";
import { type Brief, briefsOf } from "./decisions.js";
import type { Sight } from "./open-runs.js";
import { type Figure, figuresOf, latestRows, type Memory, memoryOf, nameOf, type Speech, spoken } from "./format.js";

const MOST_LISTED = 80;
/** Sightings and meals would drown out the rest. */
const LEAST_WEIGHT = 3;

export interface Happening {
  tick: number;
  text: string;
  speech?: Speech | undefined;
  isNote?: boolean;
}

/** Whether a text has every word of a search, whatever their case and accents. */
function matcher(search: string): (text: string) => boolean {
  const words = unaccented(search).split(/\s+/).filter(Boolean);
  const seen = new Map<string, boolean>();
  const test = (text: string): boolean => words.every((word) => unaccented(text).includes(word));
  return (text) => words.length === 0 || (seen.get(text) ?? seen.set(text, test(text)).get(text)!);
}

export async function storyOf({ onlooker, watch }: Sight): Promise<Happening[]> {
  const distinct = new Map<string, MemoryRow>();
  for await (const page of latestRows(onlooker, watch)) {
    for (const row of page) {
      if (distinct.size === MOST_LISTED) break;
      if (row.kind === "reflected" || (row.weight < LEAST_WEIGHT && row.saidBy === undefined)) continue;
      distinct.set(`${row.tick} ${row.text}`, row);
    }
    if (distinct.size === MOST_LISTED) break;
  }
  const rows = [...distinct.values()];
  const speech = await spoken(onlooker, rows);
  const told = rows.map(({ tick, text }, i) => ({ tick, text, speech: speech[i] }));
  const notes = (watch?.liveStatus.notes ?? []).filter(({ tick }) => tick <= onlooker.tick).reverse();
  const all = [...notes.map((note) => ({ ...note, isNote: true })), ...told];
  return all.sort((a, b) => b.tick - a.tick).slice(0, MOST_LISTED);
}

export async function rosterOf({ onlooker }: Sight, search: string): Promise<{ figures: Figure[]; total: number }> {
  const [matches, { members }] = [matcher(search), onlooker];
  const known = [...members.values()]
    .filter(({ name }) => matches(name))
    .sort((a, b) => +b.alive - +a.alive || +b.has_persona - +a.has_persona);
  const ids = known.map(({ id }) => id);
  if (ids.length < MOST_LISTED) {
    const { ids: living, counts } = (await onlooker.scene()).bodies;
    let next = 0;
    for (const [k, kind] of onlooker.world.kinds.entries()) {
      for (const id of living.slice(next, (next += counts[k] ?? 0)))
        if (!members.has(id) && matches(`${kind} ${id}`)) ids.push(id);
    }
  }
  return { figures: await figuresOf(onlooker, ids.slice(0, MOST_LISTED)), total: ids.length };
}

export interface Dossier {
  /** Absent for a body that has left the world, or has yet to come. */
  figure: Figure | undefined;
  name: string;
  memories: Memory[];
  found: number;
  total: number;
  decisions: Brief[];
}

export async function dossierOf({ onlooker }: Sight, body: number, search: string): Promise<Dossier> {
  const [figure] = await figuresOf(onlooker, [body]);
  const stream = await onlooker.memories({ bodies: [body] });
  const matches = matcher(search);
  const found = stream.filter(({ text }) => matches(text));
  return {
    figure,
    name: figure?.name ?? (await onlooker.namesOf([body]))(body),
    memories: found.slice(-MOST_LISTED).reverse().map(memoryOf),
    found: found.length,
    total: stream.length,
    decisions: await briefsOf(onlooker, { bodies: [body], latest: 4 }),
  };
}

type Named = (MindsReport["inFlight"][number] & { name: string })[];

export interface Minds {
  /** Absent in a run on habits alone. */
  asking: (Omit<MindsReport, "inFlight"> & { queue: Named; inFlight: Named; queued: number }) | undefined;
  isReplay: boolean;
  tick: number;
  accepted: number;
  refused: Partial<Record<Check, number>>;
}

export async function mindsOf({ onlooker }: Sight): Promise<Minds> {
  const { accepted, refused } = await onlooker.verdicts();
  const report = onlooker.minds();
  const named = (list: MindsReport["inFlight"]): Named =>
    list.slice(0, MOST_LISTED).map((each) => ({ ...each, name: nameOf(onlooker, each.body) }));
  const queue = await onlooker.queue();
  const asking = report && {
    ...report,
    inFlight: named(report.inFlight),
    queue: named(queue),
    queued: queue.length,
  };
  return { asking, isReplay: onlooker.isReplay, tick: onlooker.tick, accepted, refused };
}
