// Memories and proposals as columns, and back.
import { stableJson } from "../json.js";
import { decode, encode, type LuaValue } from "../protocol/codec.js";
import type { LedgerRow } from "../minds/ledger.js";
import type { MemoryRow } from "../minds/memory.js";
import type { SqlValue } from "./database/db.js";

export const MEMORY_COLUMNS = "id, tick, body, kind, event, text, weight, about, said_by, data, evidence, exact_data";
export const PROPOSAL_COLUMNS =
  "id, tick, asked, body, name, kind, model, tokens_in, tokens_out, verdict, failed, step, clause, why, span_ticks, proposal, prompt, recalled, policy, thinking, task, task_n";

const optionalJson = (value: unknown): string | undefined => (value === undefined ? undefined : stableJson(value));

function fitsJson(value: LuaValue): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value === "bigint" || value instanceof Map || value instanceof Uint8Array) return false;
  return typeof value !== "object" || value === null || Object.values(value).every(fitsJson);
}

export function memoryValues(row: MemoryRow): SqlValue[] {
  const { id, tick, body, kind, event, text, weight, about, saidBy, data, evidence } = row;
  const exact = data === undefined || fitsJson(data) ? undefined : encode(data);
  const lists = [JSON.stringify(about), saidBy, optionalJson(data), optionalJson(evidence)];
  return [id, tick, body, kind, event, text, weight, ...lists, exact];
}

export function proposalValues(row: LedgerRow): SqlValue[] {
  const asking = [row.id, row.tick, row.asked, row.body, row.name, row.kind, row.model, row.tokensIn, row.tokensOut];
  const verdict = [row.ok ? "accepted" : "refused", row.check, row.step, row.clause, row.why, row.ticks];
  const grounds = [row.prompt, optionalJson(row.recalled), optionalJson(row.policy), row.thinking];
  return [...asking, ...verdict, row.proposal, ...grounds, row.decision?.task, row.decision?.n];
}

type StoredMemory = Pick<MemoryRow, "id" | "tick" | "body" | "kind" | "event" | "text" | "weight"> & {
  about: string;
  said_by?: number;
  data?: string;
  evidence?: string;
  exact_data?: Uint8Array;
};

export function memoryReader(): (stored: StoredMemory) => MemoryRow {
  // A long run has a great many rows and few distinct texts, which are shared to spare memory.
  const [texts, lists] = [new Map<string, string>(), new Map<string, number[]>()];
  const shared = <T extends string>(text: T): T => (texts.get(text) ?? (texts.set(text, text), text)) as T;
  return (stored) => {
    const { id, tick, body, kind, event, text, weight, said_by, data, evidence, exact_data } = stored;
    if (!lists.has(stored.about)) lists.set(stored.about, JSON.parse(stored.about) as number[]);
    const about = lists.get(stored.about)!;
    const row: MemoryRow = {
      id,
      tick,
      body,
      kind: shared(kind),
      event: shared(event),
      text: shared(text),
      weight,
      about,
    };
    if (said_by !== undefined) row.saidBy = said_by;
    if (data !== undefined) row.data = exact_data ? decode(exact_data) : (JSON.parse(data) as LuaValue);
    if (evidence !== undefined) row.evidence = JSON.parse(evidence) as number[];
    return row;
  };
}

type StoredProposal = Omit<LedgerRow, "ok" | "recalled" | "policy"> & {
  verdict: string;
  recalled?: string;
  policy?: string;
  task?: string;
  task_n?: number;
};

export const PROPOSAL_FIELDS = `id, tick, asked, body, name, kind, model, tokens_in as "tokensIn", tokens_out as "tokensOut",
  verdict, failed as "check", step, clause, why, span_ticks as ticks, proposal, prompt, recalled, policy, thinking, task, task_n`;

export function proposalOf({ verdict, recalled, policy, task, task_n: n, ...row }: StoredProposal): LedgerRow {
  return {
    ...row,
    ok: verdict === "accepted",
    ...(recalled !== undefined && { recalled: JSON.parse(recalled) as LedgerRow["recalled"] }),
    ...(policy !== undefined && { policy: JSON.parse(policy) as LedgerRow["policy"] }),
    ...(task !== undefined && { decision: { task, n: n! } }),
  };
}
