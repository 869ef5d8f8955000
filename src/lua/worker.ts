// The thread that a Lua runs on. It blocks while the host answers a port call, so Lua sees plain functions.
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { readCore } from "./core-files.js";
import { limitByteArrays, limitWasmMemory, OUT_OF_MEMORY_EXIT } from "./memory-limits.js";
import { type BootLink, type Handler, OutOfMemory } from "./runtime.js";

export interface WorkerSetup {
  engine: "wasmoon" | "fengari";
  memoryBytes: number;
  calls: MessagePort;
  /** Raised by the host each time it has posted the answer to a call. */
  answered: Int32Array;
}

const { engine, memoryBytes, calls, answered } = workerData as WorkerSetup;
const host = parentPort!;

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
    return (await import("./wasmoon.js")).loadWasmoon(link);
  }
  limitByteArrays(memoryBytes);
  const { bootFengari } = await import("./fengari.js");
  return () => bootFengari(link);
}

const boot = await load();
let handle: Handler;
host.on("message", (message: Uint8Array | "renew") => {
  try {
    if (message === "renew") handle = boot();
    host.postMessage(message === "renew" ? new Uint8Array() : handle(message));
  } catch (error) {
    if (error instanceof OutOfMemory) process.exit(OUT_OF_MEMORY_EXIT);
    throw error;
  }
});
