// The time limit counts a Lua's own processor time.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { countedByPs, processorMsOfThread } from "../src/runtime/processor-time.js";
import { RUNTIME_NAMES, runtimeNamed } from "../src/runtime/runtimes.js";
import { Watchdog } from "../src/runtime/watchdog.js";
import { needs } from "./support/needs.js";
import { on } from "./support/runtimes.js";
import { testHost, worldWith } from "./support/scratch.js";
import { started } from "./support/stores.js";

const onLinux = needs("Linux", process.platform === "linux");
const withPs = needs("Linux and ps", process.platform === "linux" && spawnSync("ps").status === 0);

function busyThread(): Worker {
  const worker = new Worker("for (;;);", { eval: true });
  onTestFinished(() => worker.terminate().then(() => {}));
  return worker;
}

describe("the watchdog", () => {
  function watching(processorMs: () => number | undefined) {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const bite = vi.fn();
    const clock = vi.fn(async () => processorMs());
    const watchdog = new Watchdog(1000, clock, bite);
    watchdog.start();
    return { watchdog, bite, clock };
  }

  test("waits for a Lua that is given a tenth of a processor", async () => {
    const { bite } = watching(() => performance.now() / 10);
    await vi.advanceTimersByTimeAsync(10_000);
    expect(bite).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(2000);
    expect(bite).toHaveBeenCalledOnce();
  });

  test("reads no clock for requests that are soon answered", async () => {
    const { watchdog, clock } = watching(() => 0);
    for (let request = 0; request < 100; request++) {
      await vi.advanceTimersByTimeAsync(60);
      watchdog.start();
    }
    expect(clock).not.toHaveBeenCalled();
  });

  test("with no processor time to go by, counts the time that the host was awake", async () => {
    const { bite } = watching(() => undefined);
    await vi.advanceTimersByTimeAsync(300);
    const now = performance.now.bind(performance);
    vi.spyOn(performance, "now").mockImplementation(() => now() + 60_000);
    await vi.advanceTimersByTimeAsync(500);
    expect(bite).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(500);
    expect(bite).toHaveBeenCalledOnce();
  });
});

for (const runtime of RUNTIME_NAMES) {
  (process.platform === "linux" ? on(runtime) : onLinux)(
    `on ${runtime}, a Lua's clock runs only while that Lua does`,
    async () => {
      const state = await runtimeNamed(runtime).start({ memoryBytes: 2 ** 28, onCall: async () => new Uint8Array() });
      onTestFinished(() => state.kill());
      busyThread();
      const [idleMs, begun] = [await state.processorMs!(), process.cpuUsage()];
      await vi.waitUntil(() => process.cpuUsage(begun).user > 600_000, { timeout: 60_000 });
      expect((await state.processorMs!()) - idleMs).toBeLessThan(200);
    },
  );

  on(runtime)(`on ${runtime}, a loop that only prints or reads the clock is ended`, async () => {
    const host = await testHost({ runtime, limits: { timeMs: 300 }, print() {} });
    await expect(host.eval("while true do print(os.time()) end")).rejects.toThrow("time limit of 0.3 s");
  });
}

test("a run that is suspended early in a long tick, for longer than its limit, goes on", async () => {
  const world = worldWith('it:rule({ name = "toil", run = function() for _ = 1, 1e8 do end end })');
  const { child, ended, says } = started(["run", world, "--ticks", "1", "--time-limit", "4"]);
  await says("trial");
  await sleep(100);
  expect(child.kill("SIGSTOP")).toBe(true);
  await sleep(4500);
  child.kill("SIGCONT");
  expect(await ended).toMatchObject({ code: 0 });
});

withPs("the clocks for other systems count a busy process and thread too", async () => {
  const child = spawn(process.execPath, ["-e", "for (;;);"]);
  onTestFinished(() => void child.kill());
  await vi.waitUntil(async () => (await countedByPs(child.pid!)) >= 1000, { timeout: 60_000 });
  expect(await countedByPs(child.pid!)).toBeLessThan(10_000);

  const worker = busyThread();
  await once(worker, "online");
  const begunMs = await processorMsOfThread(worker, 0);
  await vi.waitUntil(async () => (await processorMsOfThread(worker, 0)) > begunMs + 200, { timeout: 60_000 });
});
