// A row of the ledger, with all that led to it and all that came of it.
import {
  type Host,
  type LedgerRow,
  type MemoryRow,
  type Onlooker,
  type ProposalQuery,
  isAcceptedPlan,
  linesOfData,
  type Proposed,
  proposedIn,
  type Stumble,
  type Weighing,
} from "../index.js";
import type { Sight } from "./open-runs.js";
import { type Memory, memoryOf, type StepText, stepText } from "./format.js";

const MOST_CONSEQUENCES = 12;
const PAGE_ROWS = 200;

export interface Brief extends Pick<LedgerRow, "id" | "tick" | "body" | "name" | "kind" | "model" | "ok" | "check"> {
  gives: keyof Proposed;
  steps: StepText[];
  /** What was proposed in place of steps: statements, or the fields of its data. */
  lines: string[];
}

export interface Decision extends Brief, Omit<LedgerRow, "recalled"> {
  recalled: (Memory & { scores: { recency: number; weight: number; relevance: number } })[];
  /** The sentence of the clause that refused it. */
  sentence: string | undefined;
  weighing: Weighing | undefined;
  /** What the body wrote down of its own doing while the plan stood. */
  consequences: Memory[];
  stumble: Stumble | undefined;
  replacedBy: Pick<LedgerRow, "id" | "tick"> | undefined;
  isUnderWay: boolean;
}

function briefOf(onlooker: Onlooker, row: LedgerRow): Brief {
  const { id, tick, body, name, kind, model, ok, check } = row;
  const brief = { id, tick, body, name, kind, model, ok, check, steps: [], lines: [] };
  const { steps, statements, data, text } = proposedIn(row);
  if (steps) return { ...brief, gives: "steps", steps: steps.map((step) => stepText(onlooker, step)) };
  if (statements) return { ...brief, gives: "statements", lines: statements.map((each) => each.text) };
  return text === undefined ? { ...brief, gives: "data", lines: linesOfData(data) } : { ...brief, gives: "text" };
}

/** Newest first. */
export async function briefsOf(onlooker: Onlooker, query: ProposalQuery): Promise<Brief[]> {
  return (await onlooker.proposals(query)).reverse().map((row) => briefOf(onlooker, row));
}

/** The plan that a body was next given, if it was by the tick `by`. */
async function nextPlan(onlooker: Onlooker, { id, body }: LedgerRow, by: number): Promise<LedgerRow | undefined> {
  for (let after = id; after < onlooker.counts.proposals; after += PAGE_ROWS) {
    const page = await onlooker.proposals({ after, before: after + PAGE_ROWS + 1 });
    const next = page.find((each) => each.body === body && isAcceptedPlan(each));
    if (next || page.at(-1)!.tick > by) return next;
  }
  return undefined;
}

async function aftermathOf(
  { onlooker, stumbles }: Sight,
  row: LedgerRow,
  { steps, gives }: Brief,
  stream: readonly MemoryRow[],
): Promise<Pick<Decision, "consequences" | "stumble" | "replacedBy" | "isUnderWay">> {
  const { tick, body, ok, ticks = 0 } = row;
  const isPlan = isAcceptedPlan(row);
  const verbs = new Set(steps.map(({ verb }) => verb));
  const isOpenEnded = isPlan && onlooker.world.verbs.some(({ name, open_ended }) => open_ended && verbs.has(name));
  const span = isOpenEnded ? Infinity : ticks;
  // A plan may have to wait for a step that cannot be cut short, so it can end later than its span says.
  const longest = tick + span + Math.max(0, ...onlooker.world.verbs.map((verb) => verb.ticks));
  const next = await nextPlan(onlooker, row, longest);
  const end = Math.min(next?.tick ?? Infinity, longest, onlooker.tick);
  const during = (each: { tick: number }): boolean => each.tick >= tick && each.tick <= end;
  const stumble = isPlan
    ? [...stumbles()].find((each) => each.body === body && !each.from && during(each) && each.tick < end)
    : undefined;
  const consequences = stream
    .filter((each) =>
      isPlan
        ? each.kind === "did" && verbs.has(each.event) && during(each)
        : ok && gives === "statements" && each.kind === "reflected" && each.tick === tick,
    )
    .slice(0, Math.min(MOST_CONSEQUENCES, isPlan ? steps.length : Infinity));
  const isCut = isPlan && next !== undefined && next.tick < tick + ticks && consequences.length < steps.length;
  const [portrait] = isOpenEnded ? await onlooker.portraits([body]) : [];
  const isUnfinished = portrait
    ? portrait.doing?.is_planned === true || portrait.plan.length > 0
    : onlooker.tick < tick + ticks && consequences.length < steps.length;
  return {
    consequences: consequences.map(memoryOf),
    stumble,
    replacedBy: isCut && !stumble ? { id: next.id, tick: next.tick } : undefined,
    isUnderWay: isPlan && !next && !stumble && isUnfinished,
  };
}

/** Gives nothing for a row that has yet to be written at this tick. */
export async function decisionOf(host: Host, run: string, sight: Sight, id: number): Promise<Decision | undefined> {
  const { onlooker } = sight;
  const [row] = await onlooker.proposals({ after: id - 1, before: id + 1 });
  if (!row) return undefined;
  const stream = await onlooker.memories({ bodies: [row.body] });
  const brief = briefOf(onlooker, row);
  return {
    ...row,
    ...brief,
    ...(await aftermathOf(sight, row, brief, stream)),
    recalled: (row.recalled ?? []).map(({ row: at, ...scores }) => ({
      ...memoryOf(stream.findLast((each) => each.id === at)!),
      scores,
    })),
    sentence: row.clause === undefined ? undefined : onlooker.world.law[row.clause - 1],
    weighing: row.decision && (await host.weighing(run, row)),
  };
}
