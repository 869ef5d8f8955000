import { PLAIN_TEXT } from "../models/routes.js";
import { ModelFault } from "../models/server.js";

const MOST_EXPECTED = 1024;
/** The faults that one text can bring on its whole batch. Any other is the server's own. */
const MAY_BE_THE_TEXT = new Set(["http_400", "http_413", "http_422", "http_500", "malformed", "vector_size"]);
/** A server that fails now and then must not cost a good text its vector. */
const REFUSALS_OF_A_BAD_TEXT = 3;

const mayBeTheText = (error: unknown): boolean => error instanceof ModelFault && MAY_BE_THE_TEXT.has(error.kind);

function unit(numbers: number[]): Float32Array {
  const length = Math.sqrt(numbers.reduce((sum, x) => sum + x * x, 0));
  const vector = new Float32Array(numbers.length);
  for (let i = 0; length > 0 && i < vector.length; i++) vector[i] = numbers[i]! / length;
  return vector;
}

/** Where vectors outlive their run. */
export interface KeptVectors {
  find(texts: string[]): Promise<(Float32Array | undefined)[]>;
  keep(vectors: [text: string, vector: Float32Array][]): Promise<void>;
}

/**
 * One model's vectors, of length 1. Each distinct text is embedded once, in batches. One that the server refuses gets
 * an empty vector, which is kept and taped like any other, and is relevant to nothing.
 */
export class Vectors {
  readonly #known: Map<string, Float32Array>;
  readonly #coming = new Map<string, Promise<void>>();
  readonly #expected = new Set<string>();
  /** How many replies have had each size. */
  readonly #sizes = new Map<number, number>();
  #size: number | undefined;
  #keptSize: number | undefined;

  constructor(
    readonly embed: (texts: string[]) => Promise<number[][]>,
    readonly batchSize: number,
    known: Iterable<[string, Float32Array]> = [],
    readonly kept?: KeptVectors,
  ) {
    this.#known = new Map(known);
    this.#size = [...this.#known.values()].find(({ length }) => length > 0)?.length;
    if (this.#size) this.#sizes.set(this.#size, 1);
  }

  has(text: string): boolean {
    return this.#known.has(text);
  }

  /** Notes a text that will probably be wanted. It fills spare room in a batch, which saves a later change of model. */
  expect(text: string): void {
    if (this.#expected.size < MOST_EXPECTED && !this.#known.has(text)) this.#expected.add(text);
  }

  async of(texts: readonly string[]): Promise<Float32Array[]> {
    for (;;) {
      const missing = texts.filter((text) => !this.#known.has(text));
      if (missing.length === 0) return texts.map((text) => this.#known.get(text)!);
      const unasked = missing.filter((text) => !this.#coming.has(text));
      await (unasked.length > 0 ? this.#fetch(unasked) : this.#coming.get(missing[0]!));
    }
  }

  #fetch(wanted: string[]): Promise<void> {
    const batch = [...new Set([...wanted, ...this.#expected])].slice(0, this.batchSize);
    const coming = this.#findOrLearn(batch, wanted).finally(() => batch.forEach((text) => this.#coming.delete(text)));
    for (const text of batch) {
      this.#coming.set(text, coming);
      this.#expected.delete(text);
    }
    return coming;
  }

  /** The texts that only fill the batch are not worth a call by themselves. */
  async #findOrLearn(batch: string[], wanted: string[]): Promise<void> {
    const found = (await this.kept?.find(batch)) ?? [];
    for (const [i, vector] of found.entries()) if (vector) this.#known.set(batch[i]!, vector);
    this.#keptSize ??= found.find(Boolean)?.length;
    const lacking = batch.filter((text) => !this.#known.has(text));
    if (lacking.some((text) => wanted.includes(text))) await this.#learn(lacking);
  }

  /** Halves a batch that is refused, until the text to blame stands alone. */
  async #learn(texts: string[], refusals = 0): Promise<void> {
    try {
      const vectors = await this.#checked(texts);
      texts.forEach((text, i) => this.#known.set(text, unit(vectors[i]!)));
      await this.kept?.keep(texts.map((text) => [text, this.#known.get(text)!]));
    } catch (error) {
      if (!mayBeTheText(error)) throw error;
      // A server that is only throttling has not shown that it is to blame, and is to be waited for.
      await this.#checked([PLAIN_TEXT]).catch((other: unknown) => Promise.reject(mayBeTheText(other) ? error : other));
      if (texts.length > 1) {
        const half = Math.ceil(texts.length / 2);
        await this.#learn(texts.slice(0, half));
        await this.#learn(texts.slice(half));
      } else if (refusals + 1 < REFUSALS_OF_A_BAD_TEXT) await this.#learn(texts, refusals + 1);
      else this.#known.set(texts[0]!, new Float32Array());
    }
  }

  async #checked(texts: string[]): Promise<number[][]> {
    const vectors = await this.embed(texts);
    const size = vectors[0]?.length ?? 0;
    const isEven = size > 0 && vectors.length === texts.length && vectors.every((vector) => vector.length === size);
    if (isEven && size !== (this.#keptSize ?? size)) {
      const sizes = `the embedding model gives ${size} numbers, and the cache holds ${this.#keptSize} under its name`;
      throw new ModelFault(
        "vector_size",
        `${sizes}. If it has been replaced, add --fresh, or remove the runs that used the old one`,
      );
    }
    if (isEven) this.#sizes.set(size, (this.#sizes.get(size) ?? 0) + 1);
    // The right size is the one that most replies have had, since the very first may be the faulty one.
    if (isEven && this.#sizes.get(size)! > (this.#sizes.get(this.#size ?? 0) ?? 0)) this.#size = size;
    if (!isEven || size !== this.#size) {
      const wanted = `${texts.length} vectors of ${this.#size ?? "one size"}`;
      throw new ModelFault("vector_size", `the server was asked for ${wanted}, and sent something else`);
    }
    return vectors;
  }
}
