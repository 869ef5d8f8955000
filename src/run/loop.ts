import { z } from "zod";
import type { Timer } from "../clock.js";
import { messageOf, MoonvaleError } from "../errors.js";
import { stableJson } from "../json.js";
import { checkCast } from "../minds/source.js";
import { Verdict } from "../protocol/world-messages.js";
import { LimitError, LuaError } from "../runtime/lua-error.js";
import type { WorldVm } from "../runtime/world-vm.js";
import type { SetupTexts } from "../store/open-run.js";
import type { Autosave } from "./autosave.js";
import { Evaluated, unlessFailed } from "./evaluation.js";
import type { Input, Scripted, Who } from "./inputs.js";
import { QueryFailed, QueryHandlers } from "./queries.js";
import type { RunState } from "./state.js";

// After a longer hold-up, such as a wait for a lockstep answer, the world goes on from there rather than rushing.
const MOST_CATCH_UP_MS = 500;
/** At a slow pace, this is how long a pause, an input or a close may have to wait. */
const LONGEST_SLEEP_MS = 100;

/** Holds a run to a number of ticks a second, which may change from call to call. */
class Pacer {
  /** When the last tick was due. */
  #lastMs = -Infinity;

  constructor(readonly timer: Timer) {}

  /** Waits until a tick is due, and says how many are: none if `until` ends the wait. A pace of 0 is flat out. */
  async due(hz: number, until: AdvanceOptions["until"]): Promise<number> {
    if (hz === 0) {
      this.#lastMs = -Infinity;
      return Infinity;
    }
    const nowMs = this.timer.nowMs();
    const tickMs = 1000 / hz;
    if (nowMs - this.#lastMs > tickMs + MOST_CATCH_UP_MS) this.#lastMs = nowMs - tickMs;
    const nextMs = this.#lastMs + tickMs;
    for (let leftMs = nextMs - nowMs; leftMs > 0; leftMs -= LONGEST_SLEEP_MS) {
      await this.timer.sleep(Math.min(leftMs, LONGEST_SLEEP_MS));
      if (leftMs > LONGEST_SLEEP_MS && until?.()) return 0;
    }
    return 1 + Math.max(0, Math.floor((this.timer.nowMs() - nextMs) / tickMs));
  }

  ran(ticks: number, hz: number): void {
    if (hz > 0) this.#lastMs += (ticks * 1000) / hz;
  }
}

export interface AdvanceOptions {
  /** Ticks a second for this call, in place of the run's own pace. 0 is flat out. */
  hz?: number | undefined;
  /** Asked after each stretch, and while a slow tick is awaited; the call ends early once it says so. */
  until?: (() => boolean) | undefined;
}

export interface RunLoopOptions {
  id: string;
  timer: Timer;
  hz: number;
  stretchTicks: number;
  scripted: Scripted[];
  autosave: Autosave | undefined;
  /** Gives what the run now goes by. Absent in a run with a tape, which could not be replayed across an edit. */
  reload: (() => Promise<() => SetupTexts>) | undefined;
}

/** A fault that names a tick has left the world half changed. */
export function isFatal(error: unknown): error is Error {
  return error instanceof LimitError || (error instanceof LuaError && error.tick !== undefined);
}

/** Moves a run forward: inputs and answers to queries, then landings and askings, then a stretch of ticks. */
export class RunLoop {
  ticks = 0;
  seconds = 0;
  readonly queries: QueryHandlers;
  /** After an error, the Lua as the error left it. The run's own then stands at the last whole tick. */
  failed: WorldVm | undefined;
  readonly #pacer: Pacer;
  #answeredAt: number | undefined;

  constructor(
    readonly runState: RunState,
    readonly options: RunLoopOptions,
  ) {
    this.#pacer = new Pacer(options.timer);
    this.queries = new QueryHandlers(runState);
  }

