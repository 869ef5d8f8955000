// What a program gives to `host.agent`, and what it gets back.
import type { Row } from "../store/database/db.js";

/** What the learner is to know of a task. Text is a category. */
export type Features = Record<string, string | number | boolean>;

export interface AgentStep {
  n: number;
  /** The tool's name, or `malformed` if the decider named none. */
  verb: string;
  outcome: string;
  note?: string | undefined;
}

/** A task, as its tools see it. */
export interface TaskState<F = Features> {
  readonly id: string;
  readonly text: string;
  readonly features: F;
  readonly steps: readonly AgentStep[];
}

export interface ToolResult<F = Features> {
  /** Only `complete`, the default, counts as progress. */
  outcome?: "complete" | "no_effect" | "broken" | "denied" | undefined;
  /** For the decider to read at later steps. */
  note?: string | undefined;
  /** Ends the task. */
  done?: boolean | undefined;
  /** Those that have changed. */
  features?: Partial<F> | undefined;
}

export interface Tool<F = Features> {
  /** What it does, for the decider. */
  what: string;
  /** If it throws, the step is `broken`. */
  run(task: TaskState<F>, signal: AbortSignal): ToolResult<F> | void | Promise<ToolResult<F> | void>;
}

export interface DeciderAnswer<Name extends string = string> {
  choice: Name;
  /** Without them, nothing says that the decider is sure, and a ranking may overrule it. */
  probabilities?: Partial<Record<Name, number>> | undefined;
}

export type Decider<Name extends string = string> = (
  state: string,
  question: { text: string; options: Partial<Record<Name, string>> },
  signal: AbortSignal,
) => DeciderAnswer<Name> | Promise<DeciderAnswer<Name>>;

export interface AgentOptions<Name extends string = string, F = Features> {
  tools: Record<Name, Tool<F>>;
  /** Picks each tool. Give this, or else `live`. */
  decider?: Decider<NoInfer<Name>> | undefined;
  /** The host's hero model is the decider. */
  live?: boolean | undefined;
  question?: string | undefined;
  /** The tools that are open now. All are, by default. */
  allowed?: ((task: TaskState<F>) => NoInfer<Name>[]) | undefined;
  /** What the decider reads, in place of the task's features, text and steps. */
  state?: ((task: TaskState<F>) => string) | undefined;
  /** `rank`, the default, lets what it has learned overrule the decider. */
  mode?: "rank" | "shadow" | "evidence" | undefined;
  /** The share of decisions that try another tool, 0.1 by default. It cannot learn of a tool that is never tried. */
  explore?: number | undefined;
  seed?: number | undefined;
  /** False to learn nothing from the words of a task's text. */
  words?: boolean | undefined;
}

export interface TaskLimits {
  /** For the whole task, across resumes. 50 by default. */
  maxSteps?: number | undefined;
  /** US dollars, checked before each decision. */
  maxCost?: number | undefined;
  /** Rejects with its reason. The step under way leaves no decision, and the task can go on later. */
  signal?: AbortSignal | undefined;
}

export interface Ending {
  /** `steps` and `cost` are the limits, and `failed` is the decider's failure. */
  stop: "done" | "failed" | "steps" | "cost";
  why?: string | undefined;
  steps: number;
  cost: number;
}

export type TaskRows = Record<
  "state" | "feature" | "category" | "candidate" | "decision" | "outcome" | "prediction",
  Row[]
>;

export interface Task<F = Features> extends TaskState<F> {
  /** Decides once, and runs that tool. Gives the ending if the task has come to one. */
  step(this: void, limits?: TaskLimits): Promise<Ending | undefined>;
  /** Steps until the task ends. One that failed or met a limit may be run again. */
  run(this: void, limits?: TaskLimits): Promise<Ending>;
  /** Its rows in each table of docs/tablua.md. */
  rows(this: void): Promise<TaskRows>;
}
