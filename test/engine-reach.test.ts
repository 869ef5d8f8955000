// Nothing that `w` holds leads to the run, whose parts could read past the sandbox.
import { expect, test } from "vitest";
import { found, GRID } from "./support/worlds.js";

const SEARCH = `
it:measure("runs", function(w)
  local seen, count = {}, 0
  local function search(value)
    if type(value) ~= "table" or seen[value] then return end
    seen[value] = true
    if rawget(value, "sources") then count = count + 1 end
    for _, item in pairs(value) do search(item) end
  end
  search(w)
  return count
end)`;

test.each([`it:field({ name = "grass", initial = 0 })`, `it:variable({ name = "mood", initial = 0 })`])(
  "the run cannot be reached through %s",
  async (declaration) => {
    expect(await (await found(GRID, declaration + SEARCH)).measures()).toEqual({ runs: 0 });
  },
);
