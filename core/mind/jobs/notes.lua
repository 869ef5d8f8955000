-- What is on a body's mind: its notes in its prompts, and a note taken from words that carried none.
local Body = require("world.values.body")
local judge = require("mind.judge")
local keys = require("keys")
local plain = require("world.values.copy")
local population = require("world.sim.population")
local schema = require("mind.schema")
local text = require("mind.text")
local times = require("world.values.times")

local LONGEST_NOTE, LONGEST_TOPIC = 160, 30
local DAYS = { "today", "tomorrow" }

local NOTE = [[
You are {name}. {persona}
{situation}
{transcript}
Note in one sentence, with names, what {speaker} has just told you or asked of you.
{agreed}]]

---@param run Run
---@param me Body
---@param note Note
---@return string
local function as_line(run, me, note)
  local source = note.from and " You heard this from " .. population.label_of(run, note.from) .. "." or ""
  local decision = note.going and " You will be there." or note.going == false and " You will not go." or ""
  local reason = note.going == false and note.reason and ' Your reason: "' .. note.reason .. '"' or ""
  return "- " .. run.world.mechanics.notes:in_words(me, note) .. source .. decision .. reason
end

---An intention stays until it is done or past. Of hearsay, only the latest is carried.
---@param me Body
---@param w World
---@param asking Asking
---@return string?
local function on_its_mind(me, w, _, _, asking)
  local run, lines, room = asking.agenda.run, {}, asking.agenda.settings.prompt_notes
  local notes = run.world.mechanics and run.world.mechanics.notes
  local list = notes and notes.of(me) or {}
  for i = #list, 1, -1 do
    local note = list[i]
    local is_intention = note.going or not note.from
    local has_own_place = note.topic ~= nil and note.topic == asking.cause.topic
    local is_over = notes and notes.is_past(note, w.tick) and (asking.job or {}).name ~= "interview"
    if not (is_over or has_own_place) and (is_intention or room > 0) then
      table.insert(lines, 1, as_line(run, me, note))
      room = room - (is_intention and 0 or 1)
    end
  end
  return lines[1] and "On your mind:\n" .. table.concat(lines, "\n")
end

---@type Job
local take = { ---@diagnostic disable-line: missing-fields
  name = "note",
  part = "notes",
  role = "hero",
  pace = "prompt",
  prompt = { text = NOTE, slots = { "transcript", "speaker", "agreed" } },
  is_brief = true,
  keeps_place = true,
}

---What a player types carries no note, and where notes go by words no line does.
function take.witnessed(event, agenda)
  local mind, run = event.speech and agenda.minds[event.speech.to or false], agenda.run
  local is_typed = (run.by_id[event.by or false] or {}).player and not (event.data or {}).about
  local has_only_words = is_typed or run.world.parts.notes == "words"
  if not (mind and has_only_words) then return end
  mind.unnoted = mind.unnoted or {}
  mind.unnoted[event.by] = { from = event.by, since = event.tick, is_typed = is_typed or nil }
end

---@param me Body
---@param speaker integer
---@param run Run
---@return Note? appointment the latest that it has on that body's word
local function agreed_with(me, speaker, run)
  local notes = run.world.mechanics.notes --[[@as Notes]]
  local latest
  for _, note in ipairs(notes.of(me)) do
    if note.going and note.from == speaker and not notes.is_past(note, run.w.tick) then latest = note end
  end
  return latest
end

---It comes after the answer, which a player is waiting for, and which says whether the body agreed.
function take.due(me, _, mind, agenda)
  local speaker = not mind.answer and keys.sorted(mind.unnoted or {})[1]
  if not speaker then return nil end
  local cause, surroundings = plain.shallow(mind.unnoted[speaker]), agenda.run.world.mechanics.surroundings
  cause.speaker, cause.places = population.label_of(agenda.run, speaker), surroundings and surroundings:haunts(me) or {}
  local agreed = agreed_with(me, speaker, agenda.run)
  cause.agreed = agreed
    and "You had agreed earlier to be " .. agenda.run.world.mechanics.notes:details(me, agreed) .. "."
  return cause
end

---@return string[] words for each hour of the day, from midnight
local function hours()
  local list = {}
  for hour = 0, 23 do
    list[hour + 1] = times.hour_words(hour)
  end
  return list
end

