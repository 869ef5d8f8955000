-- Lines: the answer that a body owes, news that it passes on, and a greeting to start things off.
local activity = require("world.sim.activity")
local line = require("mind.line")
local openings = require("mind.openings")
local plain = require("world.values.copy")

-- From what changes least to what changes most, so that a server's cache serves most of a conversation's prompts.
local LINE = [[
You are {name}. {persona}
{ties}
{notes}
{memories}
{situation}
{transcript}
Just now {heard}
{topics}
{closing}
What do you, {name}, answer to {listener}? One or two short sentences, in the first person.]]

local RETELL = [[
You are {name}. {persona}
{situation}
Earlier {heard}
{listener} has not heard this. Repeat the news to {listener}, with all its details, in one sentence.]]

local GREET = [[
You are {name}. {persona}
{ties}
{notes}
{memories}
{situation}
{topics}
You, {name}, start a conversation with {listener}. What do you say? One or two short sentences, in the first person.]]

local SLOTS = { "heard", "listener", "transcript", "topics", "closing" }

---@param mind table
---@param landing Landing
---@param agenda Agenda
local function landed(mind, landing, agenda)
  local want, first = landing.cause, (landing.result.steps or {})[1]
  for _, key in ipairs({ "answer", "news" }) do
    local kept = mind[key]
    if kept and kept.since == want.since and kept.heard == want.heard and kept.to == want.to then mind[key] = nil end
  end
  local verb = landing.verdict.ok and first and agenda.run.world.verb_named[first.verb]
  local conversations = agenda.run.world.mechanics and agenda.run.world.mechanics.conversations
  if verb and verb.speech then
    -- Until the words are out, the body is asked for nothing else.
    mind.saying = { job = landing.job, depth = want.depth or 0, present = want.present }
  elseif conversations and want.to and not mind.answer then
    conversations:leave(landing.body)
  end
end

---Speech leaves its listener owing an answer, until the conversation has run its length.
---@param event Event
---@param agenda Agenda
local function hear(event, agenda)
  if not event.speech then return end
  local speaker, listener, settings = agenda.minds[event.by] or {}, agenda.minds[event.speech.to or 0], agenda.settings
  local cause, by_player = speaker.saying or {}, (agenda.run.by_id[event.by] or {}).player
  speaker.saying = nil
  if not listener then return end

  agenda:drop_if_stale(listener, event.tick)
  local depth = cause.job == "line" and cause.depth + 1 or 2
  local is_over = (event.data or {}).last or depth > settings.conversation_lines
  if by_player or not (is_over or (listener.answer or {}).urgent) then
    local answer = { heard = event.text, since = event.tick, to = event.by, verb = event.name, depth = depth }
    answer.present, answer.urgent, answer.conversation = {}, by_player, (event.data or {}).conversation
    if agenda.parts.job_named.line.enabled ~= false then agenda:owe(listener, answer) end
  end
  -- News is what the player says, or what is being passed on.
  local hops, verb =
    by_player and 0 or cause.job == "retell" and cause.depth + 1, agenda.run.world.verb_named[event.name]
  if
    agenda.parts.is_on.notes
    or not hops
    or hops >= settings.retell_hops
    or verb.memory and verb.memory.to ~= "sight"
  then
    return
  end
  local present, was_there = plain.shallow(event.audience), plain.set(event.audience)
  for _, id in ipairs(cause.present or {}) do
    present[#present + 1] = not was_there[id] and id or nil
  end
  listener.news = { heard = event.text, since = event.tick, present = present, depth = hops }
end

---@param me Body
---@param want? Want
---@param agenda Agenda
---@return Want?
local function if_sayable(me, want, agenda)
  return want and (me.mind or line.address(agenda:glance(me), want)) and want or nil
end

---@type fun(me: Body, w: World, mind: table, agenda: Agenda): Want?
local function answer_due(me, _, mind, agenda)
  local want = if_sayable(me, mind.answer, agenda)
  if not want then return nil end
  want = plain.shallow(want)
  want.people = { want.to }
  want.topics = openings.topics(me, want.people, agenda)
  return want
end

---Where no one stops to talk, one greeting now and then is enough for the whole world.
---@type fun(me: Body, w: World, mind: table, agenda: Agenda): Want?
local function greeting_due(me, w, mind, agenda)
  local every = agenda.settings.greet_ticks
  if not every then return nil end
  if agenda.parts.is_on.conversation then return if_sayable(me, openings.cause(me, mind, agenda), agenda) end
  if activity.is_asleep(agenda.run, me) then return nil end
  if mind.free_at > w.tick or w.tick - (agenda.shared.last_greeting or 0) < every then return nil end
  local want = { heard = "", since = w.tick, present = {}, depth = 1, claims = { "greeting" } }
  local listener = select(2, line.address(agenda:glance(me), want))[1]
  want.topics = listener and openings.topics(me, { listener.id }, agenda)
  return listener and want
end

---@type Job[]
local jobs = {
  {
    name = "line",
    part = "talk",
    role = "hero",
    pace = "prompt",
    prompt = { text = LINE, slots = SLOTS },
    is_brief = true,
    for_any_mind = true,
    keeps_place = true,
    witnessed = hear,
    due = answer_due,
    run = line.run,
    landed = landed,
  },
  {
    name = "retell",
    part = "talk",
    role = "hero",
    pace = "prompt",
    prompt = { text = RETELL, slots = SLOTS },
    is_brief = true,
    keeps_place = true,
    due = function(me, w, mind, agenda)
      local is_fresh = mind.news and w.tick - mind.news.since <= agenda.settings.retell_ticks
      return is_fresh and not mind.answer and if_sayable(me, mind.news, agenda)
    end,
    run = line.run,
    landed = landed,
  },
  {
    name = "greet",
    part = "talk",
    role = "hero",
    prompt = { text = GREET, slots = SLOTS },
    is_brief = true,
    keeps_place = true,
    due = greeting_due,
    asked = function(cause, agenda)
      agenda.shared.last_greeting = agenda.run.w.tick
      openings.reserve(cause, agenda, agenda.run.w.tick + agenda.seam.fresh_ticks)
    end,
    run = line.run,
    landed = function(mind, landing, agenda)
      openings.landed(mind, landing, agenda)
      landed(mind, landing, agenda)
    end,
  },
}

return { jobs = jobs }
