-- Brings a save's plans, items and variables into line with what a patch declares of them.
local Body = require("world.values.body")
local args = require("world.sim.args")
local copy = require("world.values.copy")
local keys = require("keys")
local names = require("world.save.names")
local patch = require("world.save.patch")

local refit = {}

local NONE = {}

---@param loading Loading
---@param arg Arg
---@param value any
---@return boolean
local function is_still_there(loading, arg, value)
  local world = loading.run.world
  if arg.type == "body" then return value.kind ~= names.DROPPED end
  if arg.type == "place" then
    return not loading.offset
      and (not loading.is_resized or value.x < world.space.width and value.y < world.space.height)
  end
  if arg.type == "place_name" then return world.mechanics.places.named[value] ~= nil end
  for _, item in ipairs(arg.of and value or NONE) do
    if not is_still_there(loading, arg.of, item) then return false end
  end
  return not loading.stand_ins[value]
end

---Whether the world still has this step's verb, with arguments that the step can fill.
---@param loading Loading
---@param step Step
---@return boolean
local function still_fits(loading, step)
  local verb = loading.run.world.verb_named[step.verb]
  if not (verb and args.refit(verb.args, step)) then return false end
  for _, arg in ipairs(verb.args) do
    if not is_still_there(loading, arg, step[arg.name]) then return false end
  end
  return true
end

---Whether it can also go on with the step from where that has come to.
---@param loading Loading
---@param step Step
---@return boolean
local function can_go_on(loading, step)
  if not still_fits(loading, step) then return false end
  local verb_named, course = loading.run.world.verb_named, step._course
  local verb = verb_named[step.verb]
  if not course then return verb.each ~= nil end
  if course.goal then return verb.walk and not loading.is_resized or false end
  if not course.outline then return verb.is_journey == true end
  if course.outline ~= verb.outline or course._verb and not verb_named[course._verb] then return false end
  return not course._step or can_go_on(loading, course._step)
end

---@param loading Loading
---@param question table
---@return table? question nothing if no answer to it is left
local function refitted_question(loading, question)
  for i = #question.verbs, 1, -1 do
    if not loading.run.world.verb_named[question.verbs[i]] then table.remove(question.verbs, i) end
  end
  if question.default and not still_fits(loading, question.default) then question.default = nil end
  return question.verbs[1] and question or nil
end

---@param loading Loading
function refit.plans(loading)
  local verb_named, stopped = loading.run.world.verb_named, {}
  for _, body in ipairs(loading.bodies) do
    local plan, current, is_leaving = body._plan, body._step, body.kind == names.DROPPED
    for _, step in ipairs(plan or NONE) do
      if step.verb and not still_fits(loading, step) then body._plan = nil end
    end
    if current and (is_leaving or not can_go_on(loading, current)) then body._step = nil end
    local merged = body._merged
    if merged and (is_leaving or not (still_fits(loading, merged) and verb_named[merged.verb].memory)) then
      body._merged = nil
    end
    if is_leaving or not verb_named[body._verb or false] then body._verb = nil end
    body._asked = body._asked and refitted_question(loading, body._asked)
    if (body._plan ~= plan or body._step ~= current) and not is_leaving then stopped[#stopped + 1] = Body.name(body) end
  end
  if stopped[1] then
    table.insert(loading.patch.adjusted, "gave up a plan that no longer fits: " .. patch.listed(stopped))
  end
end

---@param loading Loading
function refit.variables(loading)
  local kept = loading.run.kept
  for _, name in ipairs(keys.sorted(loading.new.variables)) do
    local old, new = loading.old.variables[name], loading.new.variables[name]
    if old and (old.form ~= new.form or old.is_persistent ~= new.is_persistent) then
      local from, to = old.is_persistent and kept.lasting or kept, new.is_persistent and kept.lasting or kept
      local values = from.variables[name]
      from.variables[name], to.variables = nil, to.variables or {}
      if old.form == new.form then
        to.variables[name] = values
      elseif next(values) then
        local advice = 'It starts afresh. Use save:drop("variable", "' .. name .. '") in a migration to accept that'
        table.insert(loading.patch.lost, 'the variable "' .. name .. '" has another type or scope. ' .. advice)
      end
    end
  end
end

---Gives items the tags that they have gained, and puts down those in slots that have gone.
---@param loading Loading
function refit.items(loading)
  local run, dropped = loading.run, {}
  local items = run.world.mechanics and run.world.mechanics.items
  if not items then return end
  for _, item in ipairs(items:kept().list) do
    local old, new = loading.old.tags[item.item], loading.new.tags[item.item]
    for _, tags in ipairs(old and { old, new } or NONE) do
      for tag in next, tags do
        if old[tag] ~= new[tag] then
          item.tags = item.tags or {}
          item.tags[tag] = new[tag]
        end
      end
    end
  end
  for _, body in ipairs(loading.bodies) do
    for _, slot in ipairs(keys.sorted(body._slots or NONE)) do
      if slot > items.slots and items:put_down(body, slot) then dropped[#dropped + 1] = Body.name(body) end
    end
  end
  if dropped[1] then
    table.insert(loading.patch.adjusted, "put down an item for want of a slot: " .. patch.listed(dropped))
  end
end

---A query that waits for its answer is dropped if a patch has changed what it asks.
---@param loading Loading
function refit.queries(loading)
  local kept, named, fitting = loading.run.kept, copy.by_name(loading.run.world.queries), {}
  for _, pending in ipairs(kept.queries or {}) do
    if named[pending.name] and args.refit(named[pending.name].args, pending.args) then
      fitting[#fitting + 1] = pending
    elseif named[pending.name] then
      local text = 'a waiting query "' .. pending.name .. '" no longer fits its arguments. Ask it again in a migration'
      table.insert(loading.patch.adjusted, text)
    end
  end
  kept.queries = kept.queries and fitting
end

return refit
