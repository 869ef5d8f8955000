// A row of the ledger, with all that led to it and all that came of it.
import type { Host, LedgerRow, Onlooker, Stumble, Weighing } from "../index.js";
import type { Sight } from "./shelf.js";
import { type Memory, memoryOf, type StepText, stepText } from "./telling.js";

const MOST_CONSEQUENCES = 12;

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

function proposed({ proposal }: LedgerRow): Record<string, unknown>[] {
  try {
    const value: unknown = JSON.parse(proposal);
    return Array.isArray(value) ? (value as Record<string, unknown>[]) : [];
  } catch {
    return [];
  }
}

function briefOf(onlooker: Onlooker, row: LedgerRow): Brief {
  const { id, tick, body, name, kind, model, ok, check } = row;
  const steps = kind === "reflect" ? [] : proposed(row).map((step) => stepText(onlooker, step));
  return { id, tick, body, name, kind, model, ok, check, steps };
}

/** The latest rows that pass a test, newest first. */
export function briefsOf(onlooker: Onlooker, test: (row: LedgerRow) => boolean, most: number): Brief[] {
  const [{ ledger }, briefs] = [onlooker, [] as Brief[]];
  for (let i = ledger.length - 1; i >= 0 && briefs.length < most; i--)
    if (test(ledger[i]!)) briefs.push(briefOf(onlooker, ledger[i]!));
  return briefs;
}

function aftermathOf(
  { onlooker, stumbles }: Sight,
  row: LedgerRow,
): Pick<Decision, "consequences" | "stumble" | "replacedBy" | "isUnderWay"> {
  const { id, tick, body, ok, kind, ticks = 0 } = row;
  const isPlan = ok && kind !== "reflect";
  const next = onlooker.ledger.slice(id).find((each) => each.body === body && each.ok && each.kind !== "reflect");
  // A plan may have to wait for a step that cannot be cut short, so it can end later than its span says.
  const longest = tick + ticks + Math.max(0, ...onlooker.world.verbs.map((verb) => verb.ticks));
  const end = Math.min(next?.tick ?? Infinity, longest, onlooker.tick);
  const during = (each: { tick: number }): boolean => each.tick >= tick && each.tick <= end;
  const stumble = isPlan
    ? [...stumbles()].find((each) => each.body === body && during(each) && each.tick < end)
    : undefined;
  const verbs = new Set(proposed(row).map((step) => step?.["verb"]));
  const consequences = onlooker
    .stream(body)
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
  const row = onlooker.ledger[id - 1];
  if (!row) return undefined;
  const isOwnMind = row.kind !== "direct" && row.prompt === undefined && !row.policy;
  return {
    ...row,
    ...briefOf(onlooker, row),
    ...aftermathOf(sight, row),
    recalled: (row.recalled ?? []).map(({ row: at, ...scores }) => ({ ...memoryOf(onlooker.rows[at - 1]!), scores })),
    statements: row.kind === "reflect" ? proposed(row).map((statement) => String(statement["text"])) : [],
    sentence: row.clause === undefined ? undefined : onlooker.world.law[row.clause - 1],
    weighing: isOwnMind ? await host.weighing(run, row) : undefined,
  };
}
