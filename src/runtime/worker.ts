// The thread that a Lua runs on. It blocks while the host answers a port call, so Lua sees plain functions.
import { createRequire } from "node:module";
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { readCore } from "./core-files.js";
import { limitByteArrays, limitWasmMemory, OUT_OF_MEMORY_EXIT } from "./memory-limits.js";
import { ownThreadId } from "./processor-time.js";
import { type BootLink, type Handler, OutOfMemory } from "./runtime.js";
import { type CApi, wasmoonBoot } from "./wasmoon.js";

export interface WorkerSetup {
  engine: "wasmoon" | "fengari";
  memoryBytes: number;
  /** A message for the first state, which is handled without waiting for the host. */
  first: Uint8Array | undefined;
  calls: MessagePort;
  /** Raised by the host each time it has posted the answer to a call. */
  answered: Int32Array;
  /** Where the thread writes the system's number for it, by which the host reads its processor time. */
  systemId: Int32Array;
}

const { engine, memoryBytes, first, calls, answered, systemId } = workerData as WorkerSetup;
const host = parentPort!;
Atomics.store(systemId, 0, ownThreadId());

const link: BootLink = {
  readCore,
  callHost(message) {
    calls.postMessage(message);
    for (;;) {
      const seen = Atomics.load(answered, 0);
      const answer = receiveMessageOnPort(calls);
      if (answer) return answer.message as Uint8Array;
      Atomics.wait(answered, 0, seen);
    }
  },
};

async function load(): Promise<() => Handler> {
  if (engine === "wasmoon") {
    limitWasmMemory(memoryBytes);
    // Importing it would cost another 20 ms, in which Node reads it through for the names that it exports.
    const { LuaWasm } = createRequire(import.meta.url)("wasmoon") as typeof import("wasmoon");
    return wasmoonBoot((await LuaWasm.initialize()).module as unknown as CApi, link);
  }
  limitByteArrays(memoryBytes);
  const { bootFengari } = await import("./fengari.js");
  return () => bootFengari(link);
}

const boot = await load();
let handle: Handler;

function answer(work: () => Uint8Array): void {
  try {
    const bytes = work();
    // Answers left behind would pile up, since wasmoon gives this thread's collector little else to wake it.
    // fengari's are its Lua's own strings, and cannot be given away.
    host.postMessage(bytes, engine === "wasmoon" ? [bytes.buffer as ArrayBuffer] : []);
  } catch (error) {
    if (error instanceof OutOfMemory) process.exit(OUT_OF_MEMORY_EXIT);
    throw error;
  }
}

function renew(message?: Uint8Array): Uint8Array {
  handle = boot();
  return message ? handle(message) : new Uint8Array();
}

answer(() => renew(first));
host.on("message", (message: Uint8Array | "renew") => answer(() => (message === "renew" ? renew() : handle(message))));
