// When two names are the same. core/names.lua is this rule in Lua, over tables that scripts/unicode-tables.mjs makes from it.
import { MoonvaleError } from "./errors.js";

/** The marks that writers leave out: the accents of Latin, Greek and Cyrillic, and the vowels of Hebrew and Arabic. */
const ACCENTS = /[\u0300-\u036f]|[\u05b0-\u05bc]|[\u05c1\u05c2]|[\u064b-\u0652]/g;

/** Letters that Unicode does not take apart, as they are typed on a keyboard that lacks them. */
const PLAIN_LETTERS: Record<string, string> = { Æ: "AE", Ð: "D", Đ: "D", Ħ: "H", Ł: "L", Ø: "O", Œ: "OE", Ŧ: "T" };

/**
 * What is left of a name without its case or its encoding. Two names are the same if this is.
 * Languages pair i, ı, I and İ differently, so all four are one letter.
 */
export function folded(name: string): string {
  return name
    .normalize("NFD")
    .toLowerCase()
    .toUpperCase()
    .replace(/I\u0307+/g, "I");
}

/** A name folded, and without its accents. */
export function unaccented(name: string): string {
  return folded(name)
    .replace(ACCENTS, "")
    .replace(/[^ -~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

/**
 * All that `typed` may mean: those spelt exactly so; or else those of the same name; or else those whose name it is
 * with the accents left out. A wrong accent matches nothing.
 */
export function matching<T>(typed: string, all: readonly T[], nameOf: (each: T) => string): T[] {
  const exact = all.filter((each) => nameOf(each) === typed);
  if (exact.length > 0) return exact;
  const key = folded(typed);
  const same = all.filter((each) => folded(nameOf(each)) === key);
  return same.length > 0 ? same : all.filter((each) => unaccented(nameOf(each)) === key);
}

/**
 * The one that `typed` means, if any. It is refused if it could mean several. Of those spelt alike the last counts,
 * as a name is free again once its body has gone.
 */
export function oneNamed<T>(typed: string, all: readonly T[], nameOf: (each: T) => string): T | undefined {
  const found = matching(typed, all, nameOf);
  const candidates = new Set(found.map((each) => `"${nameOf(each)}"`));
  if (candidates.size <= 1) return found.at(-1);
  throw new MoonvaleError(`"${typed}" could be ${[...candidates].join(" or ")}. Spell it exactly`);
}
