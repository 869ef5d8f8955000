// What minds add to a frame of a LuaJIT program with no host: the village of 24 for an hour, one tick to a frame, with
// a stand-in that answers each request 20 frames later.
import { execFileSync } from "node:child_process";
import { runtimeNamed } from "../dist/runtime/runtimes.js";
import { percentile, report, skip } from "./support.mjs";

const SHARES = { median: 0.5, p99: 0.99, "p99.9": 0.999 };

function frameMs(mode) {
  const options = { cwd: new URL("..", import.meta.url), encoding: "utf8", maxBuffer: 2 ** 26 };
  return JSON.parse(execFileSync("luajit", ["bench/plain-frame.lua", mode], options));
}

if (runtimeNamed("luajit").whyMissing?.()) skip("a frame in plain Lua", "luajit on PATH");
else {
  const withMinds = frameMs("minds");
  const onHabits = frameMs("habits");
  report(
    Object.entries(SHARES).map(([name, share]) => ({
      what: `a frame with minds on LuaJIT, ${name} ms`,
      figure: percentile(withMinds, share),
      baseline: ["on habits", percentile(onHabits, share)],
    })),
  );
}
