import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plus, xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";
import type { RandomGenerator } from "pure-rand/types/RandomGenerator";

/** A seeded stream of random numbers whose place can be saved. */
export class Rng {
  #generator: RandomGenerator;

  constructor(seed: number) {
    const generator = xoroshiro128plus(seed);
    // Neighbouring seeds begin alike.
    generator.jump();
    this.#generator = generator;
  }

  get state(): readonly number[] {
    return this.#generator.getState();
  }

  set state(state: readonly number[]) {
    this.#generator = xoroshiro128plusFromState(state);
  }

  /** From 0 up to, but not including, 1. */
  share(): number {
    return uniformFloat64(this.#generator);
  }

  below(bound: number): number {
    return uniformInt(this.#generator, 0, bound - 1);
  }

  shuffle(list: Int32Array): void {
    for (let i = list.length - 1; i > 0; i--) {
      const other = this.below(i + 1);
      [list[i], list[other]] = [list[other]!, list[i]!];
    }
  }
}
