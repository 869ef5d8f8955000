// Messages on a pipe. Each is the length of its text, the length of its bytes, a JSON text, and the bytes.
import { endianness } from "node:os";
import { MoonvaleError } from "../../errors.js";
import { frameSplitter } from "../../runtime/frames.js";

const HEAD_BYTES = 8;
const MOST_TEXT_BYTES = 2 ** 24;

export function frameOf(message: object, arrays: ArrayBufferView[] = []): Buffer {
  const text = Buffer.from(JSON.stringify(message));
  const pieces = arrays.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength));
  const frame = Buffer.concat([Buffer.alloc(HEAD_BYTES), text, ...pieces]);
  frame.writeUInt32LE(text.length, 0);
  frame.writeUInt32LE(frame.length - HEAD_BYTES - text.length, 4);
  return frame;
}

function textEndOf(head: Buffer): number {
  const textEnd = HEAD_BYTES + head.readUInt32LE(0);
  if (textEnd <= MOST_TEXT_BYTES) return textEnd;
  throw new MoonvaleError("serve-env takes binary messages from the Python package, and this is not one");
}

export async function* framesIn(input: AsyncIterable<Buffer>): AsyncGenerator<{ text: string; bytes: Buffer }> {
  if (endianness() !== "LE") throw new MoonvaleError("environments are served only on little-endian machines");
  const split = frameSplitter(HEAD_BYTES, (head) => textEndOf(head) + head.readUInt32LE(4));
  for await (const chunk of input) {
    for (const whole of split(chunk))
      yield { text: whole.toString("utf8", HEAD_BYTES, textEndOf(whole)), bytes: whole.subarray(textEndOf(whole)) };
  }
}
