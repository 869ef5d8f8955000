// The lanes that one Lua holds. core/world/lanes/init.lua gives the order of the numbers that are read here.
import { z } from "zod";
import { MoonvaleError } from "../../errors.js";
import type { LuaValue } from "../../protocol/codec.js";
import { Assembler } from "../../protocol/observations/assembler.js";
import type { Contract } from "../../protocol/observations/layout.js";
import { luaText } from "../../protocol/shapes.js";
import type { WorldVm } from "../../runtime/world-vm.js";
import type { Batch } from "./types.js";

const [ABSENT, GOING_ON, TERMINATED] = [0, 1, 2];

const texts = z.array(luaText).optional();
const Answer = z.object({ numbers: z.instanceof(Uint8Array), endings: texts, printed: texts });

export class Shard {
  readonly #assembler: Assembler;
  readonly #sites: Float64Array[] = [];
  readonly #episodes: number[] = [];
  /** The seed of each lane's first episode. */
  firstSeeds: number[] = [];

  constructor(
    readonly vm: WorldVm,
    readonly first: number,
    readonly count: number,
    readonly learners: number,
    contract: Contract,
    readonly print?: (line: string) => void,
  ) {
    this.#assembler = new Assembler(contract);
  }

  /** Its own part of something that has `each` entries for every lane. */
  partOf<T>(all: { slice(start: number, end: number): T }, each = 1): T {
    return all.slice(this.first * each, (this.first + this.count) * each);
  }

  /** Calls a method that answers with the lanes as they stand. */
  async show(batch: Batch, method: "reset" | "load", given: unknown): Promise<void> {
    this.#take(await this.vm.lanes(method, given));
    for (let i = 0; i < this.count; i++) this.#readStanding(batch, i);
    this.#checkAllRead();
  }

  async step(batch: Batch, actions: number[]): Promise<void> {
    const endings = this.#take(await this.vm.lanes("step", actions)).values();
    for (let i = 0; i < this.count; i++) if (!this.#readStep(batch, i, endings)) this.#readStanding(batch, i);
    this.#checkAllRead();
  }

  #take(answer: LuaValue): string[] {
    const { numbers, endings = [], printed = [] } = Answer.parse(answer);
    for (const line of printed) this.print?.(line);
    const aligned = numbers.byteOffset % 8 === 0 ? numbers : numbers.slice();
    this.#assembler.numbers = new Float64Array(aligned.buffer, aligned.byteOffset, aligned.length / 8);
    this.#assembler.at = 1;
    return endings;
  }

  #checkAllRead(): void {
    if (this.#assembler.at === this.#assembler.numbers.length) return;
    throw new MoonvaleError("the world's senses do not fit its layout. This is a fault in Moonvale; please report it");
  }

  #readStanding(batch: Batch, i: number): void {
    const assembler = this.#assembler;
    this.#episodes[i] = assembler.next();
    const sites = (this.#sites[i] = assembler.sites());
    for (let learner = 0, row = (this.first + i) * this.learners; learner < this.learners; learner++, row++) {
      if (assembler.next() === ABSENT) continue;
      batch.active[row] = 1;
      assembler.body(sites, batch.observations, batch.masks, row);
    }
  }

  /** Says whether the lane's episode goes on. */
  #readStep(batch: Batch, i: number, endings: Iterator<string>): boolean {
    const assembler = this.#assembler;
    const lane = this.first + i;
    const sites = this.#sites[i]!;
    let goesOn = false;
    for (let learner = 0, row = lane * this.learners; learner < this.learners; learner++, row++) {
      const status = assembler.next();
      if (status === ABSENT) continue;
      batch.rewards[row] = assembler.next();
      batch.noveltyWeights[row] = assembler.next();
      if (status === GOING_ON) {
        goesOn = true;
        batch.active[row] = 1;
        assembler.body(sites, batch.observations, batch.masks, row);
        continue;
      }
      const { size } = assembler.layout;
      const seed = this.firstSeeds[i]! + this.#episodes[i]!;
      const [life, reward, ending] = [assembler.next(), assembler.next(), endings.next().value as string];
      batch.episodes.push({ lane, learner, seed, life, reward, ending });
      (status === TERMINATED ? batch.terminated : batch.truncated)[row] = 1;
      assembler.body(sites, batch.finals.fill(0, row * size, (row + 1) * size), batch.finalMasks, row);
    }
    return goesOn;
  }
}
