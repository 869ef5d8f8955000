import { createHash } from "node:crypto";
import { z } from "zod";
import { MoonvaleError, UsageError } from "../../errors.js";
import { parseArgument } from "../../parse.js";
import { type Batch, clear, type EnvironmentSpec, newBatch, Seed } from "./types.js";
import { bytesOf, type Fit, fitOf, SavedLanes, stateFrom } from "./saves.js";
import type { Shard } from "./shard.js";

const ResetOptions = z.strictObject({ seed: z.union([Seed, z.array(Seed)]).optional() });

/** Episodes take the seeds after this one. With 48 bits, no two lanes or seeds are likely ever to share one. */
const firstSeed = (seed: number, lane: number): number =>
  createHash("sha256").update(`${seed} ${lane}`).digest().readUIntBE(0, 6);

/** A batch of independent runs of one world. Await each call before making the next. */
export class Environment {
  readonly #shards: Shard[];
  readonly #seed: number;
  readonly #fit: Fit;
  readonly #batches: Batch[];
  #difficulty: number | undefined;
  #isDifficultySent = true;
  #hasBegun = false;
  #isBusy = false;
  #ended: Error | undefined;

  /** @internal */
  constructor(
    readonly spec: EnvironmentSpec,
    shards: Shard[],
    { seed, starts }: { seed: number; starts: string },
  ) {
    this.#shards = shards;
    this.#seed = seed;
    this.#fit = fitOf(spec, starts);
    this.#batches = [newBatch(spec), newBatch(spec)];
  }

  /**
   * Starts the next episode in every lane. With a seed, every lane starts
   * over, as if the environment had just been opened with it. With a list, each lane is the lone lane of its own seed.
   */
  async reset(options: { seed?: number | number[] | undefined } = {}): Promise<Batch> {
    const { lanes } = this.spec;
    const { seed = this.#hasBegun ? undefined : this.#seed } = parseArgument(ResetOptions, options, "reset");
    if (Array.isArray(seed) && seed.length !== lanes)
      throw new UsageError(`reset: give one seed, or one for each of the ${lanes} lanes, not ${seed.length}`);
    const seeds =
      typeof seed === "number"
        ? Array.from({ length: lanes }, (_, lane) => firstSeed(seed, lane))
        : seed?.map((each) => firstSeed(each, 0));
    return this.#fill((shard, batch) => shard.show(batch, "reset", seeds && (shard.firstSeeds = shard.partOf(seeds))));
  }

  /**
   * Takes one action for each row, and runs one tick of every lane. The lanes run on other threads, so the caller may
   * work until it awaits the answer. An action that the seam refuses does nothing, as does -1.
   */
  async step(actions: ArrayLike<number>): Promise<Batch> {
    this.#checkBegun("step");
    const ids = this.#checked(actions);
    if (!this.#isDifficultySent) await this.#sendDifficulty();
    const batch = await this.#fill((shard, into) => shard.step(into, shard.partOf(ids, shard.learners)));
    batch.episodes.sort((a, b) => a.lane - b.lane);
    return batch;
  }

  /** Multiplies every meter's passive drain from the next step on, in place of the world's own `difficulty`. */
  setDifficulty(difficulty: number): void {
    this.#difficulty = parseArgument(z.number().min(0), difficulty, "setDifficulty");
    this.#isDifficultySent = false;
  }

  /** Every lane's state, and the difficulty. */
  async save(): Promise<Uint8Array> {
    this.#checkBegun("save");
    const lanes = await this.#inEach(async ({ vm }) => SavedLanes.parse(await vm.lanes("save")));
    return bytesOf({ difficulty: this.#difficulty, lanes: lanes.flat() }, this.#fit);
  }

  /** Goes on exactly from a save, on any number of threads. Gives the observations, masks and active rows as they were. */
  async load(bytes: Uint8Array): Promise<Batch> {
    const { difficulty, lanes } = stateFrom(bytes, this.#fit);
    const batch = await this.#fill((shard, into) => {
      shard.firstSeeds = shard.partOf(lanes).map((lane) => lane.first_seed);
      return shard.show(into, "load", shard.partOf(lanes));
    });
    this.#difficulty = difficulty ?? undefined;
    await this.#sendDifficulty();
    return batch;
  }

  async close(): Promise<void> {
    this.#ended ??= new MoonvaleError("this environment has been closed");
    await Promise.all(this.#shards.map(({ vm }) => vm.close()));
  }

  #checkBegun(method: string): void {
    if (!this.#hasBegun) throw this.#ended ?? new UsageError(`${method}: await reset() or load() first`);
  }

  #checked(actions: ArrayLike<number>): number[] {
    const { rows, actions: names } = this.spec;
    if (actions?.length !== rows)
      throw new UsageError(`step: give ${rows} actions, one for each row, not ${actions?.length ?? "this"}`);
    const ids: number[] = [];
    for (let row = 0; row < rows; row++) {
      const id = actions[row]!;
      if (!(Number.isInteger(id) && id >= -1 && id < names.length))
        throw new UsageError(`step: row ${row} has the action ${id}. Give one from 0 to ${names.length - 1}, or -1`);
      ids.push(id | 0);
    }
    return ids;
  }

  async #sendDifficulty(): Promise<void> {
    const difficulty = this.#difficulty;
    await this.#inEach(({ vm }) => vm.lanes("set_difficulty", difficulty));
    this.#isDifficultySent = difficulty === this.#difficulty;
  }

  async #fill(write: (shard: Shard, batch: Batch) => Promise<void>): Promise<Batch> {
    const batch = this.#batches[0]!;
    await this.#inEach(
      (shard) => write(shard, batch),
      () => clear(batch),
    );
    this.#batches.reverse();
    this.#hasBegun = true;
    return batch;
  }

  async #inEach<T>(work: (shard: Shard) => Promise<T>, meanwhile?: () => void): Promise<T[]> {
    if (this.#ended) throw this.#ended;
    if (this.#isBusy) throw new UsageError("an environment takes one call at a time. Await the last one first");
    this.#isBusy = true;
    try {
      const answers = Promise.all(this.#shards.map(work));
      meanwhile?.();
      return await answers;
    } catch (error) {
      // Some lanes have stepped and some have not, so there is nothing sound to go on from.
      this.#ended ??= error as Error;
      await this.close();
      throw this.#ended;
    } finally {
      this.#isBusy = false;
    }
  }
}
