// One resolver judges every run's options. The command line gives its refusals in terms of the flags that were typed.
import { join } from "node:path";
import { expect, test } from "vitest";
import { moonvale, project, ROOT, testHost } from "./support/scratch.js";

const TAPE = join(ROOT, "exemplars", "bandit.tape");

test("the library and the command line refuse the same thing, each in its own names", async () => {
  const refusal = "cannot go with a replay, which takes its answers and their timing from the tape";
  const host = await testHost();
  await expect(host.found("village", { from: TAPE, lockstep: true })).rejects.toThrow(`"lockstep" ${refusal}`);
  const { code, stderr } = await moonvale(["run", "village", "--from", TAPE, "--lockstep"], { cwd: project({}) });
  expect([code, stderr]).toEqual([2, `error: --lockstep ${refusal}\n`]);
});

test("a fork names the flag that would do nothing, and stores no run", async () => {
  const cwd = project({});
  await moonvale(["run", "orchard", "--ticks", "5"], { cwd });
  for (const [flag, refusal] of [
    ["--max-calls", "--max-calls does nothing without --live"],
    ["--embedding", "--embedding does nothing without --live"],
    ["--goal", "--goal is for the step machine"],
  ] as const) {
    expect((await moonvale(["fork", "last", flag, "3"], { cwd })).stderr).toContain(refusal);
  }
  expect(JSON.parse((await moonvale(["runs", "--json"], { cwd })).stdout)).toHaveLength(1);
});
