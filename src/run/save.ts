// A run's state as the codec's bytes: a snapshot for the store, which has the rows already, or a whole save slot.
import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import { decode, encode } from "../protocol/codec.js";
import type { Patch } from "../protocol/world-messages.js";
import { LuaError } from "../runtime/lua-error.js";
import { Snapshot, type WorldVm } from "../runtime/world-vm.js";
import { LedgerRow } from "../minds/ledger.js";
import { MemoryRow } from "../minds/memory.js";
import { SchedulerState } from "../minds/saved.js";
import { Params } from "../models/tape.js";
import { parse } from "../parse.js";
import type { RunState } from "./state.js";
import { RosterState } from "./roster.js";

const VERSION = 2;
/** What the bytes begin with. */
const MARKS = { save: "moonvale save", snapshot: "moonvale checkpoint" };
const CHECKSUM_BYTES = 4;

/** What a world is founded with. */
export const Origin = z.object({ seed: z.int(), params: Params, law: z.array(z.unknown()).optional() });
export type Origin = z.infer<typeof Origin>;

const State = RosterState.extend({ snapshot: Snapshot, scheduler: SchedulerState.optional() });
const RunSnapshot = State.extend({ memories: z.int(), proposals: z.int() });
const Contents = z.object({
  rows: z.array(MemoryRow),
  ledger: z.array(LedgerRow),
  /** The bodies that died too long ago to be members. */
  forgotten: z.array(z.object({ id: z.int(), name: z.string() })).default([]),
});
const Slot = State.extend({
  ...Contents.shape,
  ...Origin.shape,
  /** The minds of the user's own that were attached. */
  minds: z.array(z.string()),
});

export type RunSnapshot = z.infer<typeof RunSnapshot>;
type HostState = Omit<RunSnapshot, "snapshot">;
/** A world that no snapshot can hold, in the Lua that was replayed to that point. Whoever starts from it owns that Lua. */
export type LivePast = HostState & { vm: WorldVm; obstacle: LuaError; snapshot?: undefined; contents?: undefined };
type SavedPast = RunSnapshot & { contents?: z.infer<typeof Contents>; isUnedited?: boolean; vm?: undefined };
/** All that a run goes on from. It only counts its rows, which the store has, unless it came from a save. */
export type Past = SavedPast | LivePast;
export type Save = SavedPast & Origin & { minds: string[] };

export async function hostStateOf({ roster, scheduler, written }: RunState): Promise<HostState> {
  return { scheduler: await scheduler?.save(), ...roster.state, ...written.counts };
}

/** Gives the obstacle if no snapshot is sure to hold the world as it now is. */
export async function snapshotOf(runState: RunState, isRestored = false): Promise<RunSnapshot | LuaError> {
  const snapshot = await runState.vm.trySnapshot(isRestored);
  return snapshot instanceof LuaError ? snapshot : { snapshot, ...(await hostStateOf(runState)) };
}

/** The codec has one nil, which comes back as null; the schemas speak of fields that are absent. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item === null ? [] : [[key, withoutNulls(item)]])),
  );
}

function decodeAs<T>(what: keyof typeof MARKS, schema: z.ZodType<T>, bytes: Uint8Array): T {
  let marked: [string, number, unknown];
  try {
    marked = z.tuple([z.literal(MARKS[what]), z.int(), z.unknown()]).parse(decode(bytes));
  } catch {
    throw new MoonvaleError(`this is not a whole Moonvale ${what}: it is cut short, damaged, or some other file`);
  }
  if (marked[1] > VERSION)
    throw new MoonvaleError(`this ${what} has version ${marked[1]}, from a newer Moonvale. Upgrade to load it`);
  return parse(schema, withoutNulls(marked[2]), `this ${what} is damaged`);
}

/** FNV-1a. Given the hash of the bytes before, it carries that on. */
export function hashOf(bytes: Uint8Array, hash = 0x811c9dc5): number {
  for (let i = 0; i < bytes.length; i++) hash = Math.imul(hash ^ bytes[i]!, 0x01000193);
  return hash;
}

/** Without it, a changed byte could load as another state. */
function checksumOf(bytes: Uint8Array): Uint8Array {
  const sum = hashOf(bytes);
  return Uint8Array.of(sum, sum >> 8, sum >> 16, sum >> 24);
}

export async function saveOf(runState: RunState, origin: Origin): Promise<Uint8Array> {
  const snapshot = await runState.call("snapshot", [], Snapshot);
  const { memories: _, proposals: __, ...state } = await hostStateOf(runState);
  const slot: z.infer<typeof Slot> = {
    ...origin,
    ...state,
    snapshot,
    rows: await runState.written.memories(),
    ledger: await runState.written.proposals(),
    forgotten: await runState.forgotten(),
    minds: Object.keys(runState.scheduler?.source.minds ?? {}),
  };
  const body = encode([MARKS.save, VERSION, slot]);
  const bytes = new Uint8Array(body.length + CHECKSUM_BYTES);
  bytes.set(body);
  bytes.set(checksumOf(body), body.length);
  return bytes;
}

/** The earliest saves have no checksum. One that is wrong stays on the end, where the codec refuses it. */
export function decodeSave(bytes: Uint8Array): Save {
  const body = bytes.subarray(0, -CHECKSUM_BYTES);
  const isChecked = checksumOf(body).every((byte, i) => byte === bytes[body.length + i]);
  const { rows, ledger, forgotten, ...state } = decodeAs("save", Slot, isChecked ? body : bytes);
  return { ...state, memories: rows.length, proposals: ledger.length, contents: { rows, ledger, forgotten } };
}

/** A patch's report as it is printed, the gravest first. */
export const linesOf = (patch: Patch | undefined): string[] =>
  (["lost", "missed", "adjusted"] as const).flatMap((list) => patch?.[list].map((text) => `${list}: ${text}`) ?? []);

export const encodeSnapshot = (state: RunSnapshot): Uint8Array => encode([MARKS.snapshot, VERSION, state]);

export const decodeSnapshot = (bytes: Uint8Array): RunSnapshot => decodeAs("snapshot", RunSnapshot, bytes);
