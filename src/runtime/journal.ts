// All that has changed a world since its last snapshot, as the messages that did it. Sent to a new Lua, they bring it
// to the same state. That is how a run gets back from an error that has left its own Lua half changed, or ended it.
import { requestBytes, type Vm } from "./vm.js";

/** Past either, a snapshot is due, so that going back stays quick. */
const LONG = { messages: 5000, workMs: 5000 };
const WORK_PER_SNAPSHOT_COST = 50;
/** No snapshot can hold some worlds, and their journal must not grow for ever. */
const MOST_MESSAGES = 100_000;

// prettier-ignore
const LOOKS = new Set([
  "bodies", "body", "digest", "holds", "inspect", "listing", "map", "measures", "notes", "peek", "queries", "shapes", "show", "snapshot", "state", "tally", "tracks", "try_snapshot",
]);
/** The minds' other methods only work out prompts, as an asking does again when it is made again. */
const MIND_CHANGES = new Set(["awaited", "begin", "due", "land"]);

export type Request = [operation: string, ...args: unknown[]];

function mayChange([operation, method]: Request): boolean {
  if (operation === "call") return !LOOKS.has(method as string);
  return operation === "minds" ? MIND_CHANGES.has(method as string) : operation !== "profile";
}

export class Journal {
  /** Nothing once there have been too many. As bytes, since a caller may change what it has sent. */
  #messages: Uint8Array[] | undefined = [];
  #untried = { messages: 0, workMs: 0 };

  /** `start` founds the world, from a snapshot that took `snapshotMs` to make if there is one. */
  constructor(
    readonly start: Request[],
    private snapshotMs = 0,
  ) {}

  get isLong(): boolean {
    const { messages, workMs } = this.#untried;
    return workMs > WORK_PER_SNAPSHOT_COST * this.snapshotMs && (messages > LONG.messages || workMs > LONG.workMs);
  }

  add(request: Request, workMs: number): void {
    if (!mayChange(request)) return;
    this.#untried.messages++;
    this.#untried.workMs += workMs;
    if ((this.#messages?.push(requestBytes(...request)) ?? 0) > MOST_MESSAGES) this.#messages = undefined;
  }

  /** No snapshot could be had, so the journal is not long again until as much more has happened. */
  putOff(snapshotMs: number): void {
    this.snapshotMs = snapshotMs;
    this.#untried = { messages: 0, workMs: 0 };
  }

  /** Brings a new Lua to where this one's world stands, and gives that Lua's own journal. */
  async replayIn(vm: Vm): Promise<Journal> {
    if (!this.#messages) throw new Error("too much has happened since the last snapshot");
    const copy = new Journal(this.start, this.snapshotMs);
    copy.#messages = [...this.#messages];
    for (const request of this.start) await vm.request(...request);
    for (const message of copy.#messages) await vm.send(message);
    return copy;
  }
}
