import { describe, expect, test } from "vitest";
import type { Step } from "../src/index.js";
import { testHost, worldWith } from "./support/scratch.js";

const YARD = `
it:verb({ name = "nap", ticks = "ticks", interruptible = true, args = { ticks = { type = "integer", min = 1, max = 100 } } })
it:verb({ name = "step", run = function(me, w) w:move(me, 1, 0) end })
it:verb({ name = "rule", when = function(me) return me.profile == "king" end })
it:verb({ name = "point", args = { at = { type = "place" } } })
it:verb({ name = "knight", args = { who = { type = "body", where = function(other) return other.coins > 5 end } } })
it:verb({ name = "pay", args = { who = { type = "body", within = 1 }, coins = { type = "integer", min = 1 } },
  check = function(me, _, step) if me.coins < step.coins then return "too poor" end end,
  run = function(me, _, step) me.coins, step.who.coins = me.coins - step.coins, step.who.coins + step.coins end,
  memory = { text = "{me} paid {who} {coins}", weight = 4 } })
it:law({ { allow = "pay", who = "king" }, { never = "pay", over = { coins = 3 } }, { never = "pay", target = "outlaw" } })
it:kind({ name = "soul", sight = 3, state = { coins = 5 } })
it:setup(function(w)
  for name, x in pairs({ Ann = 0, Bea = 1, Cal = 2, Far = 9 }) do w:spawn("soul", { name = name, x = x, y = 0 }) end
  w:spawn("soul", { name = "Rob", profile = "outlaw", x = 0, y = 1 })
end)`;

const yard = async () => (await testHost()).found(worldWith(YARD));
const pay = (who: string, coins: unknown): Step => ({ verb: "pay", who, coins });

test("each check refuses what is its own, and the first that fails is the verdict", async () => {
  const run = await yard();
  const cases: [unknown, string, RegExp][] = [
    ["step", "shape", /a list of one or more steps/],
    [[], "shape", /a list of one or more steps/],
    [[{ who: "Bea" }], "shape", /step 1: a step is a table with a verb/],
    [[pay("Bea", 1.5)], "shape", /coins must be a whole number, and got 1.5/],
    [[pay("Bea", Number.NaN)], "shape", /got nan/],
    [[{ verb: "pay", who: "Bea", coin: 1 }], "shape", /no argument "coin". Did you mean "coins"/],
    [Array.from({ length: 7 }, () => ({ verb: "step" })), "shape", /at most 6 steps/],
    [
      [
        { verb: "nap", ticks: 100 },
        { verb: "nap", ticks: 61 },
      ],
      "shape",
      /spans 161 ticks, past the horizon of 160/,
    ],
    [[{ verb: "fly" }, pay("Bea", 0)], "shape", /step 2: coins must be at least 1/],
    [[pay("Far", 9), { verb: "stpe" }], "vocabulary", /step 2: Ann has no verb "stpe". Did you mean "step"/],
    [[{ verb: "rule" }], "vocabulary", /no verb "rule"/],
    [[pay("Far", 9)], "grounding", /"Far" is no one that Ann could see/],
    [[pay("Nobody", 9)], "grounding", /"Nobody" is no one that Ann could see/],
    [[{ verb: "point", at: { x: 9, y: 9 } }], "grounding", /9,9 is no place/],
    [[{ verb: "knight", who: "Bea" }], "grounding", /Bea cannot be named as who/],
    [[pay("Cal", 9)], "law", /clause 2: anyone may never pay with coins over 3/],
    [[pay("Rob", 1)], "law", /clause 3/],
    [[pay("Cal", 1)], "reach", /Cal is 2.0 cells off, and pay reaches 1/],
  ];
  const before = await run.digest();
  for (const [steps, check, why] of cases) {
    expect(await run.propose("Ann", steps as Step[])).toMatchObject({
      ok: false,
      check,
      why: expect.stringMatching(why),
    });
  }
  expect([await run.digest(), await run.memories()]).toEqual([before, []]);
  expect((await run.ledger()).map(({ check }) => check)).toEqual(cases.map(([, check]) => check));
});

test("the first clause that binds decides", async () => {
  const run = await yard();
  await run.setProfile("ann", "king");
  expect(await run.propose("Ann", [pay("Rob", 5)])).toMatchObject({ ok: true });
  expect(await run.propose("Ann", [pay("Rob", 6)])).toMatchObject({ check: "reach", why: "step 1: too poor" });
  await expect(run.setProfile("Ann", "kimg")).rejects.toThrow('Did you mean "king"?');
});

describe("a mailbox", () => {
  test("holds steps that depend on earlier ones, which witnesses in sight write down", async () => {
    const run = await yard();
    await run.propose("Ann", [{ verb: "step" }, pay("Cal", 2)]);
    await run.advance(2);
    expect((await run.body("Cal")).coins).toBe(7);
    const rows = (await run.memories()).filter(({ event }) => event === "pay");
    expect(rows.toSorted((a, b) => a.body - b.body).map(({ body, kind }) => [body, kind])).toEqual([
      [1, "did"],
      [2, "saw"],
      [3, "saw"],
      [5, "saw"],
    ]);
    expect(rows[0]).toMatchObject({ tick: 1, text: "Ann paid Cal 2", weight: 4, about: [3], data: { coins: 2 } });
  });

  test("is emptied by a step that is refused when it comes due", async () => {
    const run = await yard();
    await run.propose("Ann", [{ verb: "nap", ticks: 1 }, pay("Cal", 2), { verb: "step" }]);
    await run.advance(5);
    expect([(await run.body("Ann")).x, (await run.summary()).steps.refusedWhenDue]).toEqual([0, { reach: 1 }]);
  });

  test("takes a new plan in place of the old, cutting short a step that allows it", async () => {
    const run = await yard();
    await run.propose("Ann", [{ verb: "nap", ticks: 100 }, pay("Bea", 1)]);
    await run.advance(10);
    await run.propose("Ann", [{ verb: "step" }]);
    await run.advance(1);
    expect((await run.body("Ann")).x).toBe(1);
    await run.advance(200);
    expect([(await run.body("Ann")).coins, (await run.summary()).steps.plannedTicks]).toEqual([
      5,
      { nap: 10, step: 1 },
    ]);
  });
});
