// Starts wasmoon's WebAssembly without its JavaScript. That is a tenth of a page's download, most of it a file system
// that no world can reach, and it names modules of Node's, of which every bundler warns.
import type { CApi } from "../runtime/wasmoon.js";

const PAGE_BYTES = 65536;

type Exports = Record<string, (...args: number[]) => number>;
interface Memory {
  buffer: ArrayBuffer;
  grow(pages: number): number;
}
interface Table {
  get(index: number): (...args: number[]) => void;
  grow(count: number, value: unknown): number;
}
declare const WebAssembly: {
  compile(bytes: ArrayBuffer): Promise<object>;
  instantiate(module: object, imports: object): Promise<{ exports: Exports }>;
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Exports };
};

/** A table holds only WebAssembly's own functions. This is `(import "e" "f" (func (param i32) (result i32))) (export "f")`. */
// prettier-ignore
const ADAPTER = new Uint8Array([
  0, 97, 115, 109, 1, 0, 0, 0,
  1, 6, 1, 96, 1, 127, 1, 127,
  2, 7, 1, 1, 101, 1, 102, 0, 0,
  7, 5, 1, 1, 102, 0, 0,
]);

/** C's `longjmp`, by which Lua raises an error. */
const JUMP = Symbol("longjmp");

const orRefusing = (imports: object): object =>
  new Proxy(imports, {
    get: (known, name: string) =>
      Reflect.get(known, name) ??
      (() => {
        throw new Error(`Lua called ${name}, which a page does not have`);
      }),
  });

/** Past `mostBytes`, Lua sees an ordinary "not enough memory". */
export async function startLua(wasm: ArrayBuffer, mostBytes: number): Promise<CApi> {
  const env = {
    emscripten_date_now: Date.now,
    _emscripten_get_now_is_monotonic: () => 1,
    _emscripten_throw_longjmp() {
      throw JUMP;
    },
    invoke_vii(index: number, a: number, b: number) {
      const stack = exports["stackSave"]!();
      try {
        table.get(index)(a, b);
      } catch (thrown) {
        exports["stackRestore"]!(stack);
        if (thrown !== JUMP) throw thrown;
        exports["setThrew"]!(1, 0);
      }
    },
    emscripten_resize_heap(signedBytes: number) {
      const [wantedBytes, { byteLength }] = [signedBytes >>> 0, memory.buffer];
      if (wantedBytes > mostBytes) return false;
      // Growing is slow, so it goes a fifth further than it must.
      const bytes = Math.min(Math.max(wantedBytes, 1.2 * byteLength), mostBytes);
      try {
        memory.grow(Math.ceil((bytes - byteLength) / PAGE_BYTES));
      } catch {
        return false;
      }
      Object.assign(c, views());
      return true;
    },
  };
  const system = {
    environ_sizes_get(countPointer: number, sizePointer: number) {
      const { HEAPU32 } = views();
      HEAPU32[countPointer / 4] = HEAPU32[sizePointer / 4] = 0;
      return 0;
    },
    environ_get: () => 0,
  };
  const imports = { env: orRefusing(env), wasi_snapshot_preview1: orRefusing(system) };
  const { exports } = await WebAssembly.instantiate(await WebAssembly.compile(wasm), imports);
  const { memory, __indirect_function_table: table } = exports as unknown as {
    memory: Memory;
    __indirect_function_table: Table;
  };
  const views = () => ({ HEAPU8: new Uint8Array(memory.buffer), HEAPU32: new Uint32Array(memory.buffer) });
  const adapter = new WebAssembly.Module(ADAPTER);
  const c = {
    ...Object.fromEntries(Object.entries(exports).map(([name, value]) => [`_${name}`, value])),
    ...views(),
    addFunction: (f: () => number) => table.grow(1, new WebAssembly.Instance(adapter, { e: { f } }).exports["f"]),
  };
  exports["emscripten_stack_init"]!();
  exports["__wasm_call_ctors"]!();
  return c as unknown as CApi;
}
