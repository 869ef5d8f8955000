-- Whether a body will go where a note says. If so, the note is an appointment, and its schedule takes it there.
local Body = require("world.values.body")
local judge = require("mind.judge")
local population = require("world.sim.population")
local schema = require("mind.schema")
local text = require("mind.text")

local LONGEST_REASON, WEIGHT = 140, 6
local GO, STAY_AWAY = "I will go", "I will not go"
local LOOKS_FOR_CLASHES = 8

local TEMPLATE = [[
You are {name}. {persona}
{ties}
{notes}
{memories}
{situation}
{news}
{clashes}
Will you go? Say why or why not in one short sentence, as {name} would, and then decide.]]

---No small model saw that two times overlap, so it is told.
---@param mechanics Mechanics
---@param me Body
---@param note Note
---@return string
local function clashes(mechanics, me, note)
  local function at(place) return mechanics.surroundings:at(me, place) end
  for _, other in ipairs(mechanics.notes.of(me)) do
    local overlaps = other.going and other.at < note.at + note.ticks and note.at < other.at + other.ticks
    if overlaps and other.place ~= note.place then
      return "It clashes: you have promised to be " .. at(other.place) .. " at that time."
    end
  end
  for look = 0, LOOKS_FOR_CLASHES - 1 do
    local tick = note.at + math.floor(look * note.ticks / LOOKS_FOR_CLASHES)
    local block = mechanics.schedules:block_at(me, math.max(tick, mechanics.live.w.tick))
    local verb = block and mechanics.world.verb_named[block.activity]
    if block and verb and verb.activity and (verb.duty or verb.asleep) then
      if block.place == note.place then return "At that time you should be " .. verb.activity .. " there." end
      local when = look == 0 and "at that time" or "before it is over"
      return "It clashes: " .. when .. " you should be " .. verb.activity .. " " .. at(block.place) .. "."
    end
  end
  return "Nothing clashes: you have no work and no other plans at that time."
end

---@type Job
local decide = { ---@diagnostic disable-line: missing-fields
  name = "decide",
  part = "notes",
  role = "hero",
  pace = "prompt",
  prompt = { text = TEMPLATE, slots = { "news", "clashes" } },
  is_brief = true,
  keeps_place = true,
}

---It comes before an answer, so that the words can agree with it. Only the player is answered first.
function decide.due(me, w, mind, agenda)
  local run = agenda.run
  local mechanics = run.world.mechanics --[[@as Mechanics]]
  if not mechanics.schedules or (mind.answer or {}).urgent then return nil end
  for _, note in ipairs(mechanics.notes.of(me)) do
    local is_open = note.topic and note.place and note.at and note.going == nil and not note.is_undecidable
    if is_open and not mechanics.notes.is_past(note, w.tick) then
      local told = note.from and "You have heard from " .. population.label_of(run, note.from) .. ": " or ""
      return {
        topic = note.topic,
        since = note.since,
        people = note.from and { note.from, note.origin ~= note.from and note.origin or nil } or {},
        news = told .. mechanics.notes:in_words(me, note),
        clashes = clashes(mechanics, me, note),
      }
    end
  end
end

function decide.run(thought)
  local cause = thought.cause
  return thought:recall(cause.news, function(recalled)
    return thought:chat({
      recalled = recalled,
      slots = { news = cause.news, clashes = cause.clashes },
      schema = schema.object({ "reason", schema.text(LONGEST_REASON), "verdict", schema.choice({ GO, STAY_AWAY }) }),
      max_tokens = thought.models.small.max_tokens,
    }, function(answer)
      local reason = text.tidied(answer.reason, LONGEST_REASON)
      if not reason or answer.verdict ~= GO and answer.verdict ~= STAY_AWAY then return nil end
      return { data = { topic = cause.topic, going = answer.verdict == GO, reason = reason } }
    end)
  end)
end

function decide.judge(data, me, run)
  local refusal = judge.shape("a decision", data, { topic = "filled", going = "boolean", reason = "filled" })
  local note = not refusal and run.world.mechanics.notes.about(me, data.topic)
  if note and note.place and note.at then return nil end
  return refusal or judge.refusal("grounding", Body.label(me) .. " has no note of a place and time for " .. data.topic)
end

function decide.landed(_, landing, agenda)
  local me, data, is_ok = landing.body, landing.result.data, landing.verdict.ok
  local note = agenda.run.world.mechanics.notes.about(me, is_ok and data.topic or landing.cause.topic)
  if not note then return end
  -- Asked again, it would give the same answer.
  note.is_undecidable = not is_ok or nil
  if not is_ok then return end
  note.going, note.reason = data.going, data.reason
  local words = Body.label(me) .. (data.going and " decided to go to " or " decided not to go to ") .. data.topic
  agenda.run.w:event("decision", { text = words, data = data, by = me, to = me, weight = WEIGHT })
end

return { jobs = { decide } }
