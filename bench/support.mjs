// What every benchmark shares: its report, its statistics, and the yardstick.
import { spawn, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => percentile(values, 0.5);

export async function secondsOf(work) {
  const startedMs = performance.now();
  await work();
  return (performance.now() - startedMs) / 1000;
}

export const peakMegabytes = () => process.resourceUsage().maxRSS / 1024;

/** A new folder, which is removed when the process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "moonvale-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Ticks a second of baselines/yardstick.lua, with its 24 bodies, on the host's runtime. It takes about 2 s. */
export async function yardstick(host, ticks = 36_000) {
  // Each stretch is a call of its own, as a world's are, so that V8 can move to optimised code between them.
  const timed = `
    local source, stretches = ...
    local advance, started = load(source)()(24, 16, 160, 24), os.clock()
    for _ = 1, stretches do assert(pcall(advance, 50)) end
    return os.clock() - started`;
  const source = readFileSync(new URL("baselines/yardstick.lua", import.meta.url), "utf8");
  return ticks / (await host.eval(timed, source, ticks / 50));
}

const shown = (value) =>
  typeof value === "number" ? value.toLocaleString("en", { maximumSignificantDigits: 3 }) : (value ?? "");

function cellsOf({ what, figure, baseline: [name, base] = [], atLeast, atMost }) {
  const [judged, times] = base === undefined ? [figure, ""] : [figure / base, "×"];
  const [bound, isMet] = atLeast === undefined ? [atMost, judged <= atMost] : [atLeast, judged >= atLeast];
  const target = `${atLeast === undefined ? "≤" : "≥"} ${shown(bound)}${times}${isMet ? "" : ", missed"}`;
  const beside = base === undefined ? ["", ""] : [`${shown(base)} (${name})`, `${shown(judged)}×`];
  return [what, shown(figure), ...beside, bound === undefined ? "" : target];
}

/** A Markdown table, so that it reads well in a terminal and can be pasted into the docs. */
export function tableOf(rows) {
  const head = ["Benchmark", "Figure", "Baseline", "Ratio", "Target"];
  const lines = [head, ...rows.map(cellsOf)];
  const widths = head.map((_, i) => Math.max(...lines.map((cells) => cells[i].length)));
  const padded = lines.map((cells) => cells.map((cell, i) => cell.padEnd(widths[i])));
  return padded
    .toSpliced(
      1,
      0,
      widths.map((width) => "-".repeat(width)),
    )
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

/**
 * Prints a benchmark's rows, or hands them to all.mjs. The ratio is the figure over the baseline. A target
 * (`atLeast` or `atMost`) is for the ratio, or for the figure where there is no baseline.
 * @example report([{ what: "Village, ticks a second", figure: 19_800, baseline: ["yardstick", 19_200], atLeast: 0.5 }]);
 */
export function report(rows) {
  if (process.send) process.send({ rows });
  else console.log(tableOf(rows));
}

/** Says that something could not be measured here, and what it needs. The caller goes on, or ends. */
export function skip(what, needs) {
  const line = `Skipped ${what}: it needs ${needs}.`;
  if (process.send) process.send({ skipped: line });
  else console.log(line);
}

/** Starts a program of baselines/ that answers each line with a line of JSON. Without its `modules`, it skips `what` and exits. */
export function pythonPeer(file, what, modules) {
  const command = process.env.PYTHON ?? "python3";
  if (spawnSync(command, ["-c", `import ${modules.join(", ")}`]).status !== 0) {
    skip(what, `PYTHON to name a Python with ${modules.join(" and ")}`);
    process.exit();
  }
  const python = spawn(command, [fileURLToPath(new URL(`baselines/${file}`, import.meta.url))], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const answers = createInterface(python.stdout)[Symbol.asyncIterator]();
  async function ask(line) {
    python.stdin.write(`${line}\n`);
    const { value } = await answers.next();
    if (!value) throw new Error(`${file} did not answer`);
    return JSON.parse(value);
  }
  return { ask, end: () => python.stdin.end() };
}
