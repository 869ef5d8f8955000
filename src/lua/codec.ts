// The host's half of the wire format that core/codec.lua describes.
import { MoonvaleError } from "../errors.js";

/**
 * A Lua value as plain data. A string that is not UTF-8 is a `Uint8Array`, an integer past 2^53 a `bigint`,
 * an empty table `[]`, and a table that is neither a list nor keyed by text a `Map`.
 */
export type LuaValue =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | LuaValue[]
  | Map<LuaValue, LuaValue>
  | { [key: string]: LuaValue };

const MAX_DEPTH = 150;
const SEMICOLON = 59;
const SHORT_TEXT = 24;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function floatText(value: number): string {
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value > 0 ? "inf" : "-inf";
  return Object.is(value, -0) ? "-0.0" : value.toExponential();
}

function isRecord(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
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
    if (Array.isArray(value)) {
      this.#ascii(`[${value.length};`);
      for (const item of value) this.value(item, depth + 1);
      return;
    }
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

  #number(value: number): void {
    this.#ascii(Number.isSafeInteger(value) && !Object.is(value, -0) ? `i${value};` : `d${floatText(value)};`);
  }

  #text(text: string): void {
    const start = this.length;
    if (text.length <= 256 && this.#ascii(`s${text.length};`) && this.#ascii(text)) return;
    this.length = start;
    this.#string(encoder.encode(text));
  }

  #string(bytes: Uint8Array): void {
    this.#ascii(`s${bytes.length};`);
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

function corrupt(): never {
  throw new MoonvaleError("the bytes are cut short or are not Moonvale's");
}

function readFloat(text: string): number {
  const hex = /^(-?)(0x[0-9a-f]+)p(-?\d+)$/.exec(text);
  if (!hex) return Number(text.replace("inf", "Infinity"));
  // In two steps, since the power alone may be below the smallest float.
  const half = Math.trunc(Number(hex[3]) / 2);
  return (hex[1] ? -1 : 1) * Number(hex[2]) * 2 ** half * 2 ** (Number(hex[3]) - half);
}

class Reader {
  at = 0;

  constructor(readonly bytes: Uint8Array) {}

  value(depth: number): LuaValue {
    const stop = this.bytes.indexOf(SEMICOLON, this.at);
    if (stop <= this.at || stop - this.at > 40 || depth > MAX_DEPTH) corrupt();
    const tag = String.fromCharCode(this.bytes[this.at]!);
    const text = this.#ascii(this.at + 1, stop) ?? corrupt();
    this.at = stop + 1;
    if (tag === "n") return null;
    if (tag === "t" || tag === "f") return tag === "t";
    if (tag === "d") return readFloat(text);

    const number = Number(text);
    if (tag === "i") return Number.isSafeInteger(number) ? number : /^-?\d+$/.test(text) ? BigInt(text) : corrupt();
    if (!Number.isInteger(number) || number < 0 || this.at + number > this.bytes.length) corrupt();
    if (tag === "s") return this.#string(this.at, (this.at += number));
    if (tag === "{") return this.#record(number, depth);
    if (tag !== "[") corrupt();
    const list: LuaValue[] = [];
    for (let i = 0; i < number; i++) list.push(this.value(depth + 1));
    return list;
  }

  #record(count: number, depth: number): LuaValue {
    const entries: [LuaValue, LuaValue][] = [];
    for (let i = 0; i < count; i++) entries.push([this.value(depth + 1), this.value(depth + 1)]);
    // `fromEntries` defines its keys, so `__proto__` stays an ordinary one.
    return entries.every(([key]) => typeof key === "string") ? Object.fromEntries(entries) : new Map(entries);
  }

  #string(start: number, end: number): string | Uint8Array {
    try {
      return (end - start <= SHORT_TEXT && this.#ascii(start, end)) || decoder.decode(this.bytes.subarray(start, end));
    } catch {
      return new Uint8Array(this.bytes.subarray(start, end));
    }
  }

  #ascii(start: number, end: number): string | undefined {
    let text = "";
    for (let i = start; i < end; i++) {
      if (this.bytes[i]! > 127) return undefined;
      text += String.fromCharCode(this.bytes[i]!);
    }
    return text;
  }
}

export function decode(bytes: Uint8Array): LuaValue {
  const reader = new Reader(bytes);
  const value = reader.value(0);
  return reader.at === bytes.length ? value : corrupt();
}
