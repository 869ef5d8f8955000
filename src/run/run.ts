import { z } from "zod";
import { MoonvaleError } from "../errors.js";
import type { LuaValue } from "../protocol/codec.js";
import {
  CommandResult,
  Data,
  Inspection,
  Measures,
  Tracked,
  type Member,
  Note,
  Observation,
  Reading,
  type Verdict,
  WorldMap,
  type Patch,
} from "../protocol/world-messages.js";
import { Abandoned, Stalled } from "../minds/source.js";
import type { Interview } from "../minds/interview.js";
import type { LedgerRow } from "../minds/ledger.js";
import type { MemoryRow } from "../minds/memory.js";
import type { Questions, WrittenQuestion } from "../minds/questions.js";
import type { Recalled } from "../minds/recall.js";
import type { Thought } from "../models/settings.js";
import { parseArgument } from "../parse.js";
import { Queue } from "../queue.js";
import { type LuaProfile, profileOf, Sampled } from "../runtime/profile.js";
import type { RunState } from "./state.js";
import { type AdvanceOptions, type RunLoop, isFatal } from "./loop.js";
import { Code, EvalFailed, type Evaluated } from "./evaluation.js";
import { type Cast, Input, Who } from "./inputs.js";
import { callable } from "./options.js";
import { type Hearing, hearings, Onlooker, recalled, RunView } from "./onlooker.js";
import type { RunEvents } from "./events.js";
import { QueryFailed } from "./queries.js";
import { type Origin, saveOf } from "./save.js";
import { figuresOf, type Summary, summaryOf } from "./summary.js";
import type { ArgsOf, BodyOf, EventsOf, Kind, Part, QueryOf, StepOf, Untyped } from "./world-types.js";

const CLOSING_PATIENCE_MS = 2000;

const Ticks = z.int().min(0);
const Advance = z.strictObject({ hz: z.number().min(0).optional(), until: z.custom<() => boolean>().optional() });

export const SurveyOptions = z
  .strictObject({
    /** By default, all the living who have a persona and are no player. */
    who: z.array(Who).min(1),
    /** Aborting waits for the calls under way, and gives the answers so far. */
    signal: z.instanceof(AbortSignal),
    onProgress: callable<(progress: { total: number; done: number }) => void>(),
  })
  .partial();
export type SurveyOptions = z.input<typeof SurveyOptions>;
export type InterviewOptions = Omit<WrittenQuestion, "question">;

/**
 * One run of a world. Calls on it take effect in the order they were made. `World` is what `moonvale types` writes.
 * @example const run: Run<Harbour> = await host.found("harbour");
 */
export class Run<World = Untyped> extends RunView {
  /** For drawing the run while it advances. */
  readonly onlooker: Onlooker;
  readonly #runState: RunState;
  readonly #loop: RunLoop;
  readonly #origin: Origin;
  readonly #thought: Thought;
  readonly #queue = new Queue();
  /** Why the run can do nothing more. */
  #stopped: unknown;
  #isAdvancing = false;
  #closing: Promise<void> | undefined;

  /** @internal Runs come from a host. */
  constructor(
    loop: RunLoop,
    origin: Origin,
    thought: Thought,
    readonly onClose: () => Promise<void>,
  ) {
    super(loop.runState);
    this.onlooker = new Onlooker(loop.runState);
    this.#runState = loop.runState;
    this.#loop = loop;
    this.#origin = origin;
    this.#thought = thought;
  }

  get id(): string {
    return this.#loop.options.id;
  }

  get seed(): number {
    return this.#origin.seed;
  }

  /** What came of loading its save, or of its latest reload, if the world had been patched. */
  get patch(): Patch | undefined {
    return this.#runState.patch;
  }

  /** The tape that this run replays, if it does. */
  get tape(): { lastTick: number } | undefined {
    const tape = this.#runState.scheduler?.source.tape;
    return tape && { lastTick: tape.lastTick };
  }

