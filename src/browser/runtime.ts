import { MoonvaleError, messageOf } from "../errors.js";
import { WASMOON_MOST_BYTES } from "../runtime/memory-limits.js";
import { AwaitedAnswer, OutOfMemory, type Runtime } from "../runtime/runtime.js";
import type { FromWorker, ToWorker } from "./worker.js";

declare class Worker {
  constructor(url: URL, options: { type: "module" });
  onmessage(event: { data: FromWorker }): void;
  onerror(event: { message?: string }): void;
  postMessage(message: ToWorker): void;
  terminate(): void;
}

/** wasmoon in a Web Worker, so that the page never freezes and an endless loop can be ended. */
export const webWorkerRuntime: Runtime = {
  name: "wasmoon",
  isPortless: true,
  mostMemoryBytes: WASMOON_MOST_BYTES,
  async start({ memoryBytes }) {
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    const awaited = new AwaitedAnswer();
    worker.onerror = ({ message }) => awaited.fail(new Error(message ?? "its worker could not be loaded"));
    worker.onmessage = ({ data }) => {
      if (data instanceof Uint8Array) awaited.arrive(data);
      else awaited.fail(data.isOutOfMemory ? new OutOfMemory() : new Error(data.failure));
    };
    const exchange = (message: ToWorker): Promise<Uint8Array> => awaited.next(() => worker.postMessage(message));
    await exchange(memoryBytes).catch((error: unknown) => {
      worker.terminate();
      throw new MoonvaleError(`wasmoon did not start: ${messageOf(error)}. See docs/browser.md`);
    });
    return { exchange, kill: async () => worker.terminate() };
  },
};
