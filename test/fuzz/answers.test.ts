// Whatever a model or a mind answers, the run refuses or accepts it, tells of it, stores it and replays it.
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Host, type Mind, Narrator, type Run, type RunOptions } from "../../src/index.js";
import { chatReply, fakeOllama, MODELS } from "../../src/testing/index.js";
import { cases, damaged, FUZZ_TIMEOUT_MS } from "../support/fuzz.js";
import { scratch, testHost, worldWith } from "../support/scratch.js";

const TICKS = 60;
const WORLD = `
local args = {
  body = { type = "body" }, place = { type = "place" }, choice = { type = "choice", options = { "a", "b" } },
  boolean = { type = "boolean" }, integer = { type = "integer" }, number = { type = "number" }, text = { type = "text" },
}
for name, arg in pairs(args) do
  it:verb({ name = name, args = { it = arg }, memory = { text = "{me} chose {it}", weight = 10 } })
end
it:verb({ name = "chat", speech = true, args = { to = args.body, it = args.text } })
it:kind({ name = "soul", sight = 20 })
it:kind({ name = "voter", sight = 20, turns = true })
it:setup(function(w)
  for _, name in ipairs({ "A", "B" }) do w:spawn("soul", { name = name, persona = "A soul." }) end
  w:spawn("voter", { name = "V", persona = "A voter." })
end)
it:rule({ every = 3, run = function(w)
  w:event("bell", { text = "a bell rang", weight = 10 })
  w:ask({ w:body("V") }, { verbs = { "body", "place", "integer", "number", "text" }, text = "Which?" })
end })`;
const THOUGHT = { wake_ticks: 1, lockstep_ticks: 1, greet_ticks: 5, reflect_weight: 40 };

const nested = (depth: number): string[] => [
  "[".repeat(depth) + "]".repeat(depth),
  `${'{"a":'.repeat(depth / 4)}1${"}".repeat(depth / 4)}`,
];
// prettier-ignore
const ODD = [
  "1e999", "-1e999", "1e308", "-0", "1e-400", "9007199254740993", "9223372036854775808", "1e20", "0.5", "1", "null", "true",
  '"\\ud800"', '"a\\udfffb"', '"\\u0000"', '"\\uffff"', '""', '" "', '"A"', '"a"', '"%s %1 {me}"', '"__proto__"', '"constructor"',
  "{}", "[]", "[null]", '{"toString":1,"valueOf":1}', '{"toJSON":1}', '{"__proto__":{"x":1}}', '{"__proto__":null}',
  '{"constructor":1}', '{"x":1e308,"y":-1e20}', '{"x":1,"y":1}', '{"x":null}', '{"1":1}', `"${"é".repeat(3000)}"`,
  ...[160, 196, 2000, 7000].flatMap(nested),
];
const value = fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...ODD) }, fc.json({ stringUnit: "binary" }));
const verb = fc.constantFrom("body", "place", "choice", "boolean", "integer", "number", "text", "chat");
const key = fc.constantFrom("it", "it", "it", "to", "verb", "reason", "__proto__", "\\ud800", "");
const step = fc
  .tuple(verb, key, value)
  .chain(([name, arg, json]) =>
    fc.constantFrom(`{"verb":"${name}","${arg}":${json}}`, `{"${name}":{"${arg}":${json}}}`, `{"${name}":${json}}`),
  );

const within = (inner: fc.Arbitrary<string>, form: string): fc.Arbitrary<string> =>
  inner.map((json) => form.replace("@", () => json));

/** By the first key of the schema that a model is given. */
const FORMS: Record<string, fc.Arbitrary<string>> = {
  steps: within(fc.oneof(step, step, value), '{"steps":[@]}'),
  say: within(value, '{"say":@}'),
  questions: within(fc.oneof(value, fc.constant('"Why?"')), '{"questions":[@]}'),
  statements: fc.oneof(
    within(value, '{"statements":[{"text":@,"evidence":[1]}]}'),
    within(value, '{"statements":[{"text":"So.","evidence":[@]}]}'),
    within(value, '[{"text":@}]'),
  ),
  step: fc.oneof(step, within(fc.oneof(step, step, value), '{"step":@}'), within(value, '{"reason":@,"step":"text"}')),
};

/** Draws without end, each time from a new seed. */
function drawer(seed: number): <T>(arbitrary: fc.Arbitrary<T>) => T {
  let draws = 0;
  return (arbitrary) => fc.sample(fc.noBias(arbitrary), { seed: seed + 7919 * draws++, numRuns: 1 })[0]!;
}

async function told(run: Run) {
  const lines: string[] = [];
  new Narrator(run, { write: (line) => lines.push(line) });
  await run.advance(TICKS);
  const trail = { lines, digest: await run.digest(), ledger: await run.ledger(), save: await run.save() };
  await run.close();
  return trail;
}

async function expectToSurvive(host: Host, options: RunOptions, mind?: string): Promise<void> {
  const world = worldWith(WORLD);
  const record = join(scratch(), "odd.tape");
  const run = await host.found(world, { ...options, lockstep: true, record });
  for (const name of mind ? ["A", "B", "V"] : []) await run.cast(name, { mind });
  const live = await told(run);
  expect(live.ledger.length).toBeGreaterThan(TICKS / 2);
  const replayed = await told(await host.found(world, { from: record, replayInputs: true }));
  expect([replayed.digest, replayed.ledger, replayed.lines]).toEqual([live.digest, live.ledger, live.lines]);
  for (const again of [await host.resume(run.id), await host.load(live.save, { world })]) {
    expect(await again.digest()).toBe(live.digest);
    await again.close();
  }
  expect({}).not.toHaveProperty("x");
}

const seeds = fc.sample(fc.noBias(fc.nat()), cases(6));

test.each(seeds)("a model's answers, from seed %i", { timeout: FUZZ_TIMEOUT_MS }, async (seed) => {
  const draw = drawer(seed);
  const server = fakeOllama(({ format }) => {
    const form = FORMS[Object.keys(format.properties!)[0]!]!;
    const content = draw(fc.oneof(form, form, form, value, damaged(form, ['"', "\\", "\ud800", "\0", "```"])));
    if (draw(fc.boolean())) return chatReply(content.slice(0, 15_000), draw(fc.constantFrom("stop", "length")));
    const eval_count = draw(fc.constantFrom(-1, 0.5, 1e300));
    return Response.json({ message: { content: content.slice(0, 15_000) }, done: true, eval_count });
  });
  const host = await testHost({ ...server.options, models: { ...MODELS, embedding: null }, thought: THOUGHT });
  await expectToSurvive(host, { live: true });
});

test.each(seeds)(
  "the answers of a mind of the user's own, from seed %i",
  { timeout: FUZZ_TIMEOUT_MS },
  async (seed) => {
    const draw = drawer(seed);
    const loop: unknown[] = [];
    loop.push(loop);
    const unplain = fc.constantFrom<unknown>(undefined, 1n, Symbol(), () => {}, loop, new Map(), NaN, [{ verb: 1n }]);
    const parsed = fc.oneof(within(step, "[@]"), value).map((json): unknown => JSON.parse(json));
    const odd = (() => draw(fc.oneof(parsed, parsed, unplain))) as Mind;
    await expectToSurvive(await testHost({ minds: { odd }, thought: THOUGHT }), {}, "odd");
  },
);
