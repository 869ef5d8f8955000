-- Events, and who witnesses them. The host turns each event into one row for each of its audience.
local Body = require("world.values.body")
local args = require("world.sim.args")
local copy = require("world.values.copy")
local template = require("world.values.template")

local byte, char, concat, next, type = string.byte, string.char, table.concat, next, type

---@class Event
---@field tick integer
---@field name string
---@field text string
---@field weight integer
---@field by? integer the body that did it
---@field about integer[]
---@field audience integer[]
---@field data? table
---@field speech? { to?: integer, words: string, weights: integer[] } with a weight for each of the audience

---@alias Spoken { speaker: Body, listener?: Body, step: Step, audience: Body[], data: table } `data` goes on its rows

local witness = {}

local MOST_MERGED = 100
local QUOTE, APOSTROPHE, SPACE, DELETE = 34, 39, 32, 127

---@param bodies Body[]
---@return integer[]
local function ids_of(bodies)
  local ids = {}
  for i = 1, #bodies do
    ids[i] = bodies[i].id
  end
  return ids
end

---@param list Body[]
---@param body Body
local function include(list, body)
  for i = 1, #list do
    if list[i] == body then return end
  end
  list[#list + 1] = body
end

---The living bodies that can see a point.
---@param run Run
---@param point Point
---@return Body[]
function witness.onlookers(run, point) return run.farthest_sight > 0 and run.world.space:onlookers(point) or {} end

---@param run Run
---@param event table an Event, with bodies in `by`, `about` and `audience`, and no tick
---@param step? Step the one that it tells of
function witness.record(run, event, step)
  local by = event.by
  local audience = {}
  for _, body in ipairs(event.audience) do
    if body._known then audience[#audience + 1] = body.id end
  end
  event.tick, event.audience = run.w.tick, audience
  event.by, event.about = event.by and event.by.id, ids_of(event.about)
  if run.trace then run.trace:saw(event, step and by, step) end
  local events = run.report.events
  events[#events + 1] = event
  run.report.rows = (run.report.rows or 0) + #audience
end

---Notes who has come into sight since this body last looked.
---@param run Run
---@param me Body
---@param sight number
function witness.look(run, me, sight)
  if run.world.space.is_one_room then return end
  local tick, settings, seen = run.w.tick, run.world.witness, me._seen or {}
  local long_ago, others, met = tick - settings.forget_ticks, run.world.space:in_sight(me, sight), false
  me._seen, me._look = seen, tick + settings.look_ticks
  for i = 1, #others do
    local other = others[i]
    if (seen[other.id] or long_ago) <= long_ago then
      met = true
      local text, weight = Body.label(other) .. " came into sight", settings.sighting_weight
      witness.record(run, { name = "sighting", text = text, weight = weight, about = { other }, audience = { me } })
    end
    seen[other.id] = tick
  end
  if not met then return end
  for id, when in next, seen do
    if when <= long_ago then seen[id] = nil end
  end
end

---@param run Run
---@param me Body
---@param verb Verb
---@param step Step
---@return Body[] named, Body[] audience
local function parties(run, me, verb, step)
  local to = verb.memory and verb.memory.to or "sight"
  local named, audience = {}, to == "sight" and witness.onlookers(run, me) or {}
  include(audience, me)
  for _, other in ipairs(args.bodies(verb.args, step)) do
    include(named, other)
    if to ~= "me" then include(audience, other) end
  end
  return named, audience
end

---@param run Run
---@param me Body
---@param verb Verb
---@param step Step
local function write_step(run, me, verb, step)
  local named, audience = parties(run, me, verb, step)
  local data = copy.data(step)
  data.verb, data.reason = nil, nil
  witness.record(run, {
    name = verb.name,
    text = template.fill(verb.memory.text, me, step),
    weight = verb.memory.weight,
    by = me,
    about = named,
    audience = audience,
    data = next(data) and data or nil,
  }, step)
end

---Writes the repeats that a body has been merging.
---@param run Run
---@param me Body
function witness.flush(run, me)
  local merged = me._merged
  local verb = run.world.verb_named[merged.verb]
  me._merged = nil
  write_step(run, me, verb, merged)
end

---@param merged Step
---@param step Step
---@return boolean
local function repeats(merged, step)
  for key, value in next, step do
    local kind = type(value)
    if key ~= "reason" and (kind ~= type(merged[key]) or kind ~= "number" and merged[key] ~= value) then
      return false
    end
  end
  return merged.times < MOST_MERGED
end

---Writes down a finished step. Repeats of a merging verb become one row, with their numbers summed.
---@param run Run
---@param me Body
---@param verb Verb
---@param step Step
function witness.step(run, me, verb, step)
  local memory = verb.memory --[[@as table]]
  if memory.when and not memory.when(me, run.w, step) then return end
  if not memory.merge then return write_step(run, me, verb, step) end
  if me._merged and not repeats(me._merged, step) then witness.flush(run, me) end
  local merged = me._merged
  if not merged then
    step.times, me._merged = 1, step
    return
  end
  for key, value in next, step do
    if type(value) == "number" then merged[key] = merged[key] + value end
  end
  merged.times = merged.times + 1
end

---Words on one line with no double quote in them, so that they cannot step out of their quotation in a prompt.
---@param words string
---@return string
function witness.quotable(words)
  local out = {}
  for i = 1, #words do
    local code = byte(words, i)
    out[i] = char(code == QUOTE and APOSTROPHE or (code < SPACE or code == DELETE) and SPACE or code)
  end
  return concat(out)
end

---@param run Run
---@param me Body
---@param verb Verb
---@param step Step
function witness.speech(run, me, verb, step)
  local listener, words, settings = step[verb.speech.to or false], step[verb.speech.text], run.world.witness
  local named, audience = parties(run, me, verb, step)
  local weights = {}
  for _, other in ipairs(audience) do
    other._heard = other._heard or {}
    local is_first = other ~= me and not other._heard[me.id]
    other._heard[me.id] = true
    local weight = is_first and settings.first_heard_weight or settings.heard_weight
    -- Where a room is full of talk, other people's would crowd out a body's own.
    local is_overheard = run.world.parts.conversation and listener and other ~= me and other ~= listener
    if other._known then weights[#weights + 1] = is_overheard and math.ceil(weight / 3) or weight end
  end
  local spoken = { speaker = me, listener = listener, step = step, audience = audience, data = {} }
  if verb.line_keys then run.world.mechanics:run("spoken", spoken) end
  witness.record(run, {
    name = verb.name,
    data = next(spoken.data) and spoken.data or nil,
    text = Body.label(me)
      .. (listener and " said to " .. Body.label(listener) or " said")
      .. ': "'
      .. witness.quotable(words)
      .. '"',
    weight = settings.heard_weight,
    by = me,
    about = named,
    audience = audience,
    speech = { to = listener and listener.id, words = words, weights = weights },
  }, step)
  if not listener then return end
  if me._addressed_by == listener then me._addressed_by = nil end
  listener._addressed_by, listener._addressed_at = me, run.w.tick
  run.report.spoken = true
end

---@param run Run
---@param body Body
function witness.death(run, body)
  local text, weight = Body.label(body) .. " died", run.world.witness.death_weight
  witness.record(
    run,
    { name = "death", text = text, weight = weight, about = { body }, audience = witness.onlookers(run, body) }
  )
end

return witness
