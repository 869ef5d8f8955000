// A save slot: the world's snapshot with the memories, ledger and scheduler that go with it, in the codec's bytes.
import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import { decode, encode } from "../lua/codec.js";
import { LedgerRow } from "../minds/ledger.js";
import { MemoryRow } from "../minds/memory.js";
import { SchedulerState } from "../minds/scheduler.js";
import { Params } from "../minds/tape/format.js";
import { parse } from "../parse.js";

const VERSION = 1;
const MARK = "moonvale save";

export const Snapshot = z.union([z.string(), z.instanceof(Uint8Array)]);

const Save = z.object({
  seed: z.int(),
  params: Params,
  law: z.array(z.unknown()).optional(),
  snapshot: Snapshot,
  rows: z.array(MemoryRow),
  ledger: z.array(LedgerRow),
  scheduler: SchedulerState.optional(),
});
export type Save = z.infer<typeof Save>;

/** The codec has one nil, which comes back as null; the schemas speak of fields that are absent. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item === null ? [] : [[key, withoutNulls(item)]])),
  );
}

export function encodeSave(save: Save): Uint8Array {
  return encode([MARK, VERSION, save]);
}

export function decodeSave(bytes: Uint8Array): Save {
  const refusal = new MoonvaleError("this is not a whole Moonvale save: it is cut short, or is some other file");
  let marked: [string, number, unknown];
  try {
    marked = z.tuple([z.literal(MARK), z.int(), z.unknown()]).parse(decode(bytes));
  } catch {
    throw refusal;
  }
  if (marked[1] > VERSION)
    throw new MoonvaleError(`this save has version ${marked[1]}, from a newer Moonvale. Upgrade to load it`);
  return parse(Save, withoutNulls(marked[2]), "this save is damaged");
}
