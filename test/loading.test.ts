// Someone who only runs worlds pays for nothing else.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { CLI, node, project } from "./support/scratch.js";

const UNWANTED =
  /[/ ](src|dist)\/(learn|viewer)\/|node_modules\/(pg|ws|graphile-worker|@jax-js|fengari|ml-matrix|yaml)\//;

const EMBEDS = `import { createHost } from "moonvale";
  const host = await createHost();
  await (await host.found("orchard")).advance(10);
  await host.close();`;

/** The files that a process ran, by V8's own account. A bundle also names the sources in it. */
async function loadedBy(args: string[]): Promise<string[]> {
  const cwd = project({ "embeds.mjs": EMBEDS });
  // With nothing on PATH, it can have needed no shell and no other program either.
  const { code, stderr } = await node(args, { cwd, env: { NODE_V8_COVERAGE: "ran", PATH: "" } });
  expect(code, stderr).toBe(0);
  const urls = readdirSync(join(cwd, "ran")).flatMap((name) => {
    const { result } = JSON.parse(readFileSync(join(cwd, "ran", name), "utf8")) as { result: { url: string }[] };
    return result.map(({ url }) => url).filter((url) => url.startsWith("file:"));
  });
  return urls.flatMap((url) => [
    url,
    ...(readFileSync(fileURLToPath(url), "utf8").match(/^\/\/(#region)? src\/.*/gm) ?? []),
  ]);
}

test.each([
  ["run", [CLI, "run", "orchard", "--ticks", "10"]],
  ["sweep", [CLI, "sweep", "orchard", "--seeds", "1", "--ticks", "10"]],
  ["the library", ["embeds.mjs"]],
])("%s loads no trainer, viewer or PostgreSQL client", async (_, args) => {
  const loaded = await loadedBy(args);
  expect(loaded).toContainEqual(expect.stringMatching(/(src|dist)\/run\/run\./));
  expect(loaded.filter((name) => UNWANTED.test(name))).toEqual([]);
});
