// One body's observation as lists, which is how a run gives it.
import { Assembler } from "./assembler.js";
import type { Contract, Layout, TokenType } from "./layout.js";

export interface Tokens {
  /** Rows of numbers by type. A row starts with 1, or is all 0 while its subject is absent or out of sight. */
  tokens: { type: TokenType; rows: number[][] }[];
  /** What each row and number stands for. */
  layout: Layout;
}

/** Puts tokens in the place of the raw senses that Lua sent. */
export function withTokens<Rest>(sent: Rest & { contract: Contract; senses: number[] }) {
  const { contract, senses, ...rest } = sent;
  const assembler = new Assembler(contract);
  const { layout } = assembler;
  const flat = new Float64Array(layout.size);
  assembler.numbers = Float64Array.from(senses);
  assembler.body(assembler.sites(), flat, new Uint8Array(contract.actions), 0);
  const tokens = layout.groups.map(({ type, offset, width, names }) => ({
    type,
    rows: names.map((_, i) => [...flat.subarray(offset + i * width, offset + (i + 1) * width)]),
  }));
  return { ...rest, ...({ tokens, layout } satisfies Tokens as Tokens) };
}

/**
 * What `run.observe` gave, as the row that an environment gives for the same body in the same state.
 * @example const row = flatten(await run.observe("Agent1"));
 */
export function flatten({ tokens }: Pick<Tokens, "tokens">): Float32Array {
  return Float32Array.from(tokens.flatMap(({ rows }) => rows.flat()));
}
