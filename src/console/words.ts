// Turns a typed line into words, and words into a step.
import { UsageError } from "../errors.js";
import type { Argument, Member, Step, Verb } from "../protocol/world-messages.js";
import { oneNamed } from "../names.js";
import { usageOf } from "./wording.js";

const BOOLEANS = new Map([
  ["true", true],
  ["yes", true],
  ["false", false],
  ["no", false],
]);

/** What may follow a name. */
const NAME_ENDS = /[\s,:]|$/g;

/** A line that is read from the left, a word at a time. */
export class Words {
  #rest: string;

  constructor(line: string) {
    this.#rest = line.trim();
  }

  get isEmpty(): boolean {
    return this.#rest === "";
  }

  next(): string {
    const [word = ""] = this.#rest.split(/\s/, 1);
    this.#rest = this.#rest.slice(word.length).trimStart();
    return word.normalize();
  }

  rest(): string {
    const rest = this.#rest;
    this.#rest = "";
    return rest.normalize();
  }

  /** The longest name that the line goes on with, since a name may have spaces; or else the next word. */
  name(members: readonly Member[]): string {
    const mostEnds = members.reduce((most, { name }) => Math.max(most, name.match(NAME_ENDS)!.length), 0);
    for (const { index } of [...this.#rest.matchAll(NAME_ENDS)].slice(0, mostEnds).reverse()) {
      const member = oneNamed(this.#rest.slice(0, index), members, ({ name }) => name);
      if (!member) continue;
      this.#rest = this.#rest.slice(index).replace(/^[,:]?\s*/, "");
      return member.name;
    }
    return this.next();
  }

  count(usage: string): number {
    const word = this.next();
    if (!/^(\d{1,12}|\d{1,3}(,\d{3}){1,3})$/.test(word))
      throw new UsageError(`write it as: ${usage}, with a whole number`);
    return Number(word.replaceAll(",", ""));
  }

  end(usage: string): void {
    if (!this.isEmpty) throw new UsageError(`"${this.#rest}" is left over. Write it as: ${usage}`);
  }
}

/** A word that does not fit its argument is passed on as it is, so that the seam is the one to say so. */
function valueOf(arg: Argument, words: Words, members: readonly Member[]): unknown {
  if (arg.type === "body") return words.name(members);
  if (arg.type === "text") return words.rest();
  const word = words.next();
  if (arg.type === "boolean") return BOOLEANS.get(word.toLowerCase()) ?? word;
  if (arg.type === "choice") return oneNamed(word, arg.options ?? [], String) ?? word;
  if (arg.type !== "place") return Number.isFinite(Number(word)) ? Number(word) : word;
  const [, x, y] = /^(\d+),(\d+)$/.exec(word) ?? [];
  return x ? { x: Number(x), y: Number(y) } : word;
}

export function stepFrom(verb: Verb, words: Words, members: readonly Member[]): Step {
  const step: Step = { verb: verb.name };
  for (const arg of verb.args) {
    if (!words.isEmpty) step[arg.name] = valueOf(arg, words, members);
    else if (arg.default === undefined) throw new UsageError(`write it as: ${usageOf(verb)}`);
  }
  words.end(usageOf(verb));
  return step;
}
