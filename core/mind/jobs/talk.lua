-- Lines: the answer that a body owes, news that it passes on, and a greeting to start things off.
local schema = require("mind.schema")
local prompt = require("mind.prompt")
local strings = require("strings")
local text = require("mind.text")

---@class Want A line that a body is to say.
---@field heard string the row that prompts it
---@field since integer
---@field to? integer who is owed an answer. Any other line goes to whoever is near, and was not `present`
---@field present integer[] who was there when the news was told, and so need not hear it
---@field verb? string that the answer is owed for, so that a whisper is answered with one
---@field urgent? boolean whether it is owed to the player
---@field depth integer for an answer, its place in the conversation; for news, how many have passed it on

local talk = {}

local LINE = [[
You are {name}. {persona}
{memories}
Just now {heard}
What do you, {name}, answer to {listener}? One short sentence in your own words.]]

local RETELL = [[
You are {name}. {persona}
Earlier {heard}
{listener} has not heard this. Repeat the news to {listener}, with all its details, in one sentence.]]

local GREET = [[
You are {name}. {persona}
{memories}
You meet {listener}. What do you, {name}, say to {listener}? One short sentence in your own words.]]

---@param list any[]
---@param value any
---@return boolean
local function has(list, value)
  for _, item in ipairs(list) do
    if item == value then return true end
  end
  return false
end

---How and to whom a body could say a line: to the one it owes, or to the nearest who lacks the news.
---@param reading Reading
---@param want Want
---@return MenuVerb?, { id: integer, name: string }? listener
function talk.address(reading, want)
  local verbs = {}
  for _, verb in ipairs(reading.menu) do
    if verb.speech and verb.args[2] then verbs[#verbs + 1] = verb end
  end
  for _, verb in ipairs(verbs) do
    if verb.name == want.verb then verbs = { verb } end
  end
  for _, verb in ipairs(verbs) do
    for _, other in ipairs(reading.sight) do
      local is_meant = other.id == want.to or not want.to and not has(want.present, other.id)
      if is_meant and has(verb.args[1].options or {}, other.name) then return verb, other end
    end
  end
end

---@param thought Thought
---@param verb MenuVerb
---@return TextLimits
local function limits_of(thought, verb)
  return thought:text_limits(schema.line_length(thought.models.hero.max_tokens, verb.args[2].max))
end

---@param thought Thought which has had its answer
---@param value any that answer, decoded
---@param verb MenuVerb
---@param listener integer
---@return Result?
function talk.read(thought, value, verb, listener)
  local limits, answer = limits_of(thought, verb), thought.answer or {}
  local longest = schema.declared_limit(limits, verb.name, verb.args[2].name) or limits.usual
  local whole = type(value) == "table" and type(value.say) == "string" and value.say
  local words = whole or answer.cut and text.so_far(answer.text, "say") or ""
  if strings.trim(words) == "" then return nil end
  if not whole or text.length(words) == longest then words = text.rounded_off(words) end
  return { steps = { { verb = verb.name, [verb.args[1].name] = listener, [verb.args[2].name] = strings.trim(words) } } }
end

---@param thought Thought
---@return table
local function say_line(thought)
  local want, me, most = thought.cause, thought.reading.id, thought.settings.conversation_lines
  local verb, listener = talk.address(thought.reading, want)
  if not (verb and listener) then return {} end
  local limits = limits_of(thought, verb)
  local function ask(recalled)
    return thought:chat({
      recalled = recalled,
      slots = { heard = want.heard, listener = listener.name },
      schema = schema.object({ "say", schema.text_argument(verb, verb.args[2], limits) }),
      text_tokens = schema.long_text_tokens({ verb }, limits),
      stream = { key = "say", to = listener.id },
    }, function(value)
      local say = type(value) == "table" and text.within(value.say, verb.args[2].max) or nil
      return talk.read(thought, { say = say }, verb, listener.id)
    end)
  end
  if not prompt.has_memories(thought.parts.templates[thought.job.name]) then return ask({}) end

  -- What was just heard has its own place in the prompt. A body's own old lines stay out, as a model repeats them.
  local since = thought.tick - most * thought.seam.fresh_ticks
  return thought:rows({ since = since, except = { want.heard } }, function(rows)
    local conversation = {}
    for _, entry in ipairs(rows) do
      local said_by = entry.row.said_by
      if said_by == listener.id or said_by == me and has(entry.row.about, listener.id) then
        table.insert(conversation, entry)
      end
      if #conversation > most then table.remove(conversation, 1) end
    end
    local query = {
      question = want.heard ~= "" and want.heard or listener.name,
      except = { want.heard },
      not_said = { by = me, before = since },
    }
    return thought:recall_after(conversation, query, ask)
  end)
end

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
  -- Until the words are out, the body is asked for nothing else.
  if verb and verb.speech then mind.saying = { job = landing.job, depth = want.depth or 0, present = want.present } end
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
  if by_player or depth <= settings.conversation_lines and not (listener.answer or {}).urgent then
    local answer = { heard = event.text, since = event.tick, to = event.by, verb = event.name, depth = depth }
    answer.present, answer.urgent = {}, by_player
    if agenda.parts.job_named.line.enabled ~= false then agenda:owe(listener, answer) end
  end
  -- News is what the player says, or what is being passed on.
  local hops, verb =
    by_player and 0 or cause.job == "retell" and cause.depth + 1, agenda.run.world.verb_named[event.name]
  if not hops or hops >= settings.retell_hops or verb.memory and verb.memory.to ~= "sight" then return end
  local present = {}
  for _, ids in ipairs({ event.audience, cause.present or {} }) do
    for _, id in ipairs(ids) do
      present[#present + 1] = not has(present, id) and id or nil
    end
  end
  listener.news = { heard = event.text, since = event.tick, present = present, depth = hops }
end

---@param me Body
---@param want? Want
---@param agenda Agenda
---@return Want?
local function if_sayable(me, want, agenda)
  return want and (me.mind or talk.address(agenda:glance(me), want)) and want or nil
end

---@type Job[]
talk.jobs = {
  {
    name = "line",
    role = "hero",
    pace = "prompt",
    prompt = { text = LINE, slots = { "heard", "listener" } },
    for_any_mind = true,
    keeps_place = true,
    witnessed = hear,
    due = function(me, _, mind, agenda) return if_sayable(me, mind.answer, agenda) end,
    run = say_line,
    landed = landed,
  },
  {
    name = "retell",
    role = "hero",
    pace = "prompt",
    prompt = { text = RETELL, slots = { "heard", "listener" } },
    keeps_place = true,
    due = function(me, w, mind, agenda)
      local is_fresh = mind.news and w.tick - mind.news.since <= agenda.settings.retell_ticks
      return is_fresh and not mind.answer and if_sayable(me, mind.news, agenda)
    end,
    run = say_line,
    landed = landed,
  },
  {
    name = "greet",
    role = "hero",
    prompt = { text = GREET, slots = { "listener" } },
    is_rationed = true,
    keeps_place = true,
    due = function(me, w, mind, agenda)
      local every = agenda.settings.greet_ticks
      local is_time = every and mind.free_at <= w.tick and w.tick - (agenda.shared.last_greeting or 0) >= every
      return is_time and if_sayable(me, { heard = "", since = w.tick, present = {}, depth = 0 }, agenda)
    end,
    asked = function(agenda) agenda.shared.last_greeting = agenda.run.w.tick end,
    run = say_line,
    landed = landed,
  },
}

return talk
