-- Makes each routine a verb, and checks its steps against the other verbs.
local args = require("world.sim.args")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local plans = require("world.sim.plans")
local routines = require("world.sim.routines")

local compile = {}

---A routine that would be called off at once is refused, and so is left out of menus and masks.
---@param routine Declaration
local function refuse_while_called_off(routine)
  local check, unless = routine.check, routine.unless
  function routine.check(me, w, step)
    return check and check(me, w, step) or unless(me, w, step) and routine.name .. " would be called off at once"
  end
end

---@param declared Declaration[]
---@param verbs Declaration[] gains each
---@param problems Problems
function compile.add_verbs(declared, verbs, problems)
  local taken = copy.by_name(verbs)
  problems:each(declared, function(routine)
    local what = expect.title("routine", routine)
    if taken[routine.name] then faults.raise(what .. " has the name of a verb. Rename one", routine.place) end
    if routine.steps[1] == nil then faults.raise(what .. " has no steps", routine.place, "steps") end
    if routine.unless then refuse_while_called_off(routine) end
    routine.proceed = routines.proceed
    verbs[#verbs + 1] = routine
  end)
end

---What the routine hands down can only be checked when the step is due.
---@param routine Verb
---@param verb Verb
---@param written table
---@return string? why
local function misfit(routine, verb, written)
  local own, shaped = {}, { verb = verb.name, reason = written.reason }
  for _, arg in ipairs(verb.args) do
    if written[arg.name] ~= nil or not routine.has_arg[arg.name] then own[#own + 1] = arg end
  end
  local why = args.shape(own, written, shaped)
  for _, arg in ipairs(own) do
    why = why or arg.lookup and arg.lookup:misspelling(shaped[arg.name])
  end
  return why
end

---@param routine Verb
---@param world Compiled
local function compile_steps(routine, world)
  local checked, outline = {}, {}
  routine.has_arg = copy.set(copy.names(routine.args))
  for i, written in ipairs(routine.steps) do
    checked[i], outline[i] = written, "?"
    if type(written) ~= "function" then
      local what, place = routines.title(routine, i), faults.narrow(routine.place, "steps")
      local step = plans.checked_step(world, written, what, place, true)
      local why = step.verb and misfit(routine, world.verb_named[step.verb], step)
      if why then faults.raise(what .. ": " .. why, place, step.verb) end
      checked[i], outline[i] = step, step.verb or "-"
    end
  end
  routine.steps, routine.outline = checked, table.concat(outline, " ")
end

---@param routine Verb
---@param world Compiled
---@return Verb[] verbs those that its steps name outright
local function verbs_in(routine, world)
  local list = {}
  for _, step in ipairs(routine.steps or {}) do
    list[#list + 1] = type(step) == "table" and world.verb_named[step.verb or false] or nil
  end
  return list
end

---@param routine Verb
---@param world Compiled
local function check_nesting(routine, world)
  local queue, seen = { routine }, {}
  for _, outer in ipairs(queue) do
    for _, verb in ipairs(verbs_in(outer, world)) do
      if verb == routine then
        local advice = "To repeat it, have a habit choose it again"
        faults.raise(expect.title("routine", routine) .. " is among its own steps. " .. advice, routine.place)
      end
      if not seen[verb] then
        seen[verb], queue[#queue + 1] = true, verb
      end
    end
  end
end

---@param routine Verb
---@param world Compiled
local function check_kinds(routine, world)
  for _, kind in ipairs(world.kinds) do
    for _, verb in ipairs(kind.has_verb and kind.has_verb[routine.name] and verbs_in(routine, world) or {}) do
      if not kind.has_verb[verb.name] and verb.enabled ~= false then
        local lack = string.format('kind "%s" has "%s", but not its step "%s". ', kind.name, routine.name, verb.name)
        faults.raise(lack .. "Add that to its verbs, with menu = false to keep it from minds", kind.place, "verbs")
      end
    end
  end
end

---@param world Compiled whose verbs and kinds are compiled
---@param problems Problems
function compile.check_steps(world, problems)
  local declared = {}
  for _, verb in ipairs(world.verbs) do
    declared[#declared + 1] = verb.steps and verb or nil
  end
  for _, check in ipairs({ compile_steps, check_nesting, check_kinds }) do
    declared = problems:each(declared, function(routine)
      check(routine --[[@as Verb]], world)
    end)
  end
end

return compile
