import type {
  Grounding,
  Inspection,
  Member,
  Observation,
  Question,
  Reading,
  Verdict,
  WorldDescription,
} from "../protocol/world-messages.js";
import type { LedgerEntry } from "./ledger.js";
import type { MemoryRow } from "./memory.js";

/** What the minds tell those who listen to a run. */
export interface MindEvents {
  /** A request has been handed out. */
  ask: { tick: number; body: number; name: string; job: string };
  /** A model's line as far as it has been written. The seam has not judged it yet. */
  line: { body: number; name: string; to: number; words: string };
  /** A request failed, and its body keeps to its habit. */
  fault: { tick: number; body: number; name: string; kind: string; message: string };
  /** Something that the person running the world should know, such as why the asking has stopped. */
  notice: { tick: number; text: string };
}

/** The run, as the scheduler may use it. */
export interface Stage {
  readonly world: WorldDescription;
  readonly seed: number;
  readonly tick: number;
  readonly questions: readonly Question[];
  member(body: number): Member;
  stream(body: number): readonly MemoryRow[];
  reading(body: number): Promise<Reading>;
  observe(body: number): Promise<Observation>;
  inspect(): Promise<Inspection>;
  /** Keeps the body from its habit for this tick. */
  hold(body: number): Promise<unknown>;
  judge(body: number, steps: unknown, grounding: Grounding): Promise<Verdict>;
  takeDefault(body: number): Promise<void>;
  enter(entry: LedgerEntry): void;
  remember(row: Omit<MemoryRow, "id">): void;
  tell<Name extends keyof MindEvents>(name: Name, event: MindEvents[Name]): void;
}
