// The fields that kinds track: their rows in either store, through a resume, a fork, an export and a removal.
import { describe, expect, test } from "vitest";
import type { Host } from "../src/index.js";
import { on, RUNTIME_NAMES } from "./support/runtimes.js";
import { testHost, worldWith } from "./support/scratch.js";
import { dbAt, hostAt, STORES } from "./support/stores.js";

const pond = (track = '{ "age", "mood", "friend", "x" }'): string =>
  worldWith(
    `it:kind({
      name = "frog", state = { age = 0, mood = "=calm", friend = false }, track = ${track},
      tick = function(me, w)
        me.age = me.age + w.params.pace
        if w.tick == 4 and me.id == 2 then w:kill(me) end
        if w.tick == 2 then me.friend = me.id == 1 and w:body(2) or true end
      end,
    })
    it:kind({ name = "stone", count = 0 })
    it:setup(function(w) w:spawn("frog", { name = "Ada", x = 3, y = 0 }) w:spawn("frog", { x = 4, y = 0 }) end)`,
    "measure_every = 2, params = { pace = 0.5 }",
  );

async function ran(host: Host, ticks: number, world = pond()): Promise<string> {
  const run = await host.found(world);
  await run.advance(ticks);
  await run.close();
  return run.id;
}

const ages = async (host: Host, run: string): Promise<string[]> =>
  (await host.tracks(run, { field: "age" })).map(({ tick, body, value }) => `${tick}:${body}=${value}`);

describe.for(STORES)("in $name", (store) => {
  store.test("each living body is logged with every sample, and where the run stops", async () => {
    const host = await hostAt(await store.fresh());
    const run = await ran(host, 7);
    expect(await ages(host, run)).toEqual(["2:1=1", "2:2=1", "4:1=2", "4:2=2", "6:1=3", "7:1=3.5"]);
    const friends = await host.tracks(run, { field: "friend", ticks: [2, 4] });
    expect(friends.map(({ value }) => value)).toEqual([false, false, 2, true]);
    let csv = "";
    for await (const piece of host.export(run, { table: "tracks" })) csv += piece;
    expect(csv.replaceAll(`${run},`, "").split("\n").slice(0, 6)).toEqual([
      "run,tick,body,name,kind,field,value,text",
      "2,1,Ada,frog,age,1,",
      "2,1,Ada,frog,friend,0,false",
      "2,1,Ada,frog,mood,,'=calm",
      "2,1,Ada,frog,x,3,",
      "2,2,,frog,age,1,",
    ]);
  });

  store.test("a resume and a fork have the straight run's rows, and a removal leaves none", async () => {
    const address = await store.fresh();
    const host = await hostAt(address);
    const straight = await ran(host, 8);
    const stopped = await ran(host, 3);
    for (const ticks of [1, 4]) {
      const resumed = await host.resume(stopped);
      await resumed.advance(ticks);
      await resumed.close();
    }
    expect(await host.tracks(stopped)).toEqual(await host.tracks(straight));

    const fork = await host.fork(straight, { at: 4, params: { pace: 1 } });
    await fork.advance(2);
    await fork.close();
    await host.removeRuns(straight, stopped);
    expect(await ages(host, fork.id)).toEqual(["2:1=1", "2:2=1", "4:1=2", "4:2=2", "6:1=4"]);
    expect(await dbAt(address).exec("select distinct run from tracks")).toEqual([{ run: fork.id }]);
  });
});

for (const runtime of RUNTIME_NAMES.filter((name) => name !== "wasmoon")) {
  on(runtime)(`${runtime} tracks the same rows`, async () => {
    const world = pond();
    const rowsOf = async (host: Host) => host.tracks(await ran(host, 7, world));
    expect(await rowsOf(await testHost({ runtime }))).toEqual(await rowsOf(await testHost()));
  });
}

test("tracking changes neither a digest nor the world's hash", async () => {
  const host = await testHost();
  const marks = async (track: string) => {
    const run = await host.found(pond(track));
    await run.advance(6);
    return [await run.digest(), (await run.inspect()).hash];
  };
  expect(await marks('"age"')).toEqual(await marks("nil"));
});

test("what cannot be tracked is refused at its line", async () => {
  const host = await testHost();
  await expect(host.found(pond('"aeg"'))).rejects.toThrow(/:4: kind "frog": track: .* Did you mean "age"/);
  await expect(host.found(pond('{ "age", "age" }'))).rejects.toThrow('names "age" twice');
  const bag = worldWith('it:kind({ name = "a", count = 1, state = { bag = {} }, track = "bag" })', "measure_every = 2");
  await expect((await host.found(bag)).advance(2)).rejects.toThrow(/:3: .*a 1\.bag is a table/);
  await ran(host, 1, bag);
  expect(await host.storedRun("last")).toMatchObject({
    status: "failed",
    tick: 1,
    error: expect.stringContaining("bag is a table"),
  });
});

test("an object is logged by its name", async () => {
  const host = await testHost();
  const world = worldWith(`it:object({ name = "log", at = { 0, 0 } })
    it:kind({ name = "frog", state = { seat = false }, track = "seat" })
    it:setup(function(w) w:spawn("frog", { seat = w:object("log") }) end)`);
  expect(await host.tracks(await ran(host, 1, world))).toMatchObject([{ field: "seat", value: "log" }]);
});
