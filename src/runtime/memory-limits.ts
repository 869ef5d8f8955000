// Memory limits that cost nothing while they hold. Each changes a global, so each is for a worker's own thread.
const WASM_PAGE_BYTES = 65536;
const CHECK_EVERY_BYTES = 16 * 2 ** 20;

export const DEFAULT_MEMORY_BYTES = 2 ** 30;
/** Its WebAssembly is built to grow no further. */
export const WASMOON_MOST_BYTES = 2 ** 31;
export const OUT_OF_MEMORY_EXIT = 12;

interface WasmMemory {
  buffer: ArrayBuffer;
  grow(this: WasmMemory, pages: number): number;
}
declare const WebAssembly: { Memory: { prototype: WasmMemory } };

/** Lua sees a refusal to grow as an ordinary "not enough memory". */
export function limitWasmMemory(limitBytes: number): void {
  // oxlint-disable-next-line typescript/unbound-method
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages) {
    if (this.buffer.byteLength + pages * WASM_PAGE_BYTES > limitBytes) throw new RangeError("not enough memory");
    return grow.call(this, pages);
  };
  // Emscripten reports each refusal on stderr.
  console.error = () => {};
}

/**
 * A worker's heap limit bounds fengari's tables, but its strings are byte arrays outside that heap.
 * This ends the thread, because fengari garbles an error that is thrown in the middle of an instruction.
 */
export function limitByteArrays(limitBytes: number): void {
  let uncheckedBytes = 0;
  globalThis.Uint8Array = new Proxy(Uint8Array, {
    construct(Bytes, [source, offset, length]) {
      const size = typeof source === "number" ? source : 0;
      uncheckedBytes += size;
      if (uncheckedBytes > CHECK_EVERY_BYTES) {
        uncheckedBytes = 0;
        if (process.memoryUsage().arrayBuffers + size > limitBytes) process.exit(OUT_OF_MEMORY_EXIT);
      }
      return new Bytes(source, offset, length);
    },
  });
}
