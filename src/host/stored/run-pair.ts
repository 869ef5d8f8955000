// Two stored runs, replayed side by side so that their states can be compared.
import { z } from "zod";
import type { LuaValue } from "../../protocol/codec.js";
import { Data } from "../../protocol/world-messages.js";
import { inputsAfter, setupsOf } from "../../store/history.js";
import type { RunRecord } from "../../store/runs.js";
import type { Launcher } from "../launcher.js";
import { Rewind } from "./rewind.js";

const MOST_TRAIL_TICKS = 1000;

interface Side {
  rewind: Rewind;
  /** The tick of each input that is to be made. */
  inputTicks: number[];
}

/** A state is always the one after its tick's inputs. */
export class RunPair {
  readonly #sides: Side[];
  /** The ticks, in order, at which either run has an input or a new setup. No trail can cross one. */
  readonly #breaks: number[];

  private constructor(sides: Side[], breaks: number[]) {
    this.#sides = sides;
    this.#breaks = breaks;
  }

  /** At the shorter run's last tick, inputs of the longer that the shorter had yet to come to are left unmade. */
  static async open(launcher: Launcher, records: [RunRecord, RunRecord]): Promise<RunPair> {
    const { db } = launcher.parts;
    const to = Math.min(...records.map(({ tick }) => tick));
    const inputs = await Promise.all(records.map(({ run }) => inputsAfter(db, run, 0)));
    const setups = await Promise.all(records.map(({ run }) => setupsOf(db, run)));
    const lastInputs = inputs.map((made) => made.filter(({ tick }) => tick === to));
    const reached = Math.max(...records.map(({ tick }, i) => (tick === to ? lastInputs[i]!.length : 0)));
    const sides = records.map((record, i) => {
      const made = [...inputs[i]!.filter(({ tick }) => tick < to), ...lastInputs[i]!.slice(0, reached)];
      return { rewind: new Rewind(launcher, record), inputTicks: made.map(({ tick }) => tick) };
    });
    const breaks = [...inputs.flat(), ...setups.flat()].map(({ tick }) => tick).sort((a, b) => a - b);
    return new RunPair(sides, breaks);
  }

  async differsAt(tick: number): Promise<boolean> {
    const [a, b] = await this.#ask(tick, "digest", z.string());
    return a !== b;
  }

  /** The first tick from `first` to `last` at which the states differ. A difference may heal, so none is passed over. */
  async firstUnlikeTick(first: number, last: number): Promise<number | undefined> {
    for (let tick = first; tick < last;) {
      if (await this.differsAt(tick)) return tick;
      // Runs mostly part soon or not at all, so trails begin short and double.
      const trailTicks = Math.min(tick - first, MOST_TRAIL_TICKS);
      const next = Math.min(last, tick + 1 + trailTicks, this.#breaks.find((each) => each > tick) ?? last);
      const parted = await this.#partingOnTrail(tick, next - 1);
      if (parted !== undefined) return parted;
      tick = next;
    }
    // The last is reached from the nearest snapshots, so runs that ended apart never agree, however they replay today.
    await this.close();
    return (await this.differsAt(last)) ? last : undefined;
  }

  listingsAt(tick: number): Promise<Record<string, LuaValue>[]> {
    return this.#ask(tick, "listing", Data);
  }

  async close(): Promise<void> {
    await Promise.all(this.#sides.map(({ rewind }) => rewind.close()));
  }

  /** The states are equal at `agreed`. */
  async #partingOnTrail(agreed: number, last: number): Promise<number | undefined> {
    if (last === agreed) return undefined;
    await this.#ask(agreed, "start_trail", z.unknown());
    const [a, b] = await this.#ask(last, "end_trail", z.array(z.string()).length(last - agreed));
    const index = a!.findIndex((digest, i) => digest !== b![i]);
    return index < 0 ? undefined : agreed + 1 + index;
  }

  async #ask<T>(tick: number, method: string, schema: z.ZodType<T>): Promise<T[]> {
    const answers = this.#sides.map(async ({ rewind, inputTicks }) => {
      const { runState } = await rewind.seek({ tick, inputs: inputTicks.findLastIndex((each) => each <= tick) + 1 });
      return runState.call(method, [], schema);
    });
    // Neither may be closed while the other is still being asked.
    await Promise.allSettled(answers);
    return Promise.all(answers);
  }
}