  /** Says whether it stopped because `condition`, a Lua expression, holds. */
  async advance(ticks: number, { hz = this.options.hz, until }: AdvanceOptions, condition?: string): Promise<boolean> {
    const { runState, options } = this;
    const { scheduler } = runState;
    const from = runState.tick;
    const startedMs = options.timer.nowMs();
    await this.#applyScripted();
    const holds = async (): Promise<boolean> =>
      condition !== undefined &&
      unlessFailed(await runState.call("holds", [condition], Evaluated), runState.vm).is_true;
    let isMet = await holds();
    while (!isMet && runState.tick < from + ticks && runState.outcome === undefined) {
      if (runState.hasQueries) await this.#answerQueries();
      if (runState.outcome !== undefined || this.#waitsOnPlayer()) break;
      const due = await this.#pacer.due(hz, until);
      if (due === 0) break;
      await scheduler?.boundary();
      const { tick } = runState;
      const nextInput = options.scripted[0]?.tick ?? Infinity;
      const stretch = Math.min(
        from + ticks - tick,
        due,
        options.stretchTicks,
        nextInput - tick,
        scheduler?.ticksToBoundary() ?? Infinity,
      );
      const beforeMs = options.timer.nowMs();
      const report = await runState.vm.advance(stretch, { for_queries: !this.queries.isEmpty, condition });
      runState.takeIn(report);
      this.#pacer.ran(runState.tick - tick, hz);
      runState.release();
      await this.#applyScripted();
      await options.autosave?.afterStretch(options.timer.nowMs() - beforeMs);
      if (report.may_hold || runState.outcome !== undefined) isMet = await holds();
      if (until?.()) break;
    }
    this.ticks += runState.tick - from;
    this.seconds += (options.timer.nowMs() - startedMs) / 1000;
    return isMet;
  }

  /** Goes back to the last whole tick, in a new Lua. Where that cannot be done, the run stays as the error left it. */
  async recover(failure: Error): Promise<void> {
    const { runState, options } = this;
    runState.scheduler?.detach();
    const recovered = await runState.vm.before(failure).catch(() => undefined);
    if (!recovered) return;
    this.failed = runState.vm;
    runState.vm = recovered.vm;
    if (!recovered.report) return;
    // The error has brought what those ticks printed.
    runState.takeIn({ ...recovered.report, printed: [] });
    await options.autosave?.commit();
  }

  /** Typed Lua that changes the world is an input. */
  async evaluate(code: string): Promise<Evaluated> {
    const evaluated = await this.read("evaluate", [code, this.failed?.hasEnded === false], Evaluated);
    if (evaluated.is_change) this.#record({ type: "eval", code });
    return unlessFailed(evaluated, this.runState.vm);
  }

  /** Calls a method of core/world/run.lua that only looks: after an error, at the world as that left it. */
  async read<T>(method: string, args: unknown[], schema: z.ZodType<T>): Promise<T> {
    if (!this.failed || this.failed.hasEnded) return this.runState.call(method, args, schema);
    const { value, report } = await this.failed.call(method, args, schema);
    for (const line of report.printed) this.runState.events.emit("print", line);
    return value;
  }

  /** Finishes the tape and frees the Lua. `isWhole` is false when an error stopped the run. */
  async close(isWhole: boolean): Promise<void> {
    try {
      await this.runState.scheduler?.source.close?.(this.runState.tick, isWhole);
    } finally {
      await Promise.all([this.runState.vm.close(), this.failed?.close()]);
    }
  }

  /** An input that throws has changed nothing, and is not recorded. */
  async apply(input: Input): Promise<unknown> {
    const { runState } = this;
    // Whether typed Lua is an input is known only once it has run.
    if (runState.outcome !== undefined && input.type !== "eval")
      throw new MoonvaleError(`the world has ended (${runState.outcome}), and takes no more input`);
    const result = await this.#carryOut(input);
    this.#record(input);
    if (input.type !== "reload") return result;
    await this.failed?.close();
    this.failed = undefined;
    await this.options.autosave?.changeSetup(result as () => SetupTexts);
    return result;
  }

  #record(input: Input): void {
    const { log, scheduler, tick } = this.runState;
    if (input.type === "answers") this.#answeredAt = tick;
    if (input.type === "profile") {
      const { name } = this.runState.members.get(this.runState.find(input.who) ?? 0) ?? { name: input.who };
      this.runState.events.emit("note", { tick, text: `${name} is given the law profile “${input.profile}”` });
    }
    log?.input(tick, input);
    scheduler?.source.input?.(tick, input);
  }

