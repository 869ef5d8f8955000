// `npm test` tries a few cases from a fixed seed. `npm run fuzz` tries many from a new one, which a failure prints.
import fc from "fast-check";

const isLong = process.env.MODE === "fuzz";

export const FUZZ_TIMEOUT_MS = isLong ? 3_600_000 : undefined;

/** Settings for `fc.assert`, or for `fc.sample`. */
export function cases(count: number): { seed: number; numRuns: number } {
  return isLong ? { seed: Date.now() % 2 ** 31, numRuns: 40 * count } : { seed: 1, numRuns: count };
}

/** Whole inputs with a few spans cut out, repeated or replaced by scraps of the format's own syntax. */
export function damaged(whole: fc.Arbitrary<string>, scraps: readonly string[]): fc.Arbitrary<string> {
  const edit = fc.record({ at: fc.noBias(fc.nat()), cut: fc.nat(4), put: fc.option(fc.constantFrom("", ...scraps)) });
  return fc.tuple(whole, fc.array(edit, { minLength: 1, maxLength: 3 })).map(([start, edits]) =>
    edits.reduce((text, { at, cut, put }) => {
      const from = at % (text.length + 1);
      return text.slice(0, from) + (put ?? text.slice(from, from + cut).repeat(2)) + text.slice(from + cut);
    }, start),
  );
}
