// A row of the ledger, with all that led to it and all that came of it.
import { z } from "zod";
import {
  type Host,
  type LedgerRow,
  type MemoryRow,
  type Onlooker,
  type ProposalQuery,
  parsedJson,
  type Stumble,
  type Weighing,
} from "../index.js";
import type { Sight } from "./open-runs.js";
import { type Memory, memoryOf, type StepText, stepText } from "./format.js";

const MOST_CONSEQUENCES = 12;
const PAGE_ROWS = 200;

const Statements = z.array(z.object({ text: z.string() }));

export interface Brief extends Pick<LedgerRow, "id" | "tick" | "body" | "name" | "kind" | "model" | "ok" | "check"> {
  /** Empty if the answer could not be read, or is a reflection. */
  steps: StepText[];
}

export interface Decision extends Brief, Omit<LedgerRow, "recalled"> {
  recalled: (Memory & { scores: { recency: number; weight: number; relevance: number } })[];
  statements: string[];
  /** The sentence of the clause that refused it. */
  sentence: string | undefined;
  weighing: Weighing | undefined;
  /** What the body wrote down of its own doing while the plan stood. */
  consequences: Memory[];
  stumble: Stumble | undefined;
  replacedBy: Pick<LedgerRow, "id" | "tick"> | undefined;
  isUnderWay: boolean;
}

/** An answer that could not be read is kept as it came, so this may be a list of anything. */
function proposed({ proposal }: LedgerRow): unknown[] {
  const value = parsedJson(proposal);
  return Array.isArray(value) ? value : [];
}

const statementsOf = (row: LedgerRow): string[] =>
  Statements.safeParse(proposed(row)).data?.map(({ text }) => text) ?? [];

function briefOf(onlooker: Onlooker, row: LedgerRow): Brief {
  const { id, tick, body, name, kind, model, ok, check } = row;
  const steps = kind === "reflect" ? [] : proposed(row).map((step) => stepText(onlooker, step));
  return { id, tick, body, name, kind, model, ok, check, steps };
}

/** Newest first. */
export async function briefsOf(onlooker: Onlooker, query: ProposalQuery): Promise<Brief[]> {
  return (await onlooker.proposals(query)).reverse().map((row) => briefOf(onlooker, row));
}

/** The plan that a body was next given, if it was by the tick `by`. */
async function nextPlan(onlooker: Onlooker, { id, body }: LedgerRow, by: number): Promise<LedgerRow | undefined> {
  for (let after = id; after < onlooker.counts.proposals; after += PAGE_ROWS) {
    const page = await onlooker.proposals({ after, before: after + PAGE_ROWS + 1 });
    const next = page.find((each) => each.body === body && each.ok && each.kind !== "reflect");
    if (next || page.at(-1)!.tick > by) return next;
  }
  return undefined;
}

async function aftermathOf(
  { onlooker, stumbles }: Sight,
  row: LedgerRow,
  stream: readonly MemoryRow[],
): Promise<Pick<Decision, "consequences" | "stumble" | "replacedBy" | "isUnderWay">> {
  const { tick, body, ok, kind, ticks = 0 } = row;
  const isPlan = ok && kind !== "reflect";
  // A plan may have to wait for a step that cannot be cut short, so it can end later than its span says.
  const longest = tick + ticks + Math.max(0, ...onlooker.world.verbs.map((verb) => verb.ticks));
  const next = await nextPlan(onlooker, row, longest);
  const end = Math.min(next?.tick ?? Infinity, longest, onlooker.tick);
  const during = (each: { tick: number }): boolean => each.tick >= tick && each.tick <= end;
  const stumble = isPlan
    ? [...stumbles()].find((each) => each.body === body && during(each) && each.tick < end)
    : undefined;
  const verbs = new Set(proposed(row).map((step) => stepText(onlooker, step).verb));
  const consequences = stream
    .filter((each) =>
      isPlan
        ? each.kind === "did" && verbs.has(each.event) && during(each)
        : ok && each.kind === "reflected" && each.tick === tick,
    )
    .slice(0, Math.min(MOST_CONSEQUENCES, isPlan ? proposed(row).length : Infinity));
  const isCut = isPlan && next !== undefined && next.tick < tick + ticks && consequences.length < proposed(row).length;
  return {
    consequences: consequences.map(memoryOf),
    stumble,
    replacedBy: isCut && !stumble ? { id: next.id, tick: next.tick } : undefined,
    isUnderWay:
      isPlan && !next && !stumble && onlooker.tick < tick + ticks && consequences.length < proposed(row).length,
  };
}

/** Gives nothing for a row that has yet to be written at this tick. */
export async function decisionOf(host: Host, run: string, sight: Sight, id: number): Promise<Decision | undefined> {
  const { onlooker } = sight;
  const [row] = await onlooker.proposals({ after: id - 1, before: id + 1 });
  if (!row) return undefined;
  const stream = await onlooker.memories({ bodies: [row.body] });
  const isOwnMind = row.kind !== "direct" && row.prompt === undefined && !row.policy;
  return {
    ...row,
    ...briefOf(onlooker, row),
    ...(await aftermathOf(sight, row, stream)),
    recalled: (row.recalled ?? []).map(({ row: at, ...scores }) => ({
      ...memoryOf(stream.findLast((each) => each.id === at)!),
      scores,
    })),
    statements: row.kind === "reflect" ? statementsOf(row) : [],
    sentence: row.clause === undefined ? undefined : onlooker.world.law[row.clause - 1],
    weighing: isOwnMind ? await host.weighing(run, row) : undefined,
  };
}
