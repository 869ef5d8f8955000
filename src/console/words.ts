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
    const name = this.#member(members);
    if (name === undefined) return this.next();
    this.skip(/^[,:]?/);
    return name;
  }

  /** The longest of a choice's options that the line goes on with, since a place's name may have spaces. */
  option({ type, options = [] }: Argument): string | undefined {
    return type === "choice" ? this.#member(options.map((option) => ({ name: String(option) }))) : undefined;
  }

  /** One of a list's items, which ends at a comma. A text that is not the last thing on its line is one word, or quoted. */
  item(arg: Argument, members: readonly Member[], isLast: boolean): string {
    const { type } = arg;
    const name = type === "body" ? this.#member(members) : this.option(arg);
    if (name !== undefined) {
      this.skip(/^:?/);
      return name;
    }
    if (type === "place") return this.#take(/^\d+,\d+|^[^\s,]*/);
    if (type === "text" && /^"[^"]*"/.test(this.#rest)) return this.#take(/^"[^"]*"/).slice(1, -1);
    return this.#take(type === "text" && isLast ? /^[^,]*/ : /^[^\s,]*/).trim();
  }

  /** Passes over what the line goes on with, if it is that. */
  skip(pattern: RegExp): boolean {
    return this.#take(pattern) !== "";
  }

  #take(pattern: RegExp): string {
    const [taken = ""] = pattern.exec(this.#rest) ?? [];
    this.#rest = this.#rest.slice(taken.length).trimStart();
    return taken.normalize();
  }

  #member(members: readonly Pick<Member, "name">[]): string | undefined {
    const mostEnds = members.reduce((most, { name }) => Math.max(most, name.match(NAME_ENDS)!.length), 0);
    for (const { index } of [...this.#rest.matchAll(NAME_ENDS)].slice(0, mostEnds).reverse()) {
      const member = oneNamed(this.#rest.slice(0, index), members, ({ name }) => name);
      if (!member) continue;
      this.#rest = this.#rest.slice(index);
      return member.name;
    }
    return undefined;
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
function valueIn(word: string, arg: Argument): unknown {
  if (arg.type === "body" || arg.type === "text" || word === "") return word;
  if (arg.type === "boolean") return BOOLEANS.get(word.toLowerCase()) ?? word;
  if (arg.type === "choice") return oneNamed(word, arg.options ?? [], String) ?? word;
  if (arg.type !== "place") return Number.isFinite(Number(word)) ? Number(word) : word;
  const [, x, y] = /^(\d+),(\d+)$/.exec(word) ?? [];
  return x ? { x: Number(x), y: Number(y) } : word;
}

/** Items are parted by commas. In the last argument of a line, blanks will do. */
function listOf(of: Argument, words: Words, members: readonly Member[], isLast: boolean): unknown[] {
  const items: unknown[] = [];
  if (words.skip(/^\[\]/)) return items;
  do items.push(valueIn(words.item(of, members, isLast), of));
  while ((words.skip(/^,/) || isLast) && !words.isEmpty);
  return items;
}

function valueOf(arg: Argument, words: Words, members: readonly Member[], isLast: boolean): unknown {
  if (arg.of) return listOf(arg.of, words, members, isLast);
  if (arg.type === "body") return words.name(members);
  // A place's name may have spaces, and whether there is such a place is for the seam to tell.
  const takesRest = arg.type === "text" || (arg.type === "choice" && isLast);
  return valueIn(takesRest ? words.rest() : (words.option(arg) ?? words.next()), arg);
}

export function stepFrom(verb: Verb, words: Words, members: readonly Member[]): Step {
  const step: Step = { verb: verb.name };
  for (const arg of verb.args) {
    if (!words.isEmpty) step[arg.name] = valueOf(arg, words, members, arg === verb.args.at(-1));
    else if (arg.default === undefined) throw new UsageError(`write it as: ${usageOf(verb)}`);
  }
  words.end(usageOf(verb));
  return step;
}
