import { MoonvaleError } from "../errors.js";

export const MAX_DEPTH = 150;
/** A list this long is packed, if its items are all of one sort. */
const SHORTEST_PACKED = 8;
const encoder = new TextEncoder();

function isRecord(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

const isWhole = (value: number): boolean => Number.isSafeInteger(value) && !Object.is(value, -0);
/** Lua makes an integer of each packed number that is whole. */
const isPackable = (item: unknown): item is number =>
  typeof item === "number" && (isWhole(item) || !Number.isInteger(item));
const isText = (item: unknown): item is string => typeof item === "string";
const isRow = (item: unknown): item is object => typeof item === "object" && item !== null && isRecord(item);

/** Records as columns: for each key, the records that have it, counted from 1, and its values. */
function columnsOf(rows: object[]): Map<string, { holders: number[]; values: unknown[] }> | undefined {
  const columns = new Map<string, { holders: number[]; values: unknown[] }>();
  for (const [i, row] of rows.entries()) {
    const keys = Object.keys(row);
    // Only the plain form tells an empty record from an empty list.
    if (keys.length === 0) return undefined;
    for (const key of keys) {
      let column = columns.get(key);
      if (!column) columns.set(key, (column = { holders: [], values: [] }));
      column.holders.push(i + 1);
      column.values.push((row as Record<string, unknown>)[key]);
    }
  }
  return columns;
}

class Writer {
  bytes = new Uint8Array(256);
  length = 0;

  value(value: unknown, depth: number): void {
    if (typeof value === "string") this.#text(value);
    else if (typeof value === "number") this.#number(value);
    else if (value === null || value === undefined) this.#ascii("n;");
    else if (typeof value === "boolean") this.#ascii(value ? "t;" : "f;");
    else if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) this.#ascii(`i${value};`);
    else if (value instanceof Uint8Array) this.#string(value);
    else if (typeof value === "object") this.#table(value, depth);
    else throw new MoonvaleError(`this ${typeof value} cannot go into Lua. Pass plain data, and integers of 64 bits`);
  }

  #table(value: object, depth: number): void {
    if (depth >= MAX_DEPTH) {
      throw new MoonvaleError(`a value that holds itself, or is nested over ${MAX_DEPTH} deep, cannot go into Lua`);
    }
    if (Array.isArray(value)) return this.#list(value, depth);
    if (!(value instanceof Map) && !isRecord(value)) {
      throw new MoonvaleError(`a ${value.constructor.name} cannot go into Lua. Pass plain data`);
    }
    const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
    this.#ascii(`{${entries.length};`);
    for (const [key, item] of entries) {
      this.value(key, depth + 1);
      this.value(item, depth + 1);
    }
  }

  #list(items: unknown[], depth: number): void {
    // Unlike `every`, `findIndex` does not skip a hole.
    const isAll = (test: (item: unknown) => boolean): boolean =>
      items.length >= SHORTEST_PACKED && items.findIndex((item) => !test(item)) < 0;
    if (isAll(isPackable)) return this.#floats(`#${items.length};`, items as number[]);
    if (isAll(isText)) return this.#texts(items as string[]);
    const columns = isAll(isRow) && columnsOf(items as object[]);
    this.#ascii(`${columns ? "r" : "["}${items.length};`);
    if (!columns) {
      for (const item of items) this.value(item, depth + 1);
      return;
    }
    this.#list([...columns.keys()], depth);
    for (const { holders, values } of columns.values()) {
      this.value(holders.length === items.length ? null : holders, depth);
      this.value(values, depth + 1);
    }
  }

  #number(value: number): void {
    if (isWhole(value)) this.#ascii(`i${value};`);
    else this.#floats("d;", [value]);
  }

  #floats(head: string, values: number[]): void {
    this.#ascii(head);
    this.#reserve(8 * values.length);
    const view = new DataView(this.bytes.buffer, this.length);
    for (let i = 0; i < values.length; i++) view.setFloat64(8 * i, values[i]!, true);
    this.length += 8 * values.length;
  }

  #texts(texts: string[]): void {
    const joined = texts.join("");
    const bytes = encoder.encode(joined);
    const pieces = bytes.length === joined.length ? undefined : texts.map((text) => encoder.encode(text));
    this.#ascii(`$${texts.length};`);
    this.#floats(
      `#${texts.length};`,
      (pieces ?? texts).map((piece) => piece.length),
    );
    for (const piece of pieces ?? [bytes]) this.#append(piece);
  }

  #text(text: string): void {
    const start = this.length;
    if (text.length <= 256 && this.#ascii(`s${text.length};`) && this.#ascii(text)) return;
    this.length = start;
    this.#string(encoder.encode(text));
  }

  #string(bytes: Uint8Array): void {
    this.#ascii(`s${bytes.length};`);
    this.#append(bytes);
  }

  #append(bytes: Uint8Array): void {
    this.#reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  /** Says whether `text` really was ASCII. For short texts this is far quicker than a call on the encoder. */
  #ascii(text: string): boolean {
    this.#reserve(text.length);
    let seen = 0;
    for (let i = 0; i < text.length; i++) seen |= this.bytes[this.length++] = text.charCodeAt(i);
    return seen < 128;
  }

  #reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const grown = new Uint8Array(2 * (this.length + count));
    grown.set(this.bytes);
    this.bytes = grown;
  }
}

export function encode(value: unknown): Uint8Array {
  const writer = new Writer();
  writer.value(value, 0);
  return writer.bytes.slice(0, writer.length);
}
