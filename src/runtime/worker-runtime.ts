import { join } from "node:path";
import { MessageChannel, Worker } from "node:worker_threads";
import { PACKAGE_ROOT } from "../package-root.js";
import { AwaitedAnswer, OutOfMemory, type Runtime } from "./runtime.js";
import { encode } from "../protocol/encode.js";
import { DEFAULT_MEMORY_BYTES, OUT_OF_MEMORY_EXIT, WASMOON_MOST_BYTES } from "./memory-limits.js";
import { processorMsOfThread } from "./processor-time.js";
import { WorkerPool, type LuaWorker } from "./worker-pool.js";
import type { WorkerSetup } from "./worker.js";

// Always the compiled file: Node 20 cannot start a worker from TypeScript.
const WORKER = join(PACKAGE_ROOT, "dist", "runtime", "worker.js");

async function startWorker(engine: WorkerSetup["engine"], memoryBytes: number, first?: Uint8Array): Promise<LuaWorker> {
  const { port1: calls, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const systemId = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(WORKER, {
    workerData: { engine, memoryBytes, first, calls: port2, answered, systemId } satisfies WorkerSetup,
    transferList: [port2],
    env: {},
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: Math.max(32, memoryBytes / 2 ** 20) },
  });

  calls.on("message", (message: Uint8Array) => {
    void luaWorker.onCall?.(message).then((answer) => {
      calls.postMessage(answer);
      Atomics.add(answered, 0, 1);
      Atomics.notify(answered, 0);
    });
  });
  calls.unref();

  const awaited = new AwaitedAnswer();
  worker.on("message", (answer: Uint8Array) => {
    worker.unref();
    awaited.arrive(answer);
  });
  worker.on("error", (error: NodeJS.ErrnoException) => {
    awaited.fail(error.code === "ERR_WORKER_OUT_OF_MEMORY" ? new OutOfMemory() : error);
  });
  worker.on("exit", (code) =>
    awaited.fail(code === OUT_OF_MEMORY_EXIT ? new OutOfMemory() : new Error("its thread ended")),
  );

  const send = (message: Uint8Array | "renew"): Promise<Uint8Array> =>
    awaited.next(() => {
      worker.ref();
      worker.postMessage(message);
    });
  const luaWorker: LuaWorker = {
    onCall: undefined,
    get isIdle() {
      return awaited.isIdle;
    },
    exchange: send,
    renew: () => send("renew"),
    processorMs: () => processorMsOfThread(worker, Atomics.load(systemId, 0)),
    async kill() {
      calls.close();
      worker.removeAllListeners("message");
      await worker.terminate();
    },
  };
  await awaited.next(() => {});
  return luaWorker;
}

const poolOf = (engine: WorkerSetup["engine"]): WorkerPool =>
  new WorkerPool((memoryBytes) => startWorker(engine, memoryBytes));
const POOLS = { wasmoon: poolOf("wasmoon"), fengari: poolOf("fengari") };

export const workerRuntime = (engine: WorkerSetup["engine"]): Runtime => ({
  name: engine,
  mostMemoryBytes: engine === "wasmoon" ? WASMOON_MOST_BYTES : undefined,
  start: POOLS[engine].start,
});

/**
 * Starts the default Lua and has it load the world engine, for the next world to take. The command line calls this
 * before it loads the rest of itself, so that the two threads get ready side by side.
 */
export function startAhead(): void {
  POOLS.wasmoon.offer(startWorker("wasmoon", DEFAULT_MEMORY_BYTES, encode(["world"])), DEFAULT_MEMORY_BYTES);
}
