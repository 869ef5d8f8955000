-- The seam: six checks between a proposal and a body's mailbox. The first that fails is the verdict.
local Body = require("world.values.body")
local args = require("world.sim.args")
local expect = require("world.values.expect")
local keys = require("keys")
local law = require("world.sim.law")
local names = require("names")
local numbers = require("numbers")
local population = require("world.sim.population")
local spelling = require("spelling")
local verbs = require("world.sim.verbs")
local walking = require("world.sim.walking")

local format, show, type = string.format, expect.show, type

---@class Grounding: Point What a body could perceive when it was asked.
---@field tick integer
---@field x integer
---@field y integer
---@field ids integer[]

---@class Verdict
---@field ok boolean
---@field check? "shape"|"vocabulary"|"grounding"|"law"|"reach"|"freshness"
---@field step? integer
---@field clause? integer
---@field why? string
---@field ticks? integer the span of an accepted plan

local seam = {}

local LONGEST_REASON = 1000
local NOTHING = {}

---@param run Run
---@param me Body
---@return Grounding
function seam.grounding(run, me)
  local ids = { me.id }
  for i, other in ipairs(run.world.space:in_sight(me, run.world.kind_named[me.kind].sight)) do
    ids[i + 1] = other.id
  end
  return { tick = run.w.tick, x = me.x, y = me.y, ids = ids }
end

---@param value any
---@param list any[]
---@return boolean
local function is_among(value, list)
  for _, other in ipairs(list) do
    if other == value then return true end
  end
  return false
end

---A body that is being asked has only the question's verbs.
---@param run Run
---@param me Body
---@param name string
---@return Verb?
function seam.verb_of(run, me, name)
  local verb = run.world.kind_named[me.kind].has_verb[name]
  if verb and me._asked and run.between_ticks and not is_among(name, me._asked.verbs) then return nil end
  if verb and (not verb.when or verb.when(me, run.w)) then return verb end
end