---Offered "none" in place of a meeting, a small model takes it every time. So it says whether there is one, and then
---has to name a time and a place either way.
---@param places string[] none where no meeting could be kept
---@param has_agreed boolean whether there is an earlier meeting, which these words may call off or move
---@return string
local function note_schema(places, has_agreed)
  local can_meet = places[1] ~= nil
  -- stylua: ignore
  return schema.object({
    "note", schema.text(LONGEST_NOTE),
    "proposes_meeting", can_meet and schema.BOOLEAN,
    "puts_off_earlier_meeting", has_agreed and schema.BOOLEAN,
    "start_day", can_meet and schema.choice(DAYS),
    "start_hour", can_meet and schema.choice(hours()),
    "start_place", can_meet and schema.choice(places),
    "topic", schema.text(LONGEST_TOPIC),
    "worth_telling_others", schema.BOOLEAN,
    "you_agreed", can_meet and schema.BOOLEAN,
  })
end

---@param thought Thought
---@param plan table
---@return integer? tick unless that hour is over
local function tick_named(thought, plan)
  local calendar, day = thought.reading.calendar, ({ today = 0, tomorrow = 1 })[plan.start_day or false]
  if not (calendar and day) then return nil end
  day = day + times.day_and_hour(calendar, thought.tick)
  for i, words in ipairs(hours()) do
    -- "Tonight at midnight" falls on the next day.
    local is_tonight = i <= times.DAWN and times.tick_at(calendar, day, i) <= thought.tick
    local hour = i - 1 + (is_tonight and 24 or 0)
    if words == plan.start_hour and times.tick_at(calendar, day, hour + 1) > thought.tick then
      return times.tick_at(calendar, day, hour)
    end
  end
end

---@param thought Thought
---@param answer table
---@return Result?
local function note_of(thought, answer)
  local cause, plan = thought.cause, answer.proposes_meeting == true and answer or {}
  local note = { from = cause.from, text = text.tidied(answer.note, LONGEST_NOTE) }
  note.topic = answer.worth_telling_others == true and text.tidied(answer.topic, LONGEST_TOPIC) or nil
  local place, at = plain.by_name(cause.places)[plan.start_place or false], tick_named(thought, plan)
  if place and at then
    note.place, note.at = place.place, at
    -- What it told the player stands. An invitation that it did not take up from another is still to be decided.
    if plan.you_agreed == true or cause.is_typed or not note.topic then note.going = plan.you_agreed == true end
  end
  note.calls_off = cause.agreed and answer.puts_off_earlier_meeting == true or nil
  return note.text and { data = note }
end

function take.run(thought)
  local cause = thought.cause
  return thought:transcript({ with = cause.from, most = thought.settings.conversation_lines }, function(lines)
    return thought:chat({
      slots = { transcript = thought.quoted(lines), speaker = cause.speaker, agreed = cause.agreed },
      schema = note_schema(thought.reading.calendar and plain.names(cause.places) or {}, cause.agreed ~= nil),
      max_tokens = thought.models.small.max_tokens,
    }, function(answer) return note_of(thought, answer) end)
  end)
end

local TAKEN = {
  text = "filled",
  topic = "filled?",
  from = "count",
  place = "filled?",
  at = "integer?",
  going = "boolean?",
  calls_off = "boolean?",
}

function take.judge(data, me, run)
  local refusal = judge.shape("a note", data, TAKEN) or data.place and judge.place(run, me, data.place)
  if refusal then return refusal end
  if data.going ~= nil and not (data.place and data.at) then
    return judge.refusal("shape", "an appointment needs a place and a time")
  end
  if not (me._heard and me._heard[data.from]) then
    return judge.refusal("grounding", Body.label(me) .. " has heard nothing from that body")
  end
end

function take.landed(mind, landing, agenda)
  local from, mechanics, data = landing.cause.from, agenda.run.world.mechanics, landing.result.data
  local unnoted = from and (mind.unnoted or {})[from]
  if unnoted and unnoted.since == landing.cause.since then mind.unnoted[from] = nil end
  if not (landing.verdict.ok and mechanics) then return end
  local taken = plain.shallow(data)
  taken.going, taken.calls_off = nil, nil
  local called_off = data.calls_off and agreed_with(landing.body, data.from, agenda.run)
  if called_off then called_off.going = false end
  local note = mechanics.notes:at_same_time(landing.body, taken) or mechanics.notes:add(landing.body, taken)
  note.heard_by[data.from] = true
  -- With no schedule, nothing would take it there. And to be asked about a plan is not to give it up.
  if mechanics.schedules and data.going ~= nil and not note.going and note ~= called_off then
    note.going = data.going
  end
end

return { jobs = { take }, slots = { { name = "notes", part = "notes", text = on_its_mind } } }
