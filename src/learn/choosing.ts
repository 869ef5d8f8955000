// Ways to pick one action among those that a mask allows. Each gives -1, for doing nothing, if it allows none.
import type { Rng } from "./rng.js";

/** Row `row` of a table of equal rows. */
export function rowOf<T extends Float32Array | Uint8Array>(table: T, row: number, width: number): T {
  return table.subarray(row * width, (row + 1) * width) as T;
}

export function best(scores: Float32Array, mask: Uint8Array): number {
  let choice = -1;
  for (let action = 0; action < mask.length; action++) {
    if (mask[action] && (choice < 0 || scores[action]! > scores[choice]!)) choice = action;
  }
  return choice;
}

export function allowedBy(mask: Uint8Array): number {
  let allowed = 0;
  for (let action = 0; action < mask.length; action++) allowed += mask[action]!;
  return allowed;
}

export function atRandom(mask: Uint8Array, rng: Rng): number {
  let left = Math.floor(rng.share() * allowedBy(mask));
  return mask.findIndex((isAllowed) => isAllowed > 0 && left-- === 0);
}

/** Writes the softmax of the allowed scores into `odds`. */
export function oddsOf(scores: Float32Array, mask: Uint8Array, odds: Float64Array): Float64Array {
  const highest = scores[best(scores, mask)]!;
  let total = 0;
  for (let action = 0; action < mask.length; action++)
    total += odds[action] = mask[action] ? Math.exp(scores[action]! - highest) : 0;
  for (let action = 0; total > 0 && action < mask.length; action++) odds[action]! /= total;
  return odds;
}

export function drawn(odds: Float64Array, rng: Rng): number {
  let [left, choice] = [rng.share(), -1];
  for (let action = 0; action < odds.length && left >= 0; action++) {
    if (odds[action]! > 0) choice = action;
    left -= odds[action]!;
  }
  return choice;
}

/** 0 for a sure choice, and 1 for an even one among the allowed actions. */
export function entropyShare(odds: Float64Array, mask: Uint8Array): number {
  let entropy = 0;
  for (const share of odds) if (share > 0) entropy -= share * Math.log(share);
  return entropy > 0 ? entropy / Math.log(allowedBy(mask)) : 0;
}