---@param verb Verb
---@param given table
---@return Step step, string? why
function seam.shape(verb, given)
  local step = { verb = verb.name, reason = given.reason }
  if step.reason ~= nil and (type(step.reason) ~= "string" or #step.reason > LONGEST_REASON) then
    return step, "a reason must be a short text"
  end
  for _, key in ipairs(verb.line_keys or NOTHING) do
    step[key.name] = given[key.name]
    if step[key.name] ~= nil and type(step[key.name]) ~= key.type then
      return step, key.name .. " must be " .. key.said
    end
  end
  return step, args.shape(verb.args, given, step)
end

---@param run Run
---@param me Body
---@param name string
---@return string
local function not_in_vocabulary(run, me, name)
  local known = {}
  for _, other in ipairs(keys.sorted(run.world.verb_named)) do
    if seam.verb_of(run, me, other) then known[#known + 1] = other end
  end
  return Body.label(me) .. " has no verb " .. show(name) .. ". " .. spelling.hint(name, known)
end

---@alias Naming { body: Body, name: string } A body, and one thing that it goes by.

---@param naming Naming
---@return string
local function name_in(naming) return naming.name end

---The bodies in sight that a name may mean, by their own names or by what they are called. Bodies that are called
---exactly alike cannot be told apart by any spelling, so the first stands for all.
---@param run Run
---@param name string
---@param grounding Grounding
---@return Body[]
local function perceived_as(run, name, grounding)
  local namings, in_sight, is_taken = {}, {}, {}
  local named = population.matching(run, name)
  for _, id in ipairs(grounding.ids) do
    local body = run.by_id[id]
    if body then
      in_sight[body] = true
      namings[#namings + 1] = { body = body, name = Body.label(body) }
      if is_among(body, named) then namings[#namings + 1] = { body = body, name = Body.name(body) } end
    end
  end
  -- Those out of sight compete too, so that the name of one who is absent never falls to a near namesake.
  for _, body in ipairs(named) do
    if not in_sight[body] then namings[#namings + 1] = { body = body, name = Body.name(body) } end
  end
  local found = {}
  for _, naming in ipairs(names.matching(name, namings, name_in)) do
    if in_sight[naming.body] and not is_taken[naming.name] and not is_among(naming.body, found) then
      found[#found + 1] = naming.body
      is_taken[naming.name] = true
    end
  end
  return found
end

---@param run Run
---@param reference any
---@param grounding? Grounding
---@return Body? body, string? ambiguity
local function body_meant(run, reference, grounding)
  if type(reference) ~= "string" then
    local body = population.find(run, reference)
    return body and (not grounding or is_among(body.id, grounding.ids)) and body or nil
  end
  local found = grounding and perceived_as(run, reference, grounding) or population.matching(run, reference)
  if found[2] then return nil, names.ambiguity(reference, found, Body.label) end
  return found[1]
end

---@param run Run
---@param me Body
---@param arg Arg
---@param value any
---@param grounding? Grounding
---@return any value with a name turned into its body or object
---@return string? why
local function grounded(run, me, arg, value, grounding)
  if arg.lookup then
    local meant, why = arg.lookup:meant(me, value)
    return meant or value, why
  elseif arg.type == "body" then
    local body, ambiguity = body_meant(run, value, grounding)
    if arg.unseen and not (body or ambiguity) then
      body, ambiguity = body_meant(run, value)
    end
    if ambiguity then return value, ambiguity end
    -- The same words whether or not it exists, so that a refusal tells nothing of what is out of sight.
    if not body then return value, show(value) .. " is no one that " .. Body.label(me) .. " could see" end
    if arg.where and not arg.where(body, me, run.w) then
      return value, show(body) .. " cannot be named as " .. arg.name
    end
    return body
  elseif arg.type == "place" then
    local space = run.world.space
    local unseen = grounding and not space:sees(grounding, value, run.world.kind_named[me.kind].sight)
    if unseen or not space:holds(value) then
      return value, show(value.x) .. "," .. show(value.y) .. " is no place that " .. Body.label(me) .. " could see"
    end
  elseif arg.of then
    local list = {}
    for i, item in ipairs(value) do
      local each, why = grounded(run, me, arg.of, item, grounding)
      if why then return value, why end
      if arg.is_distinct and is_among(each, list) then return value, show(each) .. " is named twice in " .. arg.name end
      list[i] = each
    end
    return list
  end
  return value
end

---Turns each name in the step into its body.
---@param run Run
---@param me Body
---@param verb Verb
---@param step Step
---@param grounding? Grounding none for a habit or a step that has come due, whose bodies are known
---@param is_later? boolean whether other steps come first, which may change the nearest thing of a name
---@return string? why
local function ground(run, me, verb, step, grounding, is_later)
  for _, arg in ipairs(verb.args) do
    local value, why = grounded(run, me, arg, step[arg.name], grounding)
    if why then return why end
    if not (is_later and (arg.of or arg).lookup) then step[arg.name] = value end
  end
  if verb.speech and run.world.parts.notes and step.about and not run.world.mechanics.notes.about(me, step.about) then
    return Body.label(me) .. " has no note about " .. show(step.about)
  end
end

---@param run Run
---@param me Body
---@param verb Verb
---@param arg Arg
---@param value any
---@param may_walk? boolean
---@return string? why
local function too_far(run, me, verb, arg, value, may_walk)
  if arg.of then
    for _, item in ipairs(value) do
      local why = too_far(run, me, verb, arg.of, item)
      if why then return why end
    end
  end
  if arg.lookup then return arg.lookup:out_of_reach(me, value, may_walk) end
  if arg.type == "body" and not value.alive then return Body.label(value) .. " is gone" end
  local within = arg.within or verb.speech and arg.type == "body" and run.world.kind_named[me.kind].sight
  local distance = within and run.world.space.distance(me, value) or 0
  if not within or distance <= within then return nil end
  if may_walk then return walking.hindrance(run, me, value, arg.unseen) end
  local what = arg.type == "body" and Body.label(value) or "that place"
  if distance == math.huge then return "no links lead to " .. what end
  local gap = numbers.fixed(distance, run.world.space.is_linked and distance % 1 == 0 and 0 or 1)
  return format("%s is %s %s off, and %s reaches %s", what, gap, run.world.space.unit, verb.name, show(within))
end

---@param run Run
---@param me Body
---@param verb Verb
---@param step Step
---@param may_walk? boolean whether a target that can be walked to will do
---@return string? why a body or place that the step names is gone or too far
function seam.out_of_reach(run, me, verb, step, may_walk)
  for _, arg in ipairs(verb.args) do
    local why = too_far(run, me, verb, arg, step[arg.name], may_walk and arg == verb.walk)
    if why then return why end
  end
end

---@param me Body
---@param verb Verb
---@param step Step
---@return string? why
local function unfit_object(me, verb, step)
  for _, arg in ipairs(verb.args) do
    local lookup = (arg.of or arg).lookup
    for _, value in ipairs(lookup and (arg.of and step[arg.name] or { step[arg.name] }) or NOTHING) do
      local why = lookup and lookup:unfit(me, value)
      if why then return why end
    end
  end
end

---@param run Run
---@param me Body
---@param verb Verb
---@param step Step
---@return string? why
local function reach(run, me, verb, step)
  local why = verb.names_things and (seam.out_of_reach(run, me, verb, step, true) or unfit_object(me, verb, step))
    or verb.check and verb.check(me, run.w, step)
  if why and type(why) ~= "string" then
    expect.value('what the check of verb "' .. verb.name .. '" returns', why, "string", verb.place, "check")
  end
  return why or nil
end

---Why a body could not now take a step that names places or objects. The law has no part in this.
---@param run Run
---@param me Body
---@param verb Verb
---@param step Step
---@return string? why
function seam.unavailable(run, me, verb, step) return ground(run, me, verb, step) or reach(run, me, verb, step) end

---@param clause Clause
---@return string
local function cite(clause) return format("clause %d: %s", clause.number, clause.sentence) end

---Judges a step at the moment it is to start, whether a plan or a habit offers it.
---@param run Run
---@param me Body
---@param verb Verb
---@param step Step
---@return string? check, string? why, integer? clause
function seam.due(run, me, verb, step)
  local has_conditions = verb.when or verb.names_things or verb.clauses or verb.check or me._asked
  if not has_conditions and run.world.kind_named[me.kind].has_verb[verb.name] then return end
  if not seam.verb_of(run, me, verb.name) then
    return "vocabulary", Body.label(me) .. " cannot " .. verb.name .. " now"
  end
  local why = verb.names_things and ground(run, me, verb, step)
  if why then return "grounding", why end
  local clause = verb.clauses and law.forbids(me, verb, step)
  if clause then return "law", cite(clause), clause.number end
  why = reach(run, me, verb, step)
  if why then return "reach", why end
end

---@param check string
---@param index? integer
---@param why string
---@return Verdict
local function refused(check, index, why)
  return { ok = false, check = check, step = index, why = index and format("step %d: %s", index, why) or why }
end

---@param world Compiled
---@param proposed any
---@return Verdict? refusal, Step[]? plan, integer? span
local function shape_plan(world, proposed)
  local plan, span, limits = {}, 0, world.seam
  if type(proposed) ~= "table" or proposed[1] == nil then
    return refused("shape", nil, "a plan is a list of one or more steps")
  end
  if #keys.sorted(proposed) > limits.max_steps then
    return refused("shape", nil, "a plan has at most " .. show(limits.max_steps) .. " steps")
  end
  for index = 1, #keys.sorted(proposed) do
    local given = proposed[index]
    if type(given) ~= "table" or type(given.verb) ~= "string" then
      return refused("shape", index, "a step is a table with a verb")
    end
    local verb = world.verb_named[given.verb]
    plan[index] = { verb = given.verb }
    if verb then
      local why
      plan[index], why = seam.shape(verb, given)
      if why then return refused("shape", index, why) end
      span = span + verbs.span(verb, plan[index])
    end
  end
  if span > limits.horizon_ticks then
    local horizon = show(limits.horizon_ticks)
    return refused("shape", nil, "the plan spans " .. show(span) .. " ticks, past the horizon of " .. horizon)
  end
  return nil, plan, span
end

---@param run Run
---@param me Body
---@param proposed any
---@param grounding Grounding
---@return Verdict verdict, Step[]? plan
function seam.judge(run, me, proposed, grounding)
  local world = run.world
  local refusal, plan, span = shape_plan(world, proposed)
  if not plan then
    return refusal --[[@as Verdict]]
  end
  if me._asked and plan[2] then return refused("shape", nil, "the answer to a question is one step") end
  if world.kind_named[me.kind].turns and not me._asked then
    return refused("vocabulary", nil, Body.label(me) .. " acts only when asked")
  end

  for index, step in ipairs(plan) do
    if not seam.verb_of(run, me, step.verb) then
      return refused("vocabulary", index, not_in_vocabulary(run, me, step.verb))
    end
  end
  for index, step in ipairs(plan) do
    local why = ground(run, me, world.verb_named[step.verb], step, grounding, index > 1)
    if why then return refused("grounding", index, why) end
  end
  for index, step in ipairs(plan) do
    local verb = world.verb_named[step.verb]
    local clause = verb.clauses and law.forbids(me, verb, step)
    if clause then
      refusal = refused("law", index, cite(clause))
      refusal.clause = clause.number
      return refusal
    end
  end
  -- Later steps may depend on earlier ones, so their reach is judged when they come due.
  local why = not me.alive and Body.label(me) .. " is gone" or reach(run, me, world.verb_named[plan[1].verb], plan[1])
  if why then return refused("reach", 1, why) end

  local age = run.w.tick - grounding.tick
  if age > world.seam.fresh_ticks then
    local cap = show(world.seam.fresh_ticks)
    return refused("freshness", nil, "it landed " .. show(age) .. " ticks after it was asked, past the cap of " .. cap)
  end
  return { ok = true, ticks = span }, plan
end

return seam
