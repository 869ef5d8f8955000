// The core's Lua as the build shrinks it for a page.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LuaFactory } from "wasmoon";
import { packOf, SEPARATOR } from "../src/browser/packs.js";
import { readCore } from "../src/runtime/core-files.js";
import { ROOT } from "./support/scratch.js";

const MODULES = readdirSync(join(ROOT, "core"), { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".lua"))
  .map((file) => file.replace(/([\\/]init)?\.lua$/, "").replaceAll(/[\\/]/g, "."));

function packed(name: string): string {
  const pack = readFileSync(join(ROOT, "dist/browser/assets", `${packOf(name)}.txt`), "utf8").split(SEPARATOR);
  return pack[pack.indexOf(name) + 1]!;
}

test("each module compiles to the same instructions as its source, and has the same last line", async () => {
  const lua = await new LuaFactory().createEngine();
  onTestFinished(() => lua.global.close());
  // A stripped function still says on which lines it begins and ends.
  const isSame = await lua.doString(
    "return function(a, b) return string.dump(assert(load(a)), true) == string.dump(assert(load(b)), true) end",
  );
  const lines = (source: string): number => source.trimEnd().split("\n").length;
  const differing = MODULES.filter((name) => {
    const source = new TextDecoder().decode(readCore(name));
    return !isSame(source, packed(name)) || lines(source) !== lines(packed(name));
  });
  expect(MODULES).toContain("world.sim.seam");
  expect(differing).toEqual([]);
});
