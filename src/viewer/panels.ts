// What the side panels show of a run at one tick. Each answer has a bounded size.
import type { Check, MindsReport } from "../index.js";
import { type Brief, ledgerOf } from "./decisions.js";
import { type Figure, figuresOf, type Memory, memoryOf, nameOf } from "./format.js";
import type { Sight } from "./open-runs.js";
import { matcher, type Page, PAGE_ROWS, pageOf } from "./search.js";

const LATEST_DECISIONS = 4;

/** `skipped` is how many come before this page. */
export async function rosterOf(
  { onlooker, seat }: Sight,
  search: string,
  skipped = 0,
): Promise<Page<Figure> & { total: number }> {
  const [matches, { members }] = [matcher(search), onlooker];
  const known = [...members.values()]
    .filter(({ name }) => matches(name))
    .sort((a, b) => +b.alive - +a.alive || +b.has_persona - +a.has_persona);
  const ids = known.map(({ id }) => id);
  const { ids: living, counts } = (await onlooker.scene()).bodies;
  let next = 0;
  for (const [k, kind] of onlooker.world.kinds.entries()) {
    for (const id of living.slice(next, (next += counts[k] ?? 0)))
      if (!members.has(id) && matches(`${kind} ${id}`)) ids.push(id);
  }
  const end = skipped + PAGE_ROWS;
  const rows = await figuresOf(onlooker, ids.slice(skipped, end), seat);
  return { rows, next: end < ids.length ? end : undefined, total: ids.length };
}

export interface Dossier {
  /** Absent for a body that has left the world, or has yet to come. */
  figure: Figure | undefined;
  name: string;
  /** Absent where a seat may not know them. */
  memories: Page<Memory> | undefined;
  found: number;
  total: number;
  decisions: Brief[];
}

export async function dossierOf(sight: Sight, body: number, search: string, before?: number): Promise<Dossier> {
  const { onlooker, seat } = sight;
  const [figure] = await figuresOf(onlooker, [body], seat);
  const isKnown = body === (seat ?? body);
  const stream = isKnown ? await onlooker.memories({ bodies: [body] }) : [];
  const matches = matcher(search);
  const found = stream.filter(({ text }) => matches(text));
  return {
    figure,
    name: figure?.name ?? (await onlooker.namesOf([body]))(body),
    memories: isKnown ? pageOf(found.map(memoryOf).reverse(), before) : undefined,
    found: found.length,
    total: stream.length,
    decisions: (await ledgerOf(sight, { body })).rows.slice(0, LATEST_DECISIONS),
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
    list.slice(0, PAGE_ROWS).map((each) => ({ ...each, name: nameOf(onlooker, each.body) }));
  const queue = await onlooker.queue();
  const asking = report && {
    ...report,
    inFlight: named(report.inFlight),
    queue: named(queue),
    queued: queue.length,
  };
  return { asking, isReplay: onlooker.isReplay, tick: onlooker.tick, accepted, refused };
}
