import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { createHost, sqlite } from "../src/index.js";

const OUR_LUA = fileURLToPath(new URL("../core", import.meta.url));
const SYSTEM_LUA = "/usr/share/lua/5.1";

/** Takes code by name, and returns a line for each file that breaks a property. */
const CHECK_FILES = `
  local edit, source, units = require("tablua.edit"), require("tablua.source"), require("tablua.units")

  local function fault_in(code)
    local sources, names = {}, {}
    for index, unit in ipairs(units.cut(code)) do
      sources[index], names[index] = unit.source, unit.name
      if index > 1 and not load(unit.source) then return "this unit is not a whole statement: " .. unit.source end
    end
    if table.concat(sources) ~= code then return "the units do not add up" end

    local rows = source.from_files({ lua = code })
    local org = source.compile(rows)
    local decoded = source.decode(org)
    if decoded.sections[1].body ~= rows.sections[1].body then return "the body changed on its way through org" end
    if source.compile(decoded) ~= org then return "compile did not undo decode" end

    for index = 2, #names do
      local name, first = names[index], 1
      while names[first] ~= name do first = first + 1 end
      if first == index and string.find(name, "^[%w_.]+$") then
        sources[index] = "-- Replaced.\\n" .. name .. " = nil\\n"
        local edited, why = edit.apply("file.lua", code, name, sources[index])
        return edited ~= table.concat(sources) and (why or "editing " .. name .. " changed other bytes")
      end
    end
  end

  local faults = {}
  for name, code in pairs((...)) do
    local fault = fault_in(code)
    if fault then faults[#faults + 1] = name .. ": " .. fault end
  end
  return table.concat(faults, "\\n")`;

const TIME_FILE = `
  local count = ...
  local edit, source = require("tablua.edit"), require("tablua.source")
  local code = string.rep("-- A note.\\nfunction M.f(a)\\n  return { a, 'if', [[end]] } -- do\\nend\\n", count)
  local started = os.clock()
  local org = source.compile(source.from_files({ lua = code }))
  assert(source.compile(source.decode(org)) == org)
  assert(edit.apply("file.lua", code, "M.g", "function M.g() end"))
  return os.clock() - started`;

function luaFiles(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => join(folder, name))
    .filter((path) => path.endsWith(".lua") && statSync(path, { throwIfNoEntry: false })?.isFile());
}

async function openHost() {
  const host = await createHost({ db: sqlite(":memory:") });
  onTestFinished(() => host.close());
  return host;
}

async function expectSound(folder: string): Promise<void> {
  const host = await openHost();
  const paths = luaFiles(folder);
  expect(paths).not.toEqual([]);
  const files: Record<string, string> = {};
  for (const path of paths) {
    const code = readFileSync(path, "utf8");
    files[path] = code;
    files[`${path} with a mark, CRLF and no final newline`] = `\uFEFF${code.trimEnd().replaceAll(/\r?\n/g, "\r\n")}`;
  }
  expect(await host.eval(CHECK_FILES, files)).toBe("");
}

describe("units, org and edits", { timeout: 120_000 }, () => {
  test("are sound on our own Lua", () => expectSound(OUR_LUA));

  test.skipIf(!existsSync(SYSTEM_LUA))("are sound on the Lua that the system installs", () => expectSound(SYSTEM_LUA));

  test("take about ten times as long on 1 MB as on 100 kB", async () => {
    const host = await openHost();
    const seconds = async (count: number) => Number(await host.eval(TIME_FILE, count));
    const fastest = async (count: number) => Math.min(await seconds(count), await seconds(count));
    // Quadratic work would give 100. The slack is for a busy machine.
    expect((await fastest(15_000)) / (await fastest(1_500))).toBeLessThan(25);
  });
});
