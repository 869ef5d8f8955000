// One environment, served over a pipe. docs/python.md gives the protocol.
import type { Writable } from "node:stream";
import { z } from "zod";
import { MoonvaleError, UsageError } from "../../errors.js";
import { parsedJson } from "../../json.js";
import { LuaError } from "../../runtime/lua-error.js";
import { parseArgument } from "../../parse.js";
import type { Environment } from "./environment.js";
import { frameOf, framesIn } from "./frames.js";
import { openEnvironment } from "./open.js";
import type { Batch, EnvironmentOptions, EnvironmentSpec } from "./types.js";

const PROTOCOL = 1;

// What each request carries is checked by the method that it is for.
const Request = z.discriminatedUnion("do", [
  z.object({
    do: z.literal("open"),
    protocol: z.literal(PROTOCOL, "the Python package and the host are of different versions. Install both from one"),
    options: z.custom<EnvironmentOptions>(),
  }),
  z.object({ do: z.literal("reset"), seed: z.custom<number | number[]>().optional() }),
  z.object({ do: z.literal("difficulty"), difficulty: z.number() }),
  z.object({ do: z.enum(["step", "save", "load"]) }),
]);

/** Only the rows that ended have their finals sent. Floats go first, so that a reader finds them aligned. */
function batchFrame(batch: Batch, { learners, layout, actions }: EnvironmentSpec): Buffer {
  const ended = batch.episodes.map(({ lane, learner }) => lane * learners.length + learner);
  const finals = ended.map((row) => batch.finals.subarray(row * layout.size, (row + 1) * layout.size));
  const finalMasks = ended.map((row) => batch.finalMasks.subarray(row * actions.length, (row + 1) * actions.length));
  const floats = [batch.observations, batch.rewards, batch.noveltyWeights, ...finals];
  const flags = [batch.masks, batch.active, batch.terminated, batch.truncated, ...finalMasks];
  return frameOf({ episodes: batch.episodes }, [...floats, ...flags]);
}

class Server {
  env: Environment | undefined;

  async answer(text: string, bytes: Buffer): Promise<Buffer> {
    const request = parseArgument(Request, parsedJson(text), "the request");
    if (request.do === "open") {
      await this.env?.close();
      this.env = await openEnvironment({ ...request.options, print: (line) => console.error(line) });
      return frameOf({ spec: this.env.spec });
    }
    const { env } = this;
    if (!env) throw new UsageError(`${request.do}: open an environment first`);
    switch (request.do) {
      case "step":
        return batchFrame(await env.step(new Int32Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 2)), env.spec);
      case "reset":
        return batchFrame(await env.reset({ seed: request.seed }), env.spec);
      case "load":
        return batchFrame(await env.load(bytes), env.spec);
      case "save":
        return frameOf({}, [await env.save()]);
      case "difficulty":
        env.setDifficulty(request.difficulty);
        return frameOf({});
    }
  }
}

/** Answers each request on `input` until that ends. This is how the Python package reaches a world. */
export async function serveEnvironment(input: AsyncIterable<Buffer>, output: Writable): Promise<void> {
  const server = new Server();
  try {
    for await (const { text, bytes } of framesIn(input)) {
      const answer = await server.answer(text, bytes).catch((error: unknown) => {
        if (!(error instanceof MoonvaleError)) throw error;
        return frameOf({
          error: error.message,
          isUsage: error instanceof UsageError || (error instanceof LuaError && error.isUsage),
        });
      });
      output.write(answer);
    }
  } finally {
    await server.env?.close();
  }
}
