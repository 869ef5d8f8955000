// Lua 5.4 in WebAssembly, through the raw C API: wasmoon's own conversion is slow and loses bytes.
import { type BootLink, type Handler, OutOfMemory } from "./runtime.js";

export interface CApi {
  HEAPU8: Uint8Array;
  HEAPU32: Uint32Array;
  addFunction(callback: () => number, signature: string): number;
  _malloc(size: number): number;
  _free(pointer: number): void;
  _luaL_loadstring(L: number, pointer: number): number;
  _luaL_newstate(): number;
  _luaL_openlibs(L: number): void;
  _lua_close(L: number): void;
  _lua_copy(L: number, from: number, to: number): void;
  _lua_pcallk(L: number, count: number, results: number, handler: number, context: number, then: number): number;
  _lua_pushcclosure(L: number, callback: number, upvalues: number): void;
  _lua_pushlstring(L: number, pointer: number, length: number): void;
  _lua_pushnumber(L: number, value: number): void;
  _lua_pushnil(L: number): void;
  _lua_pushvalue(L: number, index: number): void;
  _lua_settop(L: number, index: number): void;
  _lua_tolstring(L: number, index: number, lengthPointer: number): number;
}

const OUT_OF_MEMORY = 4;
const decoder = new TextDecoder();

/** Gives a function that boots a new state, in place of the last one. */
export function wasmoonBoot(c: CApi, link: BootLink): () => Handler {
  const lengthPointer = c._malloc(4);
  let L = 0;

  function push(thread: number, bytes: Uint8Array | undefined): void {
    if (!bytes) return c._lua_pushnil(thread);
    const pointer = c._malloc(bytes.length + 1);
    if (pointer === 0) throw new OutOfMemory();
    c.HEAPU8.set(bytes, pointer);
    c._lua_pushlstring(thread, pointer, bytes.length);
    c._free(pointer);
  }

  function bytesAt(thread: number, index: number): Uint8Array {
    const pointer = c._lua_tolstring(thread, index, lengthPointer);
    return c.HEAPU8.slice(pointer, pointer + c.HEAPU32[lengthPointer / 4]!);
  }

  // A script may call a port from a coroutine, so each callback works on the thread that it is handed.
  const callbacks = [
    (thread: number) => push(thread, link.readCore(decoder.decode(bytesAt(thread, 1)))),
    (thread: number) => push(thread, link.callHost(bytesAt(thread, 1))),
    (thread: number) => c._lua_pushnumber(thread, performance.now() / 1000),
  ].map((answer) => c.addFunction((thread = 0) => (answer(thread), 1), "ii"));

  function call(count: number): void {
    const status = c._lua_pcallk(L, count, 1, 0, 0, 0);
    if (status === OUT_OF_MEMORY) throw new OutOfMemory();
    if (status !== 0) throw new Error(decoder.decode(bytesAt(L, -1)));
  }

  const handle: Handler = (message) => {
    c._lua_settop(L, 1);
    c._lua_pushvalue(L, 1);
    push(L, message);
    call(1);
    return bytesAt(L, -1);
  };

  return () => {
    if (L !== 0) c._lua_close(L);
    L = c._luaL_newstate();
    c._luaL_openlibs(L);
    push(L, link.readCore("host.boot"));
    c._luaL_loadstring(L, c._lua_tolstring(L, 1, lengthPointer));
    c._lua_copy(L, 2, 1);
    c._lua_settop(L, 1);
    for (const callback of callbacks) c._lua_pushcclosure(L, callback, 0);
    call(callbacks.length);
    return handle;
  };
}
