-- Changes the parameters or the law of a run that is under way, and refuses a change that could have no effect there.
local Constants = require("world.save.constants")
local Heap = require("world.values.heap")
local Problems = require("world.compile.problems")
local copy = require("world.values.copy")
local faults = require("sandbox.faults")
local found = require("world.found")
local keys = require("keys")
local law = require("world.sim.law")
local population = require("world.sim.population")
local state = require("world.sim.state")
local tokens = require("world.values.tokens")

local forking = {}

local FORK_AT_0 = "Fork at tick 0, where the world is founded again"

---The world as it would be compiled with other parameters and law, in a sandbox of its own.
---@param founding FoundOptions
---@param params table<string, any>
---@param clauses? table[]
---@return Compiled
local function variant(founding, params, clauses)
  local options = copy.shallow(founding)
  options.params, options.law, options.print, options.is_unstarted = params, clauses, nil, true
  local run, _, fault = found(options)
  if fault then faults.throw(fault) end
  return (run --[[@as Run]]).world
end

---@param a any
---@param b any
---@return boolean
local function is_equal(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key, value in next, a do
    if not is_equal(value, rawget(b, key)) then return false end
  end
  for key in next, b do
    if rawget(a, key) == nil then return false end
  end
  return true
end

---@param declarations Declaration[]
---@param key string
---@return Declaration[]
local function without(declarations, key)
  local copies = {}
  for i, declaration in ipairs(declarations) do
    copies[i] = copy.shallow(declaration)
    copies[i][key] = nil
  end
  return copies
end

---The declared functions that may yet be called.
---@param world Compiled
---@return function[]
local function later_functions(world)
  local later = copy.shallow(world.design)
  later.world, later.levels, later.law, later.kinds = nil, nil, nil, without(later.kinds, "count")
  if not later.episode or later.episode.count == 1 then
    later.setup, later.fields, later.affordances =
      nil, without(later.fields, "initial"), without(later.affordances, "at")
  end
  return Constants.functions_in(later)
end

---@param sources Sources
---@return boolean
local function hands_params_on(sources)
  for _, file in ipairs(tokens.files(sources)) do
    local list = tokens.of(sources, file)
    for at = 1, #list do
      if list[at].text == "params" and list[at - 1].text == "." and list[at + 1].text ~= "." then return true end
    end
  end
  return false
end

---Goes by the text of every function that the run can still reach. Where that leaves a doubt, the answer is yes.
---@param run Run
---@return fun(name: string): boolean
local function may_still_read(run)
  local heap, read, reads_all, is_aliased = Heap.new(run), {}, false, hands_params_on(run.sources)
  heap:add({ later_functions(run.world), state.saved(run, "digested"), run.by_id })
  for value, name in next, run.opaque do
    if string.find(name, "^cache ") then heap:add(value) end
  end
  is_aliased = is_aliased or heap.copies[run.world.params] ~= nil
  for _, object in ipairs(heap.objects) do
    local code = type(object) == "function" and tokens.code_of(run.sources, object) or {}
    for at, text in ipairs(code) do
      local is_field = code[at - 1] == "."
      if is_field and (is_aliased or code[at - 2] == "params") then read[text] = true end
      if is_aliased then read[string.match(text, "^[\"'](.*).$") or false] = true end
      -- A file that has yet to be required may read any.
      reads_all = reads_all or text == "require" or text == "params" and (code[at + 1] == "[" or code[at + 1] == ")")
    end
  end
  return function(name) return reads_all or read[name] == true end
end

---@param design Design
---@return boolean
local function level_only_sets_params(design)
  for _, level in ipairs(design.levels) do
    for key in next, level.name == design.level and level or {} do
      if not (key == "name" or key == "what" or key == "params" or key == "place") then return false end
    end
  end
  return true
end

---@param a Design
---@param b Design
---@return boolean
local function has_same_ground(a, b)
  local is_same_level = a.level == b.level or level_only_sets_params(a) and level_only_sets_params(b)
  return is_same_level and is_equal(a.space, b.space)
end

---Refuses a parameter that differs from what it was `before`, and that can make no difference now.
---@param run Run
---@param founding FoundOptions what the run now goes by
---@param before table<string, any>
function forking.check_effect(run, founding, before)
  local given, new, may_read = founding.params or {}, run.world, may_still_read(run)

  ---@param old Compiled
  local function is_idle(old)
    local has_changed = false
    for _, param in ipairs(new.design.declared_params) do
      if rawget(old.params, param.name) ~= rawget(new.params, param.name) then
        if may_read(param.name) then return false end
        has_changed = true
      end
    end
    return has_changed and has_same_ground(old.design, new.design) and is_equal(old.design.clauses, new.design.clauses)
  end

  for _, name in ipairs(keys.sorted(given)) do
    local unchanged = copy.shallow(given)
    unchanged[name] = before[name]
    if before[name] ~= given[name] and is_idle(variant(founding, unchanged, founding.law)) then
      local message = 'the parameter "' .. name .. '" is read only as the world is founded, so it can do nothing now. '
      faults.raise(message .. FORK_AT_0, faults.GIVEN)
    end
  end
end

---For a run that no snapshot can carry into a world compiled afresh: that world's parameters and law are carried here.
---@param run Run
---@param founding FoundOptions what the run is now to go by
function forking.amend(run, founding)
  local world, fresh = run.world, variant(founding, founding.params or {}, founding.law)
  if not has_same_ground(world.design, fresh.design) then
    local message = "this change gives the world another space or level, which this run cannot move into. "
    faults.raise(message .. FORK_AT_0, faults.GIVEN)
  end
  for _, param in ipairs(world.design.declared_params) do
    world.params[param.name] = rawget(fresh.params, param.name)
  end
  for _, verb in ipairs(world.verbs) do
    verb.clauses = nil
  end
  world.design.clauses = fresh.design.clauses
  world.law, world.profiles = law.compile(fresh.design.clauses or {}, world, nil, Problems.new())
  -- The host hears of each body again, as it does from a snapshot.
  for _, id in ipairs(keys.sorted(run.by_id)) do
    if run.by_id[id]._known then population.announce(run, run.by_id[id]) end
  end
end

return forking
