// The Web Worker that a world runs on. A world never waits on the host, so this needs no shared memory.
import { messageOf } from "../errors.js";
import { WASMOON_MOST_BYTES } from "../runtime/memory-limits.js";
import { type BootLink, type Handler, OutOfMemory } from "../runtime/runtime.js";
import { wasmoonBoot } from "../runtime/wasmoon.js";
import { startLua } from "./lua-wasm.js";
import { ENGINE_PACK, packOf, SEPARATOR } from "./packs.js";

/** The first message is the memory limit. */
export type ToWorker = number | Uint8Array;
export type FromWorker = Uint8Array | { failure: string; isOutOfMemory: boolean };

declare const self: { onmessage(event: { data: ToWorker }): void; postMessage(message: FromWorker): void };

declare class XMLHttpRequest {
  status: number;
  responseText: string;
  open(method: "GET", url: string, isAsync: false): void;
  send(): void;
}

// As imports, since Vite's development server serves no other file from a package that is linked.
const ASSETS = import.meta.glob("./assets/*.{txt,wasm}", {
  query: "?url&no-inline",
  import: "default",
  eager: true,
  exhaustive: true,
});
const LUA_WASM = ASSETS["./assets/lua.wasm"]!;
const urlOf = (pack: string): string => ASSETS[`./assets/${pack}.txt`]!;

const unfetched = (url: string): Error => new Error(`${url} could not be fetched`);

async function fetched(url: string): Promise<Response> {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) throw unfetched(url);
  return response;
}

/** Lua's `require` cannot wait for a promise. A worker may block, and the page goes on. */
function fetchedAtOnce(url: string): string {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  try {
    request.send();
  } catch {
    throw unfetched(url);
  }
  if (request.status !== 200) throw unfetched(url);
  return request.responseText;
}

const packs = new Map<string, string[]>();

function unpack(url: string, text: string): void {
  // Many servers answer for a missing file with the page itself.
  if (!text.includes(SEPARATOR)) throw unfetched(url);
  packs.set(url, text.split(SEPARATOR));
}

const link: BootLink = {
  readCore(name) {
    const url = urlOf(packOf(name));
    if (!packs.has(url)) unpack(url, fetchedAtOnce(url));
    const pack = packs.get(url)!;
    const at = pack.indexOf(name);
    return at < 0 ? undefined : new TextEncoder().encode(pack[at + 1]);
  },
  callHost() {
    throw new Error("only worlds run in a browser, and they have no ports");
  },
};

let handle: Handler;

async function answer(message: ToWorker): Promise<Uint8Array> {
  if (typeof message !== "number") return handle(message);
  const [lua] = await Promise.all([
    fetched(LUA_WASM).then(async (wasm) => startLua(await wasm.arrayBuffer(), Math.min(message, WASMOON_MOST_BYTES))),
    fetched(urlOf(ENGINE_PACK)).then(async (pack) => unpack(urlOf(ENGINE_PACK), await pack.text())),
  ]);
  handle = wasmoonBoot(lua, link)();
  return new Uint8Array();
}

self.onmessage = ({ data }) =>
  void answer(data).then(
    (bytes) => self.postMessage(bytes),
    (error: unknown) => self.postMessage({ failure: messageOf(error), isOutOfMemory: error instanceof OutOfMemory }),
  );
