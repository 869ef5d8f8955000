-- When a body that could stop to talk has a reason to, and whom and what it may choose from. Every limit is a body's
-- own, so a larger population does not make each one talk less.
local Body = require("world.values.body")
local activity = require("world.sim.activity")
local plain = require("world.values.copy")

local openings = {}

local MOST_COMPANY = 4
local LONG_AGO = -math.huge

---@class Topic
---@field name string
---@field details? string its place and time
---@field unaware string[] those who are not known to have heard of it
---@field is_own boolean

---What a body could tell some people, as far as it knows.
---@param me Body
---@param people integer[]
---@param agenda Agenda
---@return Topic[]
function openings.topics(me, people, agenda)
  local run, topics = agenda.run, {}
  local notes = agenda.parts.is_on.notes and run.world.mechanics.notes
  if not notes then return topics end
  for _, note in ipairs(notes.of(me)) do
    local unaware = {}
    for _, id in ipairs(note.topic and not notes.is_past(note, run.w.tick) and people or {}) do
      local other = not note.heard_by[id] and run.by_id[id]
      local is_there = other and note.place and (note.at or math.huge) <= run.w.tick and run.w:is_at(other, note.place)
      unaware[#unaware + 1] = other and not is_there and Body.label(other) or nil
    end
    if unaware[1] then
      table.insert(
        topics,
        { name = note.topic, details = notes:details(me, note), unaware = unaware, is_own = not note.from }
      )
    end
    if #topics > agenda.settings.prompt_notes then table.remove(topics, 1) end
  end
  return topics
end

---@param body Body
---@param agenda Agenda
---@return boolean
local function is_free(body, agenda)
  local run, mind = agenda.run, agenda.minds[body.id]
  if activity.is_talking(run, body) or activity.is_asleep(run, body) or activity.is_walking(run, body) then
    return false
  end
  if not mind then return body.player == true and not body.away end
  return (mind.approached_until or 0) <= run.w.tick and not (mind.saying or agenda:acts_every_tick(body))
end

---A body goes on bringing up news of its own. What it has heard moves it `retell_tries` times.
---@param me Body
---@param mind table
---@param agenda Agenda
---@return table? cause
function openings.cause(me, mind, agenda)
  local run, settings = agenda.run, agenda.settings
  local rested = run.w.tick - math.max(me._talked_at or LONG_AGO, mind.opened_at or LONG_AGO)
  if rested < settings.greet_ticks or not is_free(me, agenda) then return nil end
  local people, claims = {}, { me.id }
  for _, other in ipairs(agenda:glance(me).sight) do
    if not people[MOST_COMPANY] and is_free(run.by_id[other.id], agenda) then
      people[#people + 1], claims[#claims + 1] = other.id, other.id
    end
  end
  local has_reason, topics = rested >= settings.small_talk_ticks, openings.topics(me, people, agenda)
  for _, topic in ipairs(topics) do
    has_reason = has_reason or topic.is_own or ((mind.tries or {})[topic.name] or 0) < settings.retell_tries
  end
  if not (people[1] and has_reason) then return nil end
  return { heard = "", since = run.w.tick, present = {}, depth = 1, people = people, topics = topics, claims = claims }
end

---Until the answer lands, no one else sets out to talk to any of them.
---@param cause table
---@param agenda Agenda
---@param until_tick? integer
function openings.reserve(cause, agenda, until_tick)
  for _, id in ipairs(cause.claims or {}) do
    if agenda.minds[id] then agenda.minds[id].approached_until = until_tick end
  end
end

---@param mind table
---@param landing Landing
---@param agenda Agenda
function openings.landed(mind, landing, agenda)
  local mechanics, tries = agenda.run.world.mechanics, {}
  openings.reserve(landing.cause, agenda, nil)
  local was_offered = plain.by_name(landing.cause.topics or {})
  for _, note in ipairs(mechanics and mechanics.notes and mechanics.notes.of(landing.body) or {}) do
    if note.topic then
      tries[note.topic] = ((mind.tries or {})[note.topic] or 0) + (was_offered[note.topic] and 1 or 0)
    end
  end
  mind.opened_at, mind.tries = landing.tick, tries
end

return openings
