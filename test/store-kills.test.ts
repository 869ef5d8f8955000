// MOONVALE_KILLS=100 npx vitest run test/store-kills.test.ts   kills that many times on each store.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect } from "vitest";
import type { Db, Host, RunOptions } from "../src/index.js";
import { seeded } from "../src/testing/index.js";
import { served } from "./support/served.js";
import { PASSWORD } from "./support/postgres.js";
import { ROOT } from "./support/scratch.js";
import { dbAt, hostAt, started, steadyOllama, storedRows, type StoredRows, STORES } from "./support/stores.js";

const KILLS = Number(process.env.MOONVALE_KILLS ?? 6);
const KILLS_OF_A_RUN = KILLS < 15 ? 2 : 5;
const TAPE = join(ROOT, "exemplars", "rumour.tape");
const MODELS = ["--model", "small", "--embedding", "vectors"];

/** Each pace lets the run outlast its kills. */
const WAYS = [
  { name: "habits", ticks: 8000, hz: 2500, options: {}, flags: [] },
  { name: "a tape", ticks: 400, hz: 120, options: { from: TAPE, replayInputs: true }, flags: ["--from", TAPE] },
  {
    name: "a model",
    ticks: 500,
    hz: 150,
    options: { live: true, lockstep: true },
    flags: ["--live", "--lockstep", ...MODELS],
  },
] satisfies { name: string; ticks: number; hz: number; options: RunOptions; flags: string[] }[];

/** Every row from before the stored tick is there, none from after it, and each is as the straight run has it. */
function expectWholeStretches(kept: StoredRows, straight: StoredRows, tick: number): void {
  for (const table of ["memories", "proposals", "inputs", "measures"] as const) {
    const [rows, all] = [kept[table], straight[table]];
    expect(rows).toEqual(all.slice(0, rows.length));
    expect(Number(rows.at(-1)?.["tick"] ?? 0)).toBeLessThanOrEqual(tick);
    expect(Number(all[rows.length]?.["tick"] ?? Infinity)).toBeGreaterThanOrEqual(
      table === "measures" ? tick + 1 : tick,
    );
  }
}

/** Whatever the console has shown to have landed. */
async function expectAnswersKept(db: Db, run: string, shown: string): Promise<void> {
  const landings = await db.exec("select tick from tape where run = ? and type = 'landing'", [run]);
  for (const [, tick] of shown.matchAll(/^ *(\d+) .*\[from small\]/gm))
    expect(landings).toContainEqual({ tick: Number(tick) });
}

async function finished(host: Host, run: string, ticks: number): Promise<string> {
  const resumed = await host.resume(run, { hz: 0 });
  await resumed.advance(ticks - resumed.tick);
  const digest = await resumed.digest();
  return (await resumed.close(), digest);
}

describe.each(STORES)("on $name", (store) => {
  for (const [way, { name, ticks, hz, options, flags }] of WAYS.entries()) {
    const body = async (): Promise<void> => {
      const [address, random, server] = [await store.fresh(), seeded(way), await served(steadyOllama().fetch)];
      const models = { hero: { name: "small" }, small: { name: "small" }, embedding: { name: "vectors" } };
      const [db, host] = [dbAt(address), await hostAt(address, { servers: [server], models })];
      const straight = await host.found("village", options);
      await straight.advance(ticks);
      const expected = { digest: await straight.digest(), rows: await storedRows(db, straight.id) };
      const shared = ["--db", address, "--hz", `${hz}`, ...("live" in options ? ["--server", server] : [])];

      for (let kills = 0; kills < KILLS / WAYS.length;) {
        let stored = undefined as { run: string; tick: number } | undefined;
        for (let i = 0; i < KILLS_OF_A_RUN && (stored?.tick ?? 0) < ticks; i++, kills++) {
          const what = stored ? ["resume", stored.run] : ["run", "village", ...flags];
          const command = started([...what, "--ticks", `${ticks - (stored?.tick ?? 0)}`, ...shared]);
          // One kill in five may fall while a resume is still starting.
          if (!stored || random() > 0.2) await command.says("seed");
          await sleep(600 * random());
          command.child.kill("SIGKILL");
          const { stdout } = await command.ended;
          stored = await host.storedRun("last");
          expectWholeStretches(await storedRows(db, stored.run), expected.rows, stored.tick);
          if ("live" in options) await expectAnswersKept(db, stored.run, stdout);
        }
        const digest = await finished(host, stored!.run, ticks);
        expect({ digest, rows: await storedRows(db, stored!.run) }).toEqual(expected);
      }
    };
    store.test(`a run on ${name} that is killed at random resumes to the straight run`, body, 60_000 * KILLS);
  }

  store.test("Ctrl-C saves, and says how to resume", async () => {
    const address = await store.fresh();
    const command = started(["run", "orchard", "--ticks", "100000", "--hz", "500", "--db", address]);
    await command.says("seed");
    command.child.kill("SIGINT");
    const [{ code, stdout, stderr }, [stored]] = [await command.ended, await (await hostAt(address)).runs()];
    expect([code, stored!.status]).toEqual([130, "stopped"]);
    expect(stdout).toContain(stored!.digest);
    expect(stderr).toContain(`moonvale resume ${stored!.run} --ticks ${100_000 - stored!.tick} --db`);
    expect(stderr).not.toContain(PASSWORD);
  });
});
