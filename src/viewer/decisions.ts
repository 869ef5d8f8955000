// A row of the ledger, with all that led to it and all that came of it.
import {
  type Host,
  isAcceptedPlan,
  type LedgerRow,
  linesOfData,
  type Onlooker,
  type Proposed,
  proposedIn,
  type Trace,
  type Weighing,
} from "../index.js";
import { type Memory, memoryOf, type StepText, stepText } from "./format.js";
import type { At, OpenRuns, Sight } from "./open-runs.js";
import { type Page, PAGE_ROWS, pageOf, saysAt } from "./search.js";

/** A plan may wait for a step of the one before it, so a line can come from either. */
const PLANS_BEHIND_A_LINE = 2;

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
  /** To its end, of which the page shows what had happened by the tick on show. Absent if it has no steps. */
  trace?: Trace | undefined;
  /** The row of the plan that took its place. */
  successor?: number | undefined;
}

export function briefOf(onlooker: Onlooker, row: LedgerRow): Brief {
  const { id, tick, body, name, kind, model, ok, check } = row;
  const brief = { id, tick, body, name, kind, model, ok, check, steps: [], lines: [] };
  const { steps, statements, data, text } = proposedIn(row);
  if (steps) return { ...brief, gives: "steps", steps: steps.map((step) => stepText(onlooker, step)) };
  if (statements) return { ...brief, gives: "statements", lines: statements.map((each) => each.text) };
  return text === undefined ? { ...brief, gives: "data", lines: linesOfData(data) } : { ...brief, gives: "text" };
}

interface LedgerQuery {
  body?: number | undefined;
  onlyRefused?: boolean;
  before?: number | undefined;
}

/** Newest first. A seat has only its own. */
export async function ledgerOf({ onlooker, seat }: Sight, query: LedgerQuery): Promise<Page<Brief>> {
  const { body = seat, onlyRefused, before } = query;
  const bodies = body === undefined ? undefined : [body].filter((id) => id === (seat ?? id));
  const rows = await onlooker.proposals({ bodies, before, ok: onlyRefused ? false : undefined, latest: PAGE_ROWS + 1 });
  return pageOf(rows.reverse().map((row) => briefOf(onlooker, row)));
}

export async function explained(host: Host, run: string, onlooker: Onlooker, row: LedgerRow): Promise<Decision> {
  const stream = row.recalled?.length ? await onlooker.memories({ bodies: [row.body] }) : [];
  return {
    ...row,
    ...briefOf(onlooker, row),
    recalled: (row.recalled ?? []).map(({ row: at, ...scores }) => ({
      ...memoryOf(stream.findLast((each) => each.id === at)!),
      scores,
    })),
    sentence: row.clause === undefined ? undefined : onlooker.world.law[row.clause - 1],
    weighing: row.decision && (await host.weighing(run, row)),
  };
}

/** The plan that took the place of a row's, among the rows that follow it. */
export const successorIn = (rows: readonly LedgerRow[], { id, body }: LedgerRow, trace?: Trace): number | undefined =>
  trace?.replaced?.is_by_world === false
    ? rows.find((row) => row.id > id && row.body === body && isAcceptedPlan(row))?.id
    : undefined;

function witnessed(trace: Trace): Trace {
  return {
    ...trace,
    steps: trace.steps.map((step) => ({ ...step, events: step.events.filter((each) => !each.is_unseen) })),
  };
}

/** Gives nothing for a row that has yet to be written at this tick. */
export async function decisionOf(openRuns: OpenRuns, at: At, id: number): Promise<Decision | null> {
  const found = await openRuns.look(at, async ({ onlooker, seat }) => {
    const [row] = await onlooker.proposals({ after: id - 1, before: id + 1 });
    if (!row || row.body !== (seat ?? row.body)) return undefined;
    const later = await onlooker.proposals({ bodies: [row.body], after: id, before: id + 10_000 });
    return { row, later, seat, decision: await explained(openRuns.host, at.run, onlooker, row) };
  });
  if (!found) return null;
  const { row, later, seat, decision } = found;
  const trace = await openRuns.trace(at.run, row);
  return {
    ...decision,
    trace: trace && seat !== undefined ? witnessed(trace) : trace,
    successor: successorIn(later, row, trace),
  };
}

/** The row of the plan whose step said a line, unless that came from a habit or from the world's own code. */
export async function decisionBehind(
  openRuns: OpenRuns,
  at: At,
  line: { by: number; said: number },
): Promise<number | null> {
  const rows = await openRuns.look(at, ({ onlooker, seat }) =>
    line.by === (seat ?? line.by) ? onlooker.proposals({ bodies: [line.by], ok: true }) : [],
  );
  for (const row of rows
    .filter((each) => isAcceptedPlan(each) && each.tick <= line.said)
    .slice(-PLANS_BEHIND_A_LINE)
    .reverse())
    if (saysAt(await openRuns.trace(at.run, row), line.said)) return row.id;
  return null;
}
