// The host's half of the wire format that core/codec.lua describes.
export { decode } from "./decode.js";
export { encode } from "./encode.js";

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
