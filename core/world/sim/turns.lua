-- Turn-taking. A body that has been asked holds the question in `_asked` until it answers, and its answer waits in
-- its mailbox until the next tick, so that all the answers land together and none can depend on another.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local population = require("world.sim.population")
local seam = require("world.sim.seam")
local steps = require("world.sim.steps")

---@class Question
---@field verbs string[]
---@field text string
---@field retries integer how often a refused answer is asked for again
---@field default? Step

local turns = {}

local RULES = { verbs = "names", text = "string", retries = "size?", default = "string|table?" }

---@param run Run
---@param bodies Body[]
---@param written any
function turns.ask(run, bodies, written)
  expect.keys("w:ask", written, RULES)
  local world = run.world
  local question = { verbs = copy.clone(expect.list_of(written.verbs)), text = written.text }
  question.retries = math.floor(written.retries or 1)
  for _, name in ipairs(question.verbs) do
    expect.known("w:ask", "verb", name, world.verb_named)
  end
  if written.default then
    local given = type(written.default) == "string" and { verb = written.default } or written.default
    local default, why = seam.shape(expect.known("w:ask's default", "verb", given.verb, world.verb_named), given)
    if why then faults.raise("w:ask's default: " .. why, nil, "default") end
    question.default = default
  end
  for _, body in ipairs(bodies) do
    if body.alive then
      body._asked, run.has_asked = question, true
    end
  end
end

---@param run Run
---@return { body: integer, text: string, verbs: string[], retries: integer }[]
function turns.waiting(run)
  local list = {}
  for _, body in ipairs(run.has_asked and not run.outcome and population.living(run) or {}) do
    local question = body._asked
    if question then
      list[#list + 1] = { body = body.id, text = question.text, verbs = question.verbs, retries = question.retries }
    end
  end
  return list
end

---@param run Run
---@param me Body
function turns.take_default(run, me)
  local default = me._asked and me._asked.default
  if not me._asked then return end
  me._asked, me._plan = nil, default and { copy.clone(default), unplanned = true } or nil
  run.counts.defaults = run.counts.defaults + 1
  steps.interrupt(run, me)
end

---@param run Run
---@param me Body one that has been asked
---@return boolean has_answered
function turns.answer_by_habit(run, me)
  local kind = run.world.kind_named[me.kind]
  run.acting = me
  local step = kind.habit and steps.habit_step(run, me, kind, me._asked)
  if step then
    me._asked, me._plan = nil, { step, unplanned = true }
    steps.interrupt(run, me)
  end
  run.acting = nil
  return step and true or false
end

---Answers for those whom no mind has answered for: by habit, or else by default.
---@param run Run
function turns.close(run)
  for _, me in ipairs(population.living(run)) do
    if me._asked and not turns.answer_by_habit(run, me) then
      run.acting = me
      turns.take_default(run, me)
    end
  end
  run.acting, run.has_asked = nil, false
end

return turns
