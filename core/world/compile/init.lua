-- Compiles every level of a world, so that a mistake in any is found at once, and gives the one that was asked for.
local Problems = require("world.compile.problems")
local build = require("world.compile.build")
local compile_labels = require("world.compile.labels")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local families = require("world.compile.families")
local faults = require("sandbox.faults")
local levels = require("world.compile.levels")
local resolve_params = require("world.compile.params")

local NO_LEVEL, NOWHERE = {}, {}
local LIMITS = { meters = 100, affordances = 100, cascades = 500, verbs = 300, variables = 200 }

---@param design Design
---@param problems Problems
local function check_limits(design, problems)
  for family, most in next, LIMITS do
    local extra, message = design[family][most + 1], string.format("a world has at most %d %s", most, family)
    if extra then problems:try(function() faults.raise(message, extra.place) end) end
  end
end

---What the world's own file declared, and then what its included files did. Order matters within a family, so it must
---owe nothing to the files' names or to the order they are listed in: each file keeps its own order, and files are
---sorted by the first name in each.
---@param record Declared
---@param family Family
---@return Declaration[]
local function merged_list(record, family)
  local runs, merged = {}, {}
  for _, lists in ipairs(record.included) do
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

---@param world Declaration
---@param all Declaration[]
---@param asked any
---@return Declaration
local function chosen_level(world, all, asked)
  local named = {}
  for _, level in ipairs(all) do
    if named[level.name] then faults.raise(expect.title("level", level) .. " is declared twice", level.place) end
    named[level.name] = level
  end
  local usual = world.level and expect.known("world.new", "level", world.level, named, world.place) or NO_LEVEL
  if not all[1] and type(world.params) == "table" and world.params.level ~= nil then return usual end
  return asked and expect.known(tostring(world.name), "level", asked, named, faults.GIVEN) or usual
end

---@param declared Declared
---@param options FoundOptions
---@param run Run not yet started
---@return Compiled
return function(declared, options, run)
  local problems, world, lists = Problems.new(), declared.world, {}
  for _, family in ipairs(families.LIST) do
    lists[family.name] = declared.lists[family.name]
    if declared.included then
      lists[family.name] = problems:try(function() return merged_list(declared, family) end) or {}
    end
  end
  local all, given = problems:each(lists.level, levels.check), options.params or {}
  local chosen = problems:try(function() return chosen_level(world, all, given.level) end) or NO_LEVEL

  local function compile(level)
    local design = levels.design(world, lists, level, problems)
    if not design then return end
    check_limits(design, problems)
    design.level, design.levels, design.has_clock = level.name, all, world.clock ~= nil
    for _, other in ipairs(all) do
      design.has_clock = design.has_clock or other.clock ~= nil
    end
    local own = copy.shallow(given)
    if all[1] or given.level and not (world.params or {}).level then own.level = nil end
    -- A save hands on the parameters that it was given, and a patch may have taken some away.
    for name, value in next, options.saved_params or {} do
      if own[name] == value and (design.world.params or {})[name] == nil then own[name] = nil end
    end
    design.params, design.declared_params = resolve_params(design.world, own, level, all)
    if options.law then design.law = { value = options.law, place = NOWHERE } end
    return build(design, level == chosen and run or {}, problems)
  end

  local compiled = problems:try(function() return compile(chosen) end)
  local each_level = { compiled }
  for _, level in ipairs(all) do
    if level ~= chosen then each_level[#each_level + 1] = problems:try(function() return compile(level) end) end
  end
  if compiled then compiled.labels = compile_labels(compiled, each_level, problems) end
  problems:raise()
  return compiled --[[@as Compiled]]
end
