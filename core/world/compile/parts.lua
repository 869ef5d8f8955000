-- Declarations that are split over files. Order matters within a family, so it must owe nothing to the files' names
-- or to the order they are listed in: each file keeps its own order, and files are sorted by the first name in each.
local expect = require("world.values.expect")
local families = require("world.compile.families")
local faults = require("sandbox.faults")
local keys = require("keys")

local parts = {}

---@return table<string, Declaration[]>
function parts.empty_lists()
  local lists = {}
  for _, family in ipairs(families.LIST) do
    lists[family.name] = {}
  end
  return lists
end

---@param record Declared
---@param file string
---@param part any
---@param add fun(record: Declared, family: Family, written: any, place: Place)
local function read_table(record, file, part, add)
  local top = { file = file, line = 1 }
  expect.value("what " .. file .. " holds", part, "table", top)
  for _, key in ipairs(keys.sorted(part)) do
    local family, place = expect.known(file, "family", key, families.BY_KEY, top), faults.narrow(top, key)
    if not family.single then expect.value(key, part[key], "list", place) end
    for i, written in ipairs(family.single and { part[key] } or part[key]) do
      -- A table has no line of its own, so each is looked for below the one before.
      local word = not family.single and type(written) == "table" and (written.name or written.source or written.meter)
      local found = faults.narrow({ file = file, line = place.line + (i > 1 and 1 or 0) }, word)
      place = word and found.line > place.line and found or place
      add(record, family, written, place)
    end
  end
end

---@param record Declared
---@param files any
---@param read_part fun(file: string): any
---@param add fun(record: Declared, family: Family, written: any, place: Place)
function parts.include(record, files, read_part, add)
  expect.value("the files to include", files, "names")
  local own, included = record.lists, {}
  for i, file in ipairs(expect.list_of(files)) do
    local part = read_part(file)
    included[i] = parts.empty_lists()
    record.lists = included[i]
    if type(part) == "function" then
      part(record.methods)
    else
      read_table(record, file, part, add)
    end
  end
  record.lists, record.included = own, record.included or {}
  for _, lists in ipairs(included) do
    record.included[#record.included + 1] = lists
  end
end

---What the world's own file declared, and then what its included files did.
---@param record Declared
---@param family Family
---@return Declaration[]
function parts.merged(record, family)
  local runs, merged = {}, {}
  for _, lists in ipairs(record.included or {}) do
    local first = lists[family.name][1]
    if first and not family.single and type(first.name) ~= "string" then
      faults.raise("in an included file, each " .. family.name .. " needs a name", first.place)
    end
    runs[#runs + 1] = first and lists[family.name]
  end
  if not family.single then table.sort(runs, function(a, b) return a[1].name < b[1].name end) end
  table.insert(runs, 1, record.lists[family.name])
  for _, run in ipairs(runs) do
    for _, declaration in ipairs(run) do
      merged[#merged + 1] = declaration
    end
  end
  return merged
end

return parts
