import { MoonvaleError } from "../errors.js";
import type { LuaValue } from "./codec.js";
import { MAX_DEPTH } from "./encode.js";

type LuaRecord = Record<string, LuaValue>;

const [SEMICOLON, MINUS, ZERO] = [59, 45, 48];
const LONGEST_HEAD = 40;
const SHORT_TEXT = 64;
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

// Keys and names come again in every message. Reusing them spares a game's thread most of its garbage.
const recentTexts = Array.from({ length: 1024 }, () => "");

function corrupt(): never {
  throw new MoonvaleError("the bytes are cut short or are not Moonvale's");
}

function setKey(record: LuaRecord, key: string, value: LuaValue): void {
  if (key !== "__proto__") record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

class Reader {
  at = 0;
  readonly #view: DataView;

  constructor(readonly bytes: Uint8Array) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  value(depth: number): LuaValue {
    const tag = String.fromCharCode(this.bytes[this.at++] ?? corrupt());
    const count = this.#integer();
    if (tag === "i") return count;
    if (tag === "n") return null;
    if (tag === "t" || tag === "f") return tag === "t";
    if (tag === "d") return this.#float();

    if (typeof count !== "number" || count < 0 || this.at + count > this.bytes.length || depth > MAX_DEPTH) corrupt();
    if (tag === "s") return this.#string(count);
    if (tag === "{") return this.#record(count, depth);
    if (tag === "r") return this.#rows(count, depth);
    if (tag === "$") return this.#strings(depth);
    if (tag !== "[" && tag !== "#") corrupt();
    const list: LuaValue[] = [];
    for (let i = 0; i < count; i++) list.push(tag === "#" ? this.#float() : this.value(depth + 1));
    return list;
  }

  #integer(): number | bigint {
    const start = this.at;
    const isNegative = this.bytes[start] === MINUS;
    let number = 0;
    for (this.at += isNegative ? 1 : 0; this.bytes[this.at] !== SEMICOLON; this.at++) {
      const digit = this.bytes[this.at]! - ZERO;
      if (!(digit >= 0 && digit <= 9) || this.at > start + LONGEST_HEAD) corrupt();
      number = number * 10 + digit;
    }
    const end = this.at++;
    if (!Number.isSafeInteger(number)) return BigInt(this.#ascii(start, end)!);
    return isNegative ? 0 - number : number;
  }

  #float(): number {
    if ((this.at += 8) > this.bytes.length) corrupt();
    return this.#view.getFloat64(this.at - 8, true);
  }

  #list(depth: number): LuaValue[] {
    const list = this.value(depth + 1);
    return Array.isArray(list) ? list : corrupt();
  }

  // Apart from `value`, since a closure there would cost an allocation on every call of it.
  #strings(depth: number): LuaValue[] {
    return this.#list(depth).map((length) => this.#string(length));
  }

  #record(count: number, depth: number): LuaValue {
    const record: LuaRecord = {};
    let map: Map<LuaValue, LuaValue> | undefined;
    for (let i = 0; i < count; i++) {
      const key = this.value(depth + 1);
      const value = this.value(depth + 1);
      if (!map && typeof key === "string") setKey(record, key, value);
      else (map ??= new Map(Object.entries(record))).set(key, value);
    }
    return map ?? record;
  }

  #rows(count: number, depth: number): LuaRecord[] {
    const rows = Array.from({ length: count }, (): LuaRecord => ({}));
    let cells = 0;
    for (const key of this.#list(depth)) {
      const holders = this.value(depth + 1) as number[] | null;
      if (typeof key !== "string") corrupt();
      for (const [i, value] of this.#list(depth).entries()) {
        setKey(rows[holders ? holders[i]! - 1 : i] ?? corrupt(), key, value);
        cells++;
      }
    }
    // No row is empty. If one could be, a few bytes could ask for any number of them.
    return cells >= count ? rows : corrupt();
  }

  #string(length: LuaValue): string | Uint8Array {
    if (typeof length !== "number" || !(length >= 0 && this.at + length <= this.bytes.length)) corrupt();
    const start = this.at;
    const end = (this.at += length);
    // No UTF-8 starts so, and the decoder's refusal would cost an exception.
    if (length > 0 && this.bytes[start] === 0xff) return new Uint8Array(this.bytes.subarray(start, end));
    try {
      return (length <= SHORT_TEXT && this.#ascii(start, end)) || decoder.decode(this.bytes.subarray(start, end));
    } catch {
      return new Uint8Array(this.bytes.subarray(start, end));
    }
  }

  /** For short texts this is far quicker than a call on the decoder. */
  #ascii(start: number, end: number): string | undefined {
    const { bytes } = this;
    let slot = 0;
    for (let i = start; i < end; i++) slot = (slot * 31 + bytes[i]!) & (recentTexts.length - 1);
    const recent = recentTexts[slot]!;
    let isSame = recent.length === end - start;
    for (let i = start; isSame && i < end; i++) isSame = recent.charCodeAt(i - start) === bytes[i];
    if (isSame) return recent;

    let text = "";
    for (let i = start; i < end; i++) {
      if (bytes[i]! > 127) return undefined;
      text += String.fromCharCode(bytes[i]!);
    }
    return (recentTexts[slot] = text);
  }
}

export function decode(bytes: Uint8Array): LuaValue {
  const reader = new Reader(bytes);
  const value = reader.value(0);
  return reader.at === bytes.length ? value : corrupt();
}
