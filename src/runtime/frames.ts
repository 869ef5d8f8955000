// Messages over a pipe. A frame is its length in 4 bytes, high first, then one letter and the bytes.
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

export function onFrames(stream: Readable, hear: (kind: string, bytes: Buffer) => void): void {
  let chunks: Buffer[] = [];
  let size = 0;
  let needed = LENGTH_BYTES;
  stream.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    while (size >= needed) {
      const held = chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
      const end = LENGTH_BYTES + held.readUInt32BE();
      const rest = size < end ? held : held.subarray(end);
      [chunks, size, needed] = [rest.length > 0 ? [rest] : [], rest.length, size < end ? end : LENGTH_BYTES];
      if (rest !== held) hear(String.fromCharCode(held[LENGTH_BYTES]!), held.subarray(LENGTH_BYTES + 1, end));
    }
  });
}