  /** How many requests are with a mind. */
  get inFlight(): number {
    return this.#runState.scheduler?.pending.length ?? 0;
  }

  /** The error that stopped it, if one has. */
  get failure(): unknown {
    return this.#stopped;
  }

  /** Whether it can do nothing more, because it was closed or an error stopped it. */
  get isOver(): boolean {
    return this.#closing !== undefined || this.#stopped !== undefined;
  }

  /** Whether an error in the world's files has stopped it, and `reload` would go on from the last whole tick. */
  get isMendable(): boolean {
    return this.#closing === undefined && this.#loop.failed !== undefined && this.#loop.options.reload !== undefined;
  }

  /** The bodies that have a name, sight or a mind: all the living, and the latest 2,000 to have died or left. */
  get members(): Member[] {
    return [...this.#runState.members.values()];
  }

  /**
   * Listens until the returned function is called.
   * @example run.on("verdict", (row) => console.log(row.name, row.ok));
   */
  on<Name extends keyof RunEvents>(name: Name, listener: (event: EventsOf<World>[Name]) => void): () => void {
    return this.#runState.events.on(name, listener as (event: RunEvents[Name]) => void);
  }

  /**
   * Answers one of the world's queries, before its next tick, until the returned function is called.
   * @example run.onQuery("can_see", ({ guard, thief }) => ({ clear: !physics.raycast(guard, thief) }));
   */
  onQuery<Name extends keyof Part<World, "queries"> & string>(name: Name, handler: QueryOf<World, Name>): () => void {
    return this.#loop.queries.add(name, handler);
  }

  /** Runs `ticks` ticks, or fewer if the world ends. */
  async advance(ticks: number, options: AdvanceOptions = {}): Promise<void> {
    await this.#advance(ticks, options);
  }

  /**
   * Runs at most `ticks` ticks, and stops at the first at which a Lua expression holds. Says whether it did.
   * @example await run.advanceUntil('w:body("Ash").basket > 9', 1000);
   */
  async advanceUntil(condition: string, ticks: number, options: AdvanceOptions = {}): Promise<boolean> {
    return this.#advance(ticks, options, parseArgument(Code, condition, "advanceUntil's condition"));
  }

  /**
   * Runs Lua with `w` and `measures` at hand, and gives its value. A look changes nothing, and a change is an input.
   * @example await run.eval('w:body("Ash").basket');
   */
  async eval(code: string): Promise<LuaValue> {
    return (await this.evaluate(code)).value ?? null;
  }

  /** @internal As the onlooker's calls, this does not wait for an `advance` to end. */
  async glance<T>(method: string, args: unknown[], schema: z.ZodType<T>): Promise<T> {
    return (await this.#runState.vm.call(method, args, schema)).value;
  }

  /** @internal */
  evaluate(code: string): Promise<Evaluated> {
    const hasState = (): boolean => this.#loop.failed?.hasEnded === false;
    const work = async (): Promise<Evaluated> => this.#loop.evaluate(parseArgument(Code, code, "eval"));
    // The world stands between two ticks while it waits for a handler, so even a change replays exactly.
    return this.#loop.queries.isAnswering ? work() : this.#inOrder(work, hasState);
  }

  /**
   * Says where the world's Lua spent its time while `work` drove the run, which it slows down.
   * @example const { functions } = await run.profileLua(() => run.advance(1000));
   */
  async profileLua(work: () => Promise<unknown>): Promise<LuaProfile> {
    const runState = this.#runState;
    const turn = (isOn: boolean) => this.#inOrder(() => runState.ask("profile", [isOn], Sampled.optional()));
    await turn(true);
    await work().catch((error: unknown) => turn(false).finally(() => Promise.reject(error)));
    const sampled = await turn(false);
    if (!sampled) throw new MoonvaleError("the world was reloaded while it was being profiled. Profile it again");
    return profileOf(sampled, runState.vm.pathOf);
  }

  /**
   * Puts a plan through the seam in a body's name.
   * @example const { ok, why } = await run.propose("Ash", [{ verb: "take", who: "Wren", count: 1 }]);
   */
  propose(who: Who, steps: StepOf<World>[]): Promise<Verdict> {
    return this.#input({ type: "propose", who, steps }) as Promise<Verdict>;
  }

  /** Sends one of the world's declared inputs, and gives what that returns. */
  async send<Name extends keyof Part<World, "inputs"> & string>(
    name: Name,
    ...[args]: ArgsOf<World, Name>
  ): Promise<LuaValue> {
    return ((await this.#input({ type: "send", name, args: args ?? {} })) ?? null) as LuaValue;
  }

  /** Changes which clauses of the law bind a body. */
  async setProfile(who: Who, profile: string): Promise<void> {
    await this.#input({ type: "profile", who, profile });
  }

  /**
   * Changes what drives a body.
   * @example await run.cast("Ada", { model: "llama3.2", temperature: 0.7 });
   */
  async cast(who: Who, driver: Cast): Promise<void> {
    await this.#input({ type: "cast", who, driver });
  }

  /** Takes the default for a body that the world has asked. */
  async pass(who: Who): Promise<void> {
    await this.#input({ type: "pass", who });
  }

  /** Adds a body that does only what is proposed for it, and gives its id. */
  addPlayer(): Promise<number> {
    return this.#input({ type: "player" }) as Promise<number>;
  }

  /** While a player is away, its kind's habit drives its body. */
  async setAway(who: Who, away: boolean): Promise<void> {
    await this.#input({ type: "away", who, away });
  }

  /** While paused, no mind is asked. Answers in flight still land. */
  async setPaused(paused: boolean): Promise<void> {
    await this.#input({ type: "pause", paused });
  }

  /**
   * Loads the world's files as they are now, and keeps the state: after an error, that of the last whole tick.
   * If it rejects, the run is as it was.
   */
  reload(): Promise<void> {
    const reload = async (): Promise<void> => {
      await this.#loop.apply({ type: "reload" });
      this.#stopped = undefined;
    };
    return this.#inOrder(reload, () => this.isMendable);
  }

  body(who: Who): Promise<BodyOf<World>> {
    return this.#about(who, "body", z.custom<BodyOf<World>>());
  }

  /** Every living body, or those of one kind, in one call. */
  bodies<Name extends Kind<World>>(kind?: Name): Promise<BodyOf<World, Name>[]> {
    return this.#call("bodies", [kind], z.array(z.custom<BodyOf<World, Name>>()));
  }

  /** What a mind would be told if this body were asked now. */
  reading(who: Who): Promise<Reading> {
    return this.#read(() => this.#loop.read("peek", [this.#runState.idOf(who), "reading"], Reading));
  }

  /** What a body holds to be so, oldest first. */
  notes(who: Who): Promise<Note[]> {
    return this.#about(who, "notes", z.array(Note));
  }

  /** What a policy would be given: numbers, a mask over `world.actions`, and the last tick's reward. */
  observe(who: Who): Promise<Observation> {
    return this.#about(who, "observe", Observation);
  }

  /** The compiled declarations, with a hash for each family. */
  inspect(): Promise<Inspection> {
    return this.#call("inspect", [], Inspection);
  }

  /** A TypeScript module with the interface that `Run` takes, as `moonvale types` writes it. */
  async types(): Promise<string> {
    const { Shapes, typescriptOf } = await import("./typescript.js");
    return typescriptOf(await this.#call("shapes", [], Shapes));
  }

  /** A copy of `w.state`. */
  state(): Promise<Part<World, "state">> {
    return this.#call("state", [], Data) as Promise<Part<World, "state">>;
  }

  measures(): Promise<Part<World, "measures">> {
    return this.#call("measures", [], Measures) as Promise<Part<World, "measures">>;
  }

  /** A hash of the world's whole state. */
  digest(): Promise<string> {
    return this.#inOrder(() => this.#runState.call("digest", [], z.string()));
  }

  /** Every value in the world's state by its path, for finding where two runs part. */
  listing(): Promise<Record<string, LuaValue>> {
    return this.#call("listing", [], Data);
  }

  /** The cells around a body, each as a glyph or as the name of a body on it. */
  map(who: Who, size: { width: number; height: number }): Promise<WorldMap> {
    return this.#about(who, "map", WorldMap, size);
  }

  /** Runs one of the world's console commands, which only looks and suggests steps. */
  command(who: Who, name: string, words: string[]): Promise<CommandResult> {
    return this.#about(who, "peek", CommandResult, "command", name, words);
  }

  /** One body's stream, or every row of the run. */
  memories(who?: Who): Promise<MemoryRow[]> {
    const runState = this.#runState;
    return this.#read(async () =>
      runState.memories(who === undefined ? {} : { bodies: [await runState.idOfAny(who)] }),
    );
  }

  /** Every proposal with its verdict. */
  ledger(): Promise<LedgerRow[]> {
    return this.#read(() => this.#runState.written.proposals());
  }

  /** Whether a body owes an answer that may still come. */
  willAnswer(who: Who): boolean {
    return this.#runState.scheduler?.willAnswer(this.#runState.idOf(who)) ?? false;
  }

  /** What would come to a body's mind. Relevance is 0 where no vector can be had, as with no model. */
  async recall(who: Who, question: string): Promise<Recalled[]> {
    return recalled(this.#runState, await this.memories(who), question, this.#thought);
  }

  /**
   * Asks a body's model a question, from outside the world. It changes nothing in the run.
   * @example const { text, choice } = await run.interview("Pia", "Have you heard of a party?", { form: "yes/no" });
   */
  async interview(who: Who, question: string, options: InterviewOptions = {}): Promise<Interview & { text: string }> {
    const [answer] = await this.survey([{ ...options, question }], { who: [who] });
    if (!answer) throw new MoonvaleError("this run has been closed");
    if (answer.text === undefined) throw new MoonvaleError(`${answer.name} gave no answer: ${answer.error}`);
    return { ...answer, text: answer.text };
  }

  /**
   * Puts each question to each body, with `in_flight` calls at once. An answer that is of no use has an `error`.
   * @example const answers = await run.survey([{ question: "How happy are you, from 1 to 5?", form: "1..5" }]);
   */
  survey(questions: Questions, options: SurveyOptions = {}): Promise<Interview[]> {
    const runState = this.#runState;
    return this.#inOrder(async () => {
      const { survey } = await import("../minds/interview.js");
      const { checkedQuestions } = await import("../minds/questions.js");
      const { who, signal, onProgress } = parseArgument(SurveyOptions, options, "survey");
      return survey(runState, runState.scheduler?.source, {
        bodies: who && [...new Set(who.map((each) => runState.idOf(each)))],
        questions: checkedQuestions(questions),
        isStopped: () => this.#closing !== undefined || (signal?.aborted ?? false),
        onProgress,
      });
    });
  }

  /** Who has heard `words` spoken, and from whom, in the order that they first did. */
  trace(words: string): Promise<Hearing[]> {
    return this.#read(() => hearings(this.#runState, words));
  }

  summary(): Promise<Summary> {
    return this.#inOrder(() => summaryOf(this.#loop));
  }

  /** A save slot for `host.load`. An answer in flight is asked for again. After an error, it has the last whole tick. */
  save(): Promise<Uint8Array> {
    return this.#inOrder(() => saveOf(this.#runState, this.#origin), this.#hasRecovered);
  }

  /** @internal Brings the stored tick up to date, which quiet ticks otherwise leave a little behind. */
  catchUpStore(): Promise<void> {
    return this.#inOrder(async () => this.#loop.options.autosave?.log.commit({ status: "open" }));
  }

  /**
   * Stops at the end of the stretch under way, finishes the log and the tape, and frees the Lua.
   * An answer that the world is waiting for has two seconds to come. After that it is left for a resume to ask again.
   */
  close(): Promise<void> {
    if (this.#closing) return this.#closing;
    const stopTiming = this.#loop.options.timer.after(CLOSING_PATIENCE_MS, () => {
      this.#runState.scheduler?.abandon();
      this.#loop.queries.abandon();
    });
    return (this.#closing = this.#queue.run(async () => {
      stopTiming();
      const { autosave } = this.#loop.options;
      try {
        const read = async () => ({
          summary: await summaryOf(this.#loop),
          tracks: await this.#runState.call("tracks", [], z.array(Tracked)),
        });
        const last =
          autosave && !this.#stopped && (await read().catch((error: unknown) => void (this.#stopped = error)));
        // A measure that fails here must not hide why the run stopped.
        const figures =
          this.#stopped instanceof Stalled ? await figuresOf(this.#loop).catch(() => undefined) : undefined;
        await (last ? autosave.close(last.summary, last.tracks) : autosave?.fail(this.#stopped, figures));
      } finally {
        await this.#loop.close(!this.#stopped).finally(this.onClose);
      }
    }));
  }

  #advance(ticks: number, options: AdvanceOptions, condition?: string): Promise<boolean> {
    return this.#inOrder(async () => {
      const count = parseArgument(Ticks, ticks, "advance's ticks");
      const { hz, until } = parseArgument(Advance, options, "advance");
      const isDone = (): boolean => this.#closing !== undefined || (until?.() ?? false);
      try {
        this.#isAdvancing = true;
        return await this.#loop.advance(count, { hz, until: isDone }, condition);
      } catch (error) {
        if (!(isFatal(error) || error instanceof QueryFailed || error instanceof EvalFailed)) this.#stopped = error;
        throw error;
      } finally {
        this.#isAdvancing = false;
      }
    }).catch((error: unknown) => (error instanceof Abandoned ? false : Promise.reject(error)));
  }

