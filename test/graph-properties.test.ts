// Graph queries and routes, against brute force, as links are made and cut and bodies move and die.
import fc from "fast-check";
import { expect, test } from "vitest";
import { found } from "./support/worlds.js";

const NAMED = ["hall", "yard", "loft"];
const BODIES = 7;
const SIGHT = 2;

const body = fc.integer({ min: 1, max: BODIES });
const node = fc.oneof(body, body, fc.constantFrom(...NAMED));
const change = fc.oneof(
  { weight: 12, arbitrary: fc.tuple(fc.constant("link"), node, node, fc.integer({ min: 1, max: 9 })) },
  { weight: 3, arbitrary: fc.tuple(fc.constant("cut"), node, node) },
  { weight: 2, arbitrary: fc.tuple(fc.constant("place"), body, node) },
  { weight: 1, arbitrary: fc.tuple(fc.constant("kill"), body) },
);
type Node = number | string;
type Change = typeof change extends fc.Arbitrary<infer T> ? T : never;

/** The same graph as a table of every pair, and the Lua for those of the changes that apply to it. */
function modelOf(changes: Change[], isDirected: boolean) {
  const at = new Map<number, Node>(Array.from({ length: BODIES }, (_, i) => [i + 1, i + 1]));
  const nodes = (): Node[] => [...new Set<Node>([...NAMED, ...at.keys(), ...at.values()])];
  let links: [from: Node, to: Node, weight: number][] = [];
  const lua: string[] = [];
  for (const [what, a, b, weight] of changes) {
    const isBetweenNodes = what === "link" || what === "cut";
    if (isBetweenNodes ? a === b || !nodes().includes(a) : !at.has(a)) continue;
    if (b !== undefined && !nodes().includes(b)) continue;
    if (isBetweenNodes)
      links = links.filter(([from, to]) => !(from === a && to === b) && (isDirected || !(from === b && to === a)));
    if (what === "link") links.push([a, b, weight]);
    if (what === "link" && !isDirected) links.push([b, a, weight]);
    if (what === "place") at.set(a, b);
    if (what === "kill") at.delete(a);
    links = links.filter(([from, to]) => nodes().includes(from) && nodes().includes(to));
    const rest = [b, weight].flatMap((each) => (each === undefined ? [] : JSON.stringify(each)));
    lua.push(`w:${what}(${[isBetweenNodes ? JSON.stringify(a) : `w:body(${a})`, ...rest].join(", ")})`);
  }
  const least = (from: Node, to: Node, costOf: (weight: number) => number): number => {
    const costs = new Map([[from, 0]]);
    for (const _ of nodes())
      for (const [a, b, weight] of links)
        costs.set(b, Math.min(costs.get(b) ?? Infinity, (costs.get(a) ?? Infinity) + costOf(weight)));
    return costs.get(to) ?? Infinity;
  };
  return { at, links, lua, least };
}

const ANSWERS = `
local function ids(bodies)
  local list = {}
  for i, body in ipairs(bodies) do list[i] = body.id end
  return table.concat(list, " ")
end
local function answers(w)
  local all = {}
  for _, me in ipairs(w:bodies()) do
    all[#all + 1] = { degree = w:degree(me), near = { ids(w:near(me, 0)), ids(w:near(me, 1)), ids(w:near(me, 3)) } }
    for _, other in ipairs(w:bodies()) do
      local way, cost = w:route(me, other)
      local walked, from = 0, me.node
      for _, at in ipairs(way or {}) do walked, from = walked + w:weight(from, at), at.node end
      assert(not way or from == other.node and walked == cost, "the route is not a way of that cost")
      all[#all + 1] = { hops = math.min(99, w:distance(me, other)), cost = cost or -1, sees = w:sees(me, other) }
    end
    w:event("wave", { by = me })
  end
  return all
end`;

test.each([false, true])("a graph answers as brute force does, with directed = %s", async (isDirected) => {
  const holds = async (changes: Change[]): Promise<void> => {
    const { at, links, lua, least } = modelOf(changes, isDirected);
    const run = await found(
      `{ type = "graph", nodes = { "${NAMED.join('", "')}" }, directed = ${isDirected} }`,
      `${ANSWERS} it:kind({ name = "person", count = ${BODIES}, sight = ${SIGHT} })
       it:input({ name = "change", run = function(w) ${lua.join("\n")} w.state.answers = answers(w) end })`,
    );
    await run.send("change");
    const living = [...at.keys()];
    const hops = (a: number, b: number): number => least(at.get(a)!, at.get(b)!, () => 1);
    const expected = living.flatMap((me) => [
      {
        degree: links.filter(([from]) => from === at.get(me)).length,
        near: [0, 1, 3].map((radius) => living.filter((other) => other !== me && hops(me, other) <= radius).join(" ")),
      },
      ...living.map((other) => {
        const cost = least(at.get(me)!, at.get(other)!, (weight) => weight);
        return {
          hops: Math.min(99, hops(me, other)),
          cost: cost < Infinity ? cost : -1,
          sees: hops(me, other) <= SIGHT,
        };
      }),
    ]);
    expect((await run.state()).answers).toEqual(expected);
    for (const me of living) {
      const waves = (await run.memories(me)).filter(({ event }) => event === "wave");
      expect(waves).toHaveLength(living.filter((other) => hops(me, other) <= SIGHT).length);
    }
    await run.close();
  };
  await fc.assert(fc.asyncProperty(fc.array(change, { minLength: 8, maxLength: 30, size: "max" }), holds), {
    seed: 18,
    numRuns: 25,
  });
});
