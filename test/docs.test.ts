// Runs the examples in the docs. A block's second word says how: `lua world`, `lua script`, `js run` or `sh run`.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Finished, moonvale, node, project, ROOT } from "./support/scratch.js";

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

function succeeded({ code, stdout, stderr }: Finished): void {
  expect(code, stdout + stderr).toBe(0);
}

/** Commands run in a folder that holds each Lua block of their page whose first line names a file. */
const RUNNERS: Record<string, (code: string, cwd: string) => Promise<void>> = {
  "lua world": async (code) =>
    succeeded(await moonvale(["check", "world.lua", "--ticks", "50"], { cwd: project({ "world.lua": code }) })),
  "lua script": async (code) =>
    succeeded(await moonvale(["lua", "script.lua"], { cwd: project({ "script.lua": code }) })),
  "js run": async (code) => succeeded(await node(["example.mjs"], { cwd: project({ "example.mjs": code }) })),
  async "sh run"(code, cwd) {
    const commands = [...code.matchAll(/^npx moonvale (.*?)(?:\s+#.*|\s+>.*)?$/gm)];
    expect(commands.length).toBeGreaterThan(0);
    for (const [, line] of commands) {
      succeeded(
        await moonvale(
          line!.match(/"[^"]*"|\S+/g)!.map((word) => word.replaceAll('"', "")),
          { cwd },
        ),
      );
    }
  },
};

describe.each(PAGES)("%s", (page) => {
  const text = readFileSync(join(ROOT, page), "utf8");
  const blocks = [...text.matchAll(/^```(\w+ \w+)\n([^]*?)^```$/gm)].map(({ 1: how, 2: code, index }) => ({
    how: how!,
    code: code!,
    line: text.slice(0, index).split("\n").length,
  }));
  const files = Object.fromEntries(
    [...text.matchAll(/^```lua.*\n(-- (\w+\.lua)\n[^]*?)^```$/gm)].map(([, code, name]) => [name!, code!]),
  );

  test.each(blocks)("the $how example at line $line", ({ how, code }) => RUNNERS[how]!(code, project(files)));

  test("links only to what exists", () => {
    const targets = [...text.matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, target]) => target!);
    expect(targets.filter((target) => !existsSync(join(ROOT, dirname(page), target)))).toEqual([]);
  });
});
