// A save between Node and a Lua with no host. test/browser.test.ts takes one through a page as well.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { fakeOllama } from "../src/testing/index.js";
import { plainSave } from "./support/plain-lua.js";
import { CHILD_RUNTIMES, on } from "./support/runtimes.js";
import { scratch, testHost } from "./support/scratch.js";
import { GRID, worldOf } from "./support/worlds.js";

const TAVERN = "examples/tavern";

const hens = (kind: string, head: string, more = ""): string =>
  scratch({
    "world.lua": worldOf(
      `${head}, params = { hens = 1 }`,
      `it:kind({ name = "${kind}", sight = 9, count = function(params) return params.hens end, state = { nest = { ${more} } },
         tick = function(me, w) w:wander(me) w:event("cluck", { data = { at = me.x / 2 } }) end })
       ${more && `it:migration({ to = 2, run = function(save) save:rename("kind", "hen", "${kind}") end })`}`,
    ),
  });

for (const runtime of CHILD_RUNTIMES) {
  on(runtime)(`a save goes from Node into a patched world on bare ${runtime}, and back`, async () => {
    const host = await testHost();
    const run = await host.found(hens("hen", GRID), { seed: 3, params: { hens: 2 } });
    await run.advance(3);
    const world = hens("duck", `${GRID.replace("8", "9")}, version = 2`, "eggs = 2");
    const save = await run.save();
    const [inNode, inLua] = [await host.load(save, { world }), await plainSave(runtime, "mind", world, save, 3)];
    expect(inLua).toMatchObject({
      loaded: await inNode.digest(),
      patch: { from: 1, adjusted: inNode.patch!.adjusted },
    });

    const back = await host.load(inLua.save, { world });
    await Promise.all([inNode.advance(5), back.advance(2)]);
    expect([back.seed, back.patch, await back.digest()]).toEqual([3, undefined, await inNode.digest()]);
    expect(await back.memories()).toEqual(await inNode.memories());
  });
}

for (const module of ["world", "mind"] as const) {
  on("luajit")(`a game that began with require("${module}") goes on in Node`, async () => {
    const { save, digest } = await plainSave("luajit", module, TAVERN, undefined, 10);
    expect(await (await (await testHost()).load(save, { world: TAVERN })).digest()).toBe(digest);
  });

  on("luajit")(`require("${module}") hands on the rows, the ledger and a request in flight`, async () => {
    const silent = fakeOllama(({ path }) => (path === "/api/chat" ? new Promise<never>(() => {}) : undefined));
    const run = await (await testHost(silent.options)).found(TAVERN, { live: true, hz: 0 });
    await run.propose(await run.addPlayer(), [{ verb: "say", to: "Marta", text: "Is there a bed?" }]);
    await run.advance(3);
    expect(run.inFlight).toBe(1);
    const inLua = await plainSave("luajit", module, TAVERN, await run.save(), 0);
    expect(inLua.requests).toBe(module === "mind" ? 1 : 0);

    const host = await testHost(fakeOllama().options);
    const back = await host.load(inLua.save, { world: TAVERN, live: true });
    expect([back.inFlight, await back.memories(), await back.ledger()]).toEqual([
      1,
      await run.memories(),
      await run.ledger(),
    ]);
    await back.advance(40, { hz: 200 });
    expect((await back.ledger()).some(({ name, kind, ok }) => name === "Marta" && kind === "line" && ok)).toBe(true);
  });

  on("luajit")(`a save from 0.2.0 goes through require("${module}") and back`, async () => {
    const [folder, host] = ["test/released/0.2.0", await testHost()];
    const [save, world] = [readFileSync(join(folder, "live.save")), join(folder, "worlds/commons.lua")];
    const direct = await host.load(save, { world });
    const back = await host.load((await plainSave("luajit", module, world, save, 0)).save, { world });
    expect([await back.digest(), await back.memories(), await back.ledger()]).toEqual([
      await direct.digest(),
      await direct.memories(),
      await direct.ledger(),
    ]);
  });
}

on("luajit")("a save with one byte changed is refused", async () => {
  const save = await (await (await testHost()).found(TAVERN)).save();
  save[Buffer.from(save).indexOf("Marta")] = "B".charCodeAt(0);
  await expect(plainSave("luajit", "world", TAVERN, save, 0)).rejects.toThrow("not a whole Moonvale save");
});
