-- A level is the world with some keys changed. This gives the declarations as one level has them, each checked alone.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local families = require("world.compile.families")
local faults = require("sandbox.faults")
local keys = require("keys")

---@class Design A world's declarations at one level, with their defaults filled in.
---@field world Declaration
---@field [string] any each family under its key: a list, or the one declaration of a single family

local levels = {}

local OF_THE_WORLD_ALONE = { name = true, what = true, about = true, level = true, params = true, version = true }
local FAMILIES_OF_THE_WORLD_ALONE = { levels = true, migrations = true, labels = true }

local RULES = { name = "string", what = "string?", params = "table?" }
for key in next, families.WORLD do
  if not OF_THE_WORLD_ALONE[key] then RULES[key] = "any?" end
end
for key, family in next, families.BY_KEY do
  if not FAMILIES_OF_THE_WORLD_ALONE[key] then RULES[key] = family.rule and "any?" or "table|boolean?" end
end

---@param declaration Declaration
---@return table written without what the engine has added
local function written_part(declaration)
  local written = copy.shallow(declaration)
  written.place = nil
  return written
end

---@param level Declaration
function levels.check(level) expect.keys(expect.title("level", level), written_part(level), RULES, level.place) end

---@param declaration Declaration
---@param changes table `false` takes a key away, unless the key is itself true or false
---@param rules table<string, string>
---@param place Place
---@return Declaration
local function changed(declaration, changes, rules, place)
  local copied = copy.shallow(declaration)
  for key, value in next, changes do
    copied[key], copied.place = value, place
    if value == false and not string.find(rules[key] or "boolean", "boolean") then copied[key] = nil end
  end
  return copied
end

---@param declaration Declaration
---@param what string
---@param rules table<string, string>
---@param defaults? table
local function check(declaration, what, rules, defaults)
  for key, value in next, defaults or {} do
    if declaration[key] == nil then declaration[key] = value end
  end
  expect.keys(what, written_part(declaration), rules, declaration.place)
end

---@param family Family
---@param list Declaration[]
---@param level Declaration
---@param problems Problems
---@return Declaration[]
local function overridden(family, list, level, problems)
  local changes, result, named = level[family.key], {}, {}
  if changes == false then return result end
  if family.single and changes then
    local place = faults.narrow(level.place, family.key)
    if family.rule then return { { value = changes, place = place } } end
    expect.value(expect.title("level", level) .. ": " .. family.key, changes, "table", place)
    return { changed(list[1] or { place = place }, changes, family.rules, place) }
  end
  changes = changes or {}
  expect.value(family.key .. " of a level", changes, "table", level.place, family.key)
  for _, declaration in ipairs(list) do
    local change = changes[declaration.name or false]
    if type(declaration.name) == "string" then named[declaration.name] = true end
    if change ~= false then
      local place = change and faults.narrow(level.place, declaration.name)
      expect.value("a level's change to " .. family.key, change, "table?", place)
      result[#result + 1] = changed(declaration, change or {}, family.rules, place)
    end
  end
  for _, name in ipairs(keys.sorted(changes)) do
    problems:try(function() expect.known(expect.title("level", level), family.name, name, named, level.place) end)
  end
  return result
end

---@param family Family
---@param list Declaration[]
---@param problems Problems
---@return Declaration[] sound
local function checked(family, list, problems)
  local taken = {}
  return problems:each(list, function(declaration)
    local key = family.single or declaration.name
    if key and taken[key] then
      local message = family.single and "world:" .. family.name .. " is called twice. Join the two"
        or expect.title(family.name, declaration) .. " is declared twice. Rename or remove one"
      faults.raise(message, declaration.place)
    end
    taken[key or false] = true
    if family.rule then
      return expect.value("the argument of world:" .. family.name, declaration.value, family.rule, declaration.place)
    end
    check(declaration, expect.title(family.name, declaration), family.rules, family.defaults)
  end)
end

---@param world Declaration
---@param lists table<string, Declaration[]>
---@param level Declaration empty for the world as it is
---@param problems Problems
---@return Design? design nothing if `world.new` itself is at fault
function levels.design(world, lists, level, problems)
  local changes = {}
  for key in next, families.WORLD do
    if not OF_THE_WORLD_ALONE[key] then changes[key] = level[key] end
  end
  local design = { world = changed(world, changes, families.WORLD, level.place) }
  local _, ok = problems:try(function() check(design.world, "world.new", families.WORLD, families.WORLD_DEFAULTS) end)
  for _, family in ipairs(families.LIST) do
    local list = lists[family.name]
    if family.name ~= "level" and (list[1] or level[family.key]) then
      list =
        checked(family, problems:try(function() return overridden(family, list, level, problems) end) or {}, problems)
    end
    design[family.key] = list
    if family.single then design[family.key] = list[1] end
  end
  return ok and design or nil
end

return levels
