// The safetensors format: the header's length in 8 bytes, a JSON header, then each tensor's bytes, little-endian.
import { z } from "zod";
import { parsedJson } from "../../json.js";

const DTYPES = { F64: Float64Array, F32: Float32Array, I32: Int32Array, U8: Uint8Array };

export type Numbers = Float64Array | Float32Array | Int32Array | Uint8Array;

export interface Stored<Data = Numbers> {
  shape: number[];
  data: Data;
}

export interface Safetensors {
  tensors: Record<string, Stored>;
  metadata: Record<string, string>;
}

const Entry = z.object({
  dtype: z.enum(["F64", "F32", "I32", "U8"]),
  shape: z.array(z.int().min(0)),
  data_offsets: z.tuple([z.int().min(0), z.int()]),
});
const Header = z.object({ __metadata__: z.record(z.string(), z.string()).default({}) }).catchall(Entry);

export const bytesOf = (data: Numbers): Uint8Array => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

export function encodeSafetensors({ tensors, metadata }: Safetensors): Buffer {
  // The widest first, so that every tensor is aligned for readers that map the file.
  const ordered = Object.entries(tensors).sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT);
  let end = 0;
  const entries = ordered.map(([name, { shape, data }]) => {
    const [dtype] = Object.entries(DTYPES).find(([, type]) => data instanceof type)!;
    return [name, { dtype, shape, data_offsets: [end, (end += data.byteLength)] }] as const;
  });
  const json = Buffer.from(JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }));
  const header = Buffer.alloc(8 + 8 * Math.ceil(json.length / 8), " ");
  json.copy(header, header.writeBigUInt64LE(BigInt(header.length - 8)));
  return Buffer.concat([header, ...ordered.map(([, { data }]) => bytesOf(data))]);
}

/** Gives nothing for bytes that are cut short or are not safetensors. */
export function decodeSafetensors(bytes: Buffer): Safetensors | undefined {
  const start = bytes.length < 8 ? Infinity : 8 + Number(bytes.readBigUInt64LE());
  const header =
    start <= bytes.length ? Header.safeParse(parsedJson(bytes.toString("utf8", 8, start))).data : undefined;
  if (!header) return undefined;
  const { __metadata__: metadata, ...entries } = header;
  const tensors: [string, Stored][] = [];
  for (const [name, { dtype, shape, data_offsets }] of Object.entries(entries)) {
    const [[from, to], type] = [data_offsets, DTYPES[dtype]];
    if (start + to > bytes.length || to - from !== shape.reduce((a, b) => a * b, type.BYTES_PER_ELEMENT))
      return undefined;
    tensors.push([name, { shape, data: new type(new Uint8Array(bytes.subarray(start + from, start + to)).buffer) }]);
  }
  return { tensors: Object.fromEntries(tensors), metadata };
}
