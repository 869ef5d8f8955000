import { MoonvaleError } from "../errors.js";

export const MAX_DEPTH = 150;
/** A list this long is packed, if its items are all of one sort. */
const SHORTEST_PACKED = 8;
const SHORT_TEXT = 256;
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

// Making a buffer costs more than writing a small message, so one is kept. A getter that encodes finds it taken.
let spare: DataView<ArrayBuffer> | undefined;
const SPARE_BYTES = 16_384;

class Writer {
  length = 0;
  bytes: Uint8Array;

  constructor(private view: DataView<ArrayBuffer>) {
    this.bytes = new Uint8Array(view.buffer);
  }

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
    for (let i = 0; i < values.length; i++) this.view.setFloat64(this.length + 8 * i, values[i]!, true);
    this.length += 8 * values.length;
  }

  #texts(texts: string[]): void {
    const joined = texts.join("");
    const pieces = /[\x80-\uffff]/.test(joined) ? texts.map((text) => encoder.encode(text)) : undefined;
    this.#ascii(`$${texts.length};`);
    this.#floats(
      `#${texts.length};`,
      (pieces ?? texts).map((piece) => piece.length),
    );
    if (!pieces && joined.length <= SHORT_TEXT) this.#ascii(joined);
    else for (const piece of pieces ?? [encoder.encode(joined)]) this.#append(piece);
  }

  #text(text: string): void {
    const start = this.length;
    if (text.length <= SHORT_TEXT && this.#ascii(`s${text.length};`) && this.#ascii(text)) return;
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
    [this.bytes, this.view] = [grown, new DataView(grown.buffer)];
  }
}

export function encode(value: unknown): Uint8Array {
  const view = spare ?? new DataView(new ArrayBuffer(SPARE_BYTES));
  const writer = new Writer(view);
  spare = undefined;
  writer.value(value, 0);
  spare = view;
  return writer.bytes.slice(0, writer.length);
}
