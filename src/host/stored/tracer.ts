// Finds what came of a stored run's proposals, by playing it again while the engine follows them.
import { z } from "zod";
import { type LedgerRow, proposedIn } from "../../minds/ledger.js";
import { Trace } from "../../protocol/trace.js";
import type { RunLoop } from "../../run/loop.js";

const FIRST_STRIDE_TICKS = 16;

/** A Lua of its own, which is brought to its start, and then on to just before a tick's inputs or just after them. */
export type Seek = (tick: number, side: "start" | "before" | "after") => Promise<RunLoop>;

export interface Span {
  first: number;
  last: number;
  body?: number | undefined;
  /** Whether one of the inputs at `last` puts the world in a new Lua, which follows no plan. */
  endsInReload?: boolean;
}

/**
 * Follows the plans that were judged from one tick on, of one body or of all, by the ids of their rows. It stops at the
 * tick `last`, or once `isEnough`.
 */
export async function traceFrom(
  seek: Seek,
  { first, last, body, endsInReload }: Span,
  isEnough: (traces: ReadonlyMap<number, Trace>) => boolean,
): Promise<Map<number, Trace>> {
  const { runState } = await seek(first, "start");
  const rows: LedgerRow[] = [];
  runState.events.on("verdict", (row) => {
    if (row.kind !== "step" && (body ?? row.body) === row.body && proposedIn(row).steps) rows.push(row);
  });
  await runState.call("follow_plans", [body], z.unknown());
  let traces = new Map<number, Trace>();
  for (let tick = first, stride = FIRST_STRIDE_TICKS; ; stride *= 2) {
    tick = Math.min(last, tick + stride);
    await seek(tick, tick === last && endsInReload ? "before" : "after");
    traces = paired(rows, await runState.call("followed_plans", [], z.array(Trace)));
    if (tick === last || isEnough(traces)) break;
  }
  return traces;
}

/** Both are in the order that they were judged. A row that never came to the seam has no plan. */
function paired(rows: LedgerRow[], plans: Trace[]): Map<number, Trace> {
  const traces = new Map<number, Trace>();
  for (const { id, body, tick, ok } of rows) {
    const plan = plans[traces.size];
    if (plan?.body === body && plan.tick === tick && ok === plan.steps.length > 0) traces.set(id, plan);
  }
  return traces;
}