  #input(input: Input): Promise<unknown> {
    return this.#inOrder(() => this.#loop.apply(parseArgument(Input, input, input.type)));
  }

  #call<T>(method: string, args: unknown[], schema: z.ZodType<T>): Promise<T> {
    return this.#read(() => this.#loop.read(method, args, schema));
  }

  #about<T>(who: Who, method: string, schema: z.ZodType<T>, ...args: unknown[]): Promise<T> {
    const runState = this.#runState;
    return this.#read(() =>
      this.#loop.read(method, [runState.find(parseArgument(Who, who, method)) ?? who, ...args], schema),
    );
  }

  /** A mind or a query's handler may read the run that waits for it, so reads do not wait while one is at work. */
  #read<T>(work: () => Promise<T>): Promise<T> {
    const isAwaited = this.#loop.queries.isAnswering || this.#runState.scheduler?.isInsideMind;
    return this.#isAdvancing && isAwaited ? work() : this.#inOrder(work, this.#hasRecovered);
  }

  readonly #hasRecovered = (): boolean => this.#loop.failed !== undefined;

  #inOrder<T>(work: () => Promise<T>, worksAfterError = (): boolean => false): Promise<T> {
    if (this.#closing) return Promise.reject(new MoonvaleError("this run has been closed"));
    return this.#queue.run(async () => {
      // The caller may add a listener just after this call, and must miss nothing.
      await Promise.resolve();
      if (this.#stopped && !worksAfterError()) throw this.#stopped;
      const { events } = this.#runState;
      events.emitWaiting();
      const value = await work().catch(async (error: unknown) => {
        if (isFatal(error) && !this.#stopped) await this.#loop.recover(error).finally(() => (this.#stopped = error));
        if (error instanceof MoonvaleError)
          for (const line of error.printed?.splice(0) ?? []) events.emit("print", line);
        throw error;
      });
      if (!this.#stopped)
        await this.#loop.options.autosave?.commit().catch((error: unknown) => Promise.reject((this.#stopped = error)));
      events.rethrow();
      return value;
    });
  }
}
