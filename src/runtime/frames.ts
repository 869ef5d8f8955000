// Messages over a pipe. With a Lua, a frame is its length in 4 bytes, high first, then one letter and the bytes.
//
//   from Lua   a  the answer to a message, or at first "ready"     to Lua   m  a message, or the reply to c or r
//              c  a call on a port                                          x  there is no such module
//              r  a request for a core module                               n  start afresh (Luerl only)
//              o  out of memory (Luerl only)
import type { Readable } from "node:stream";

const LENGTH_BYTES = 4;

export function frame(kind: "m" | "x" | "n", bytes: Uint8Array = new Uint8Array()): Buffer {
  const framed = Buffer.allocUnsafe(LENGTH_BYTES + 1 + bytes.length);
  framed.write(kind, framed.writeUInt32BE(bytes.length + 1));
  framed.set(bytes, LENGTH_BYTES + 1);
  return framed;
}

/** Gives a function that takes a pipe's chunks, and yields each frame that they complete. `sizeOf` reads a frame's head. */
export function frameSplitter(headBytes: number, sizeOf: (head: Buffer) => number) {
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = headBytes;
  return function* (chunk: Buffer): Generator<Buffer> {
    chunks.push(chunk);
    held += chunk.length;
    while (held >= needed) {
      const all = chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
      chunks = [all];
      needed = sizeOf(all);
      if (held < needed) return;
      const whole = all.subarray(0, needed);
      held -= needed;
      chunks = held > 0 ? [all.subarray(needed)] : [];
      needed = headBytes;
      yield whole;
    }
  };
}

export function onFrames(stream: Readable, hear: (kind: string, bytes: Buffer) => void): void {
  const split = frameSplitter(LENGTH_BYTES, (head) => LENGTH_BYTES + head.readUInt32BE());
  stream.on("data", (chunk: Buffer) => {
    for (const whole of split(chunk)) hear(String.fromCharCode(whole[LENGTH_BYTES]!), whole.subarray(LENGTH_BYTES + 1));
  });
}
