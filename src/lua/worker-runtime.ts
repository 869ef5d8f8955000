import { join } from "node:path";
import { MessageChannel, Worker } from "node:worker_threads";
import { PACKAGE_ROOT } from "../package-root.js";
import { type LuaState, OutOfMemory, type Runtime, type StateOptions } from "./runtime.js";
import type { WorkerSetup } from "./worker.js";

// Always the compiled file: Node 20 cannot start a worker from TypeScript.
const WORKER = join(PACKAGE_ROOT, "dist", "lua", "worker.js");

async function startWorker(engine: WorkerSetup["engine"], options: StateOptions): Promise<LuaState> {
  const { port1: calls, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(WORKER, {
    workerData: { engine, memoryBytes: options.memoryBytes, calls: port2, answered } satisfies WorkerSetup,
    transferList: [port2],
    env: {},
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: Math.max(32, options.memoryBytes / 2 ** 20) },
  });

  calls.on("message", (message: Uint8Array) => {
    void options.onCall(message).then((answer) => {
      calls.postMessage(answer);
      Atomics.add(answered, 0, 1);
      Atomics.notify(answered, 0);
    });
  });
  calls.unref();

  let waiting: { resolve(answer: Uint8Array): void; reject(error: unknown): void } | undefined;
  worker.on("message", (answer: Uint8Array) => {
    // An idle Lua does not keep the process alive.
    worker.unref();
    waiting?.resolve(answer);
  });
  worker.on("error", (error: NodeJS.ErrnoException) => {
    waiting?.reject(error.code === "ERR_WORKER_OUT_OF_MEMORY" ? new OutOfMemory() : error);
  });
  const nextAnswer = (): Promise<Uint8Array> => new Promise((resolve, reject) => (waiting = { resolve, reject }));

  await nextAnswer();
  return {
    exchange(message) {
      worker.ref();
      worker.postMessage(message);
      return nextAnswer();
    },
    async kill() {
      calls.close();
      worker.removeAllListeners("message");
      await worker.terminate();
    },
  };
}

export function workerRuntime(engine: WorkerSetup["engine"]): Runtime {
  return { name: engine, start: (options) => startWorker(engine, options) };
}
