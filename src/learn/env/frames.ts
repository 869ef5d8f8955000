// Messages on a pipe. Each is the length of its text, the length of its bytes, a JSON text, and the bytes.
import { endianness } from "node:os";
import { MoonvaleError } from "../../errors.js";

const HEAD_BYTES = 8;
const MOST_TEXT_BYTES = 2 ** 24;

export interface Frame {
  text: string;
  bytes: Buffer;
}

export function frameOf(message: object, arrays: ArrayBufferView[] = []): Buffer {
  const text = Buffer.from(JSON.stringify(message));
  const pieces = arrays.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength));
  const frame = Buffer.concat([Buffer.alloc(HEAD_BYTES), text, ...pieces]);
  frame.writeUInt32LE(text.length, 0);
  frame.writeUInt32LE(frame.length - HEAD_BYTES - text.length, 4);
  return frame;
}

export async function* framesIn(input: AsyncIterable<Buffer>): AsyncGenerator<Frame> {
  if (endianness() !== "LE") throw new MoonvaleError("environments are served only on little-endian machines");
  let chunks: Buffer[] = [];
  let [held, wanted] = [0, HEAD_BYTES];
  for await (const chunk of input) {
    chunks.push(chunk);
    for (held += chunk.length; held >= wanted;) {
      const all = chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
      const textEnd = HEAD_BYTES + all.readUInt32LE(0);
      if (textEnd > MOST_TEXT_BYTES)
        throw new MoonvaleError("serve-env takes binary messages from the Python package, and this is not one");
      chunks = [all];
      wanted = textEnd + all.readUInt32LE(4);
      if (held < wanted) break;
      yield { text: all.toString("utf8", HEAD_BYTES, textEnd), bytes: all.subarray(textEnd, wanted) };
      chunks = held > wanted ? [all.subarray(wanted)] : [];
      [held, wanted] = [held - wanted, HEAD_BYTES];
    }
  }
}
