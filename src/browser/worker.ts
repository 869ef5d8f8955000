// The Web Worker that a world runs on. A world never waits on the host, so this needs no shared memory.
import { LuaWasm } from "wasmoon";
import wasmUrl from "wasmoon/dist/glue.wasm?url";
import { messageOf } from "../errors.js";
import { limitWasmMemory } from "../runtime/memory-limits.js";
import { type BootLink, type Handler, OutOfMemory } from "../runtime/runtime.js";
import { wasmoonBoot } from "../runtime/wasmoon.js";

/** The first message is the memory limit. */
export type ToWorker = number | Uint8Array;
export type FromWorker = Uint8Array | { failure: string; isOutOfMemory: boolean };

declare const self: { onmessage(event: { data: ToWorker }): void; postMessage(message: FromWorker): void };

const CORE = import.meta.glob("../../core/**/*.lua", {
  query: "?raw",
  import: "default",
  eager: true,
  exhaustive: true,
});

const link: BootLink = {
  readCore(name) {
    const stem = `../../core/${name.replaceAll(".", "/")}`;
    const source = CORE[`${stem}.lua`] ?? CORE[`${stem}/init.lua`];
    return source === undefined ? undefined : new TextEncoder().encode(source);
  },
  callHost() {
    throw new Error("only worlds run in a browser, and they have no ports");
  },
};

let handle: Handler;

async function answer(message: ToWorker): Promise<Uint8Array> {
  if (typeof message !== "number") return handle(message);
  limitWasmMemory(message);
  handle = wasmoonBoot(await LuaWasm.initialize(wasmUrl), link)();
  return new Uint8Array();
}

self.onmessage = ({ data }) =>
  void answer(data).then(
    (bytes) => self.postMessage(bytes),
    (error: unknown) => self.postMessage({ failure: messageOf(error), isOutOfMemory: error instanceof OutOfMemory }),
  );
