-- What the engine accepts: the families, the members of `w` and of a field, and the keys of every table that it checks
-- while it founds the worlds that it is given.
local expect, families = require("world.values.expect"), require("world.compile.families")
local files, entries = ...

local tables, check = {}, expect.keys
function expect.keys(what, written, rules, place)
  tables[rules] = what
  return check(what, written, rules, place)
end

local members, field = {}, {}
for _, entry in ipairs(entries) do
  local run, _, fault = require("world.found")({
    entry = "world.lua",
    read = function(name) return files[entry .. "/" .. name] end,
  })
  assert(run, fault and entry .. ": " .. fault.message)
  for name, value in pairs(run.w) do
    if type(value) ~= "table" or name == "params" or name == "state" then members[name] = true end
  end
  for name, method in pairs(run.world.fields[1] and getmetatable(run.world.fields[1]) or {}) do
    if type(method) == "function" then field[name] = true end
  end
end

local checked, declared = {}, { { name = "world", rules = families.WORLD, defaults = families.WORLD_DEFAULTS } }
for rules, what in pairs(tables) do
  checked[#checked + 1] = { what = what, rules = rules }
end
for _, family in ipairs(families.LIST) do
  declared[#declared + 1] = { name = family.name, rules = family.rules, defaults = family.defaults }
end
return { families = declared, checked = checked, members = members, field = field }