  /** The game is asked once a tick, and not while recorded answers are still to come. */
  async #answerQueries(): Promise<void> {
    if (this.queries.isEmpty || this.#answeredAt === this.runState.tick) return;
    if (this.options.scripted.some(({ input }) => input.type === "answers")) return;
    const answers = await this.queries.answers();
    if (!answers) return;
    await this.apply(answers).catch((cause: unknown) => {
      throw cause instanceof LuaError && !isFatal(cause) ? new QueryFailed(messageOf(cause), { cause }) : cause;
    });
  }

  #waitsOnPlayer(): boolean {
    const asked = this.runState.questions.map(({ body }) => this.runState.member(body));
    return asked.some(({ player, away }) => player && !away);
  }

  async #applyScripted(): Promise<void> {
    const { runState } = this;
    const { scripted } = this.options;
    while (scripted[0] && scripted[0].tick <= runState.tick) {
      const { tick, input, optional } = scripted.shift()!;
      await this.apply(input).catch((error: unknown) => {
        if (!optional || isFatal(error) || !(error instanceof MoonvaleError)) throw error;
        runState.tell("notice", { tick, text: `an input of the earlier run is left out: ${error.message}` });
      });
    }
  }

  async #carryOut(input: Input): Promise<unknown> {
    const { runState } = this;
    switch (input.type) {
      case "propose":
        return this.#propose(input);
      case "send":
        return runState.call("send", [input.name, input.args], z.unknown());
      case "answers":
        return runState.call("answer_queries", [input.answers], z.unknown());
      case "eval":
        return runState.call("evaluate", [input.code], z.unknown());
      case "profile":
        return runState.call("set_profile", [runState.find(input.who) ?? input.who, input.profile], z.unknown());
      case "cast": {
        checkCast(input.driver, runState.scheduler?.source);
        const { id } = await this.#bodyOf(input.who);
        await runState.scheduler?.source.check?.(input.driver, () => runState.reading(id));
        return runState.call("cast", [id, input.driver], z.unknown());
      }
      case "pass":
        return runState.takeDefault(runState.idOf(input.who));
      case "player":
        return runState.call("add_player", [], z.int());
      case "away":
        return runState.call("set_away", [input.who, input.away], z.unknown());
      case "reload":
        if (!this.options.reload) throw new MoonvaleError("a tape holds one world, so a run with one cannot reload");
        return this.options.reload();
      case "pause":
        return runState.scheduler?.pause(input.paused);
    }
  }

  /** The world also knows the bodies that the host has never been told of, as "hen 3". */
  #bodyOf(who: Who): Promise<{ id: number; name: string }> {
    return this.runState.call("body", [this.runState.find(who) ?? who], z.object({ id: z.int(), name: z.string() }));
  }

  async #propose({ who, steps }: Extract<Input, { type: "propose" }>): Promise<Verdict> {
    const { runState } = this;
    const { id: body, name } = await this.#bodyOf(who);
    const verdict = await runState.call("propose", [body, steps], Verdict);
    runState.enter({
      ...verdict,
      asked: runState.tick,
      body,
      name,
      kind: "direct",
      tokensIn: 0,
      tokensOut: 0,
      proposal: stableJson(steps),
    });
    return verdict;
  }
}
