// Stand-ins for tests: a model server, a decider and time. They need no test runner, and none opens a socket.
import { createHash } from "node:crypto";
import type { Timer } from "../clock.js";
import { ollama } from "../host/network.js";
import type { HostOptions } from "../host/options.js";
import type { Decider } from "../scripts/agent-types.js";

export interface Schema {
  type?: string;
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  minimum?: number;
  maximum?: number;
  minItems?: number;
  maxItems?: number;
}

/** A request to the stand-in, in the words of Ollama's protocol. */
export interface Call {
  path: string;
  model: string;
  messages: { content: string }[];
  format: Schema;
  options: { temperature: number };
  input: string[];
  signal: AbortSignal | null | undefined;
}

export const MODELS = { hero: { name: "hero" }, small: { name: "small" }, embedding: { name: "vectors" } };

/** Numbers from 0 up to 1, the same for the same seed. */
export function seeded(seed: number): () => number {
  let draws = 0;
  return () => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32LE() / 2 ** 32;
}

/** Some value that the schema allows. */
export function instanceOf(schema: Schema, random: () => number): unknown {
  const pick = <T>(list: T[]): T => list[Math.floor(random() * list.length)]!;
  if (schema.enum) return pick(schema.enum);
  if (schema.anyOf) return instanceOf(pick(schema.anyOf), random);
  if (schema.items)
    return Array.from(
      { length: Math.max(schema.minItems ?? 0, 1 + Math.floor(random() * (schema.maxItems ?? 1))) },
      () => instanceOf(schema.items!, random),
    );
  if (schema.properties)
    return Object.fromEntries(Object.entries(schema.properties).map(([key, each]) => [key, instanceOf(each, random)]));
  const { minimum = 1, maximum = minimum } = schema;
  if (schema.type === "integer") return minimum + Math.floor(random() * (maximum - minimum + 1));
  return schema.type === "boolean" ? random() < 0.5 : `Word ${Math.floor(random() * 1e9)}.`;
}

/** An answer as Ollama streams it. Anything but text is sent as JSON. */
export function chatReply(answer: unknown, reason = "stop"): Response {
  const content = typeof answer === "string" ? answer : JSON.stringify(answer);
  const pieces = [content.slice(0, content.length / 2), content.slice(content.length / 2)];
  const lines = [
    ...pieces.map((piece) => ({ message: { content: piece }, done: false })),
    { done: true, done_reason: reason, prompt_eval_count: 100, eval_count: 10 },
  ];
  return new Response(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
}

/** Texts that share words get near vectors. */
export function embedReply(texts: string[], size = 64): Response {
  const vectorOf = (each: string): number[] => {
    const vector = Array.from({ length: size }, () => 0);
    for (const word of each.toLowerCase().match(/\w+/g) ?? [])
      vector[createHash("md5").update(word).digest()[0]! % size]!++;
    return vector;
  };
  return Response.json({ embeddings: texts.map(vectorOf) });
}

type Behaviour = (call: Call) => Response | undefined | Promise<Response | undefined>;

/**
 * Gives any answer that the schema allows, unless `behave` returns a response of its own. It speaks the wire protocol,
 * so the real client is under test.
 * @example const host = await createHost(fakeOllama().options);
 */
export function fakeOllama(behave: Behaviour = () => undefined) {
  const [calls, random] = [[] as Call[], seeded(1)];
  const fetch = async (url: string | URL | Request, init?: RequestInit): Promise<Response> => {
    const path = new URL(url as string).pathname;
    if (path === "/api/tags")
      return Response.json({
        models: ["hero", "small", "vectors", "other"].map((name) => ({
          name: `${name}:latest`,
          digest: "abcdef0123456789",
        })),
      });
    if (path === "/api/show") return Response.json({ capabilities: ["completion"] });
    if (path === "/api/version") return Response.json({ version: "0.33.0" });
    const call: Call = { ...JSON.parse(init!.body as string), path, signal: init?.signal };
    calls.push(call);
    return (
      (await behave(call)) ??
      (path === "/api/embed" ? embedReply(call.input) : chatReply(instanceOf(call.format ?? {}, random)))
    );
  };
  const options = { servers: [ollama("127.0.0.1:1", { fetch })], models: MODELS } satisfies HostOptions;
  return { options, fetch, calls, chats: () => calls.filter(({ path }) => path === "/api/chat") };
}

/** Time that passes only when the run sleeps. `wait` is for the server's side. */
export function fakeTimer(): Timer & { wait(this: void, ms: number): Promise<void> } {
  let now = 0;
  const timers = new Set<{ at: number; act: () => void }>();
  const settle = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));
  const after: Timer["after"] = (ms, act) => {
    const timer = { at: now + ms, act };
    timers.add(timer);
    return () => void timers.delete(timer);
  };
  return {
    nowMs: () => now,
    after,
    wait: (ms) => new Promise((resolve) => after(ms, resolve)),
    async sleep(ms) {
      await settle();
      now += ms;
      for (const timer of [...timers].sort((a, b) => a.at - b.at))
        if (timer.at <= now && timers.delete(timer)) timer.act();
      await settle();
    },
  };
}

/**
 * Picks these tools in turn, and then any that is open, by chance.
 * @example host.agent({ tools, decider: fakeDecider(["search", "reply"]) });
 */
export function fakeDecider<Name extends string>(choices: NoInfer<Name>[] = [], seed = 1): Decider<Name> {
  const [left, random] = [[...choices], seeded(seed)];
  return (_, { options }) => ({
    choice: left.shift() ?? (instanceOf({ enum: Object.keys(options).sort() }, random) as Name),
  });
}
