import fc from "fast-check";
import { expect, test } from "vitest";
import { frameOf, framesIn } from "../dist/learn/env/frames.js";

test("frames come whole from a pipe, however it cuts them", async () => {
  const frames = fc.array(fc.record({ text: fc.string({ unit: "grapheme" }), bytes: fc.uint8Array() }));
  await fc.assert(
    fc.asyncProperty(frames, fc.integer({ min: 1, max: 80 }), async (sent, size) => {
      const all = Buffer.concat(sent.map(({ text, bytes }) => frameOf([text], [bytes])));
      async function* pipe(): AsyncGenerator<Buffer> {
        for (let at = 0; at < all.length; at += size) yield all.subarray(at, at + size);
      }
      const got = [];
      for await (const { text, bytes } of framesIn(pipe()))
        got.push({ text: JSON.parse(text)[0], bytes: new Uint8Array(bytes) });
      expect(got).toEqual(sent);
    }),
    { seed: 1 },
  );
});
