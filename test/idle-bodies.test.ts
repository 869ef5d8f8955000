// The tick looks in no mailbox until some body has had a plan.
import { expect, test } from "vitest";
import { found, GRID } from "./support/worlds.js";

test("the first plan of a run, given in the middle of a tick, starts in that tick and skips no one", async () => {
  const run = await found(
    GRID,
    `it:verb({ name = "hop", run = function(me, w) me.hopped = w.tick end })
     it:kind({ name = "frog", count = 3, state = { ticks = 0, hopped = -1 }, tick = function(me, w)
       me.ticks = me.ticks + 1
       if me.id == 1 and w.tick == 2 then w:give_plan(w:body(2), { { verb = "hop" } }) end
     end })`,
  );
  await run.advance(4);
  expect((await run.bodies()).map(({ ticks, hopped }) => [ticks, hopped])).toEqual([
    [4, -1],
    [4, 2],
    [4, -1],
  ]);
});
