-- Asks for one line of speech, and reads it. The keys of its answer sort in the order in which they should be chosen:
-- whom to speak to and what to bring up, the words, and only then what follows from them.
local answers = require("mind.answer")
local plain = require("world.values.copy")
local prompt = require("mind.prompt")
local schema = require("mind.schema")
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
---@field people? integer[] those whom it may go to
---@field topics? Topic[] that it may be about
---@field conversation? integer that it is part of

---@alias Listener { id: integer, name: string }

local line = {}

local SILENCE, NOTHING = "say nothing", "nothing"
local TELL_IN_FULL = " If you do, say what it is, with any place and time."
local EARLIER_LINES = 2
-- News needs room for what, where and when.
local NEWS_TOKENS = 16

---How and to whom a body could say a line: to the one it owes, or to those who lack the news, nearest first.
---@param reading Reading
---@param want Want
---@return MenuVerb?, Listener[] listeners
function line.address(reading, want)
  local verbs, is_present, is_offered = {}, plain.set(want.present or {}), want.people and plain.set(want.people)
  for _, verb in ipairs(reading.menu) do
    if verb.speech and verb.args[2] then verbs[#verbs + 1] = verb end
  end
  for _, verb in ipairs(verbs) do
    if verb.name == want.verb then verbs = { verb } end
  end
  for _, verb in ipairs(verbs) do
    local listeners, may_hear = {}, plain.set(verb.args[1].options or {})
    for _, other in ipairs(reading.sight) do
      local is_meant = other.id == want.to or not (want.to or is_present[other.id])
      if
        is_meant
        and may_hear[other.name]
        and (is_offered and is_offered[other.id] or not (is_offered or listeners[1]))
      then
        listeners[#listeners + 1], may_hear[other.name] = other, nil
      end
    end
    if listeners[1] then return verb, listeners end
  end
  return nil, {}
end

---@param thought Thought
---@param verb MenuVerb
---@return TextLimits
local function limits_of(thought, verb)
  local tokens = thought.models.hero.max_tokens + ((thought.cause.topics or {})[1] and NEWS_TOKENS or 0)
  return thought:text_limits(schema.line_length(tokens, verb.args[2].max))
end

---@param thought Thought which has had its answer
---@param value any that answer, decoded
---@param verb MenuVerb
---@param listener integer
---@return Result?
function line.read(thought, value, verb, listener)
  local limits, answer = limits_of(thought, verb), thought.answer or {}
  local longest = schema.declared_limit(limits, verb.name, verb.args[2].name) or limits.usual
  local whole = type(value) == "table" and type(value.say) == "string" and value.say
  local words = whole or answer.cut and text.so_far(answer.text, "say") or ""
  if strings.trim(words) == "" then return nil end
  if not whole or text.length(words) == longest then words = text.rounded_off(words) end
  return { steps = { { verb = verb.name, [verb.args[1].name] = listener, [verb.args[2].name] = strings.trim(words) } } }
end

---The verbs that could be done to a listener along with a line, such as handing something over.
---@param thought Thought
---@param listener Listener
---@return MenuVerb[]
local function deeds_for(thought, listener)
  local deeds = {}
  for _, verb in ipairs(thought.cause.conversation and thought.reading.menu or {}) do
    local target = verb.args[1]
    if not verb.speech and target and target.type == "body" and plain.set(target.options)[listener.name] then
      deeds[#deeds + 1] = plain.clone(verb)
      deeds[#deeds].args[1].options = { listener.name }
    end
  end
  return deeds
end

---@class Intent One thing that a body may set out to do with a line.
---@field name string
---@field listener? Listener
---@field topic? string

---Whom to speak to and what to bring up are one choice, so that no one is told what they are known to have heard.
---@param listeners Listener[]
---@param topics Topic[]
---@param may_decline boolean
---@return Intent[]
local function intents_of(listeners, topics, may_decline)
  local intents = {}
  local function add(name, to, topic) table.insert(intents, { name = name, listener = to, topic = topic }) end
  for _, topic in ipairs(topics) do
    for _, listener in ipairs(listeners) do
      local is_news = plain.set(topic.unaware)[listener.name]
      if is_news then add("tell " .. listener.name .. " about " .. topic.name, listener, topic.name) end
    end
  end
  local aside = intents[1] and " about something else" or ""
  for _, listener in ipairs(listeners) do
    add("talk to " .. listener.name .. aside, listener)
  end
  if may_decline then add(SILENCE) end
  return intents
end

---@class LineForm What a model is offered for one line.
---@field verb MenuVerb
---@field listeners Listener[]
---@field intents Intent[]
---@field deeds MenuVerb[]
---@field is_last boolean whether the conversation has run its length
---@field may_end boolean

---@param thought Thought
---@return LineForm?
local function form_of(thought)
  local want = thought.cause
  local chooses_listener = want.people ~= nil and not want.to
  local stops = want.conversation ~= nil or chooses_listener
  local verb, listeners = line.address(thought.reading, want)
  if not verb then return nil end
  local is_last = stops and not want.urgent and want.depth >= thought.settings.conversation_lines
  return {
    verb = verb,
    listeners = listeners,
    intents = intents_of(listeners, want.topics or {}, chooses_listener),
    deeds = deeds_for(thought, listeners[1]),
    is_last = is_last,
    may_end = stops and want.to ~= nil and not is_last,
  }
end

---@param form LineForm
---@param limits TextLimits
---@return string
local function schema_of(form, limits)
  local deed = form.deeds[1] and schema.any_of({ schema.choice({ NOTHING }), schema.step(form.deeds, limits) })
  -- stylua: ignore
  return schema.object({
    "intent", form.intents[2] ~= nil and schema.choice(plain.names(form.intents)),
    "say", schema.text_argument(form.verb, form.verb.args[2], limits),
    "then", form.may_end and schema.choice({ "stay", "leave" }),
    "with", deed or false,
  })
end

---@param thought Thought
---@param form LineForm
---@param value any
---@return Result?
local function result_of(thought, form, value)
  -- One that was cut short in its words has made its choice already.
  local answer = type(value) == "table" and value or { intent = text.so_far(thought.answer.text, "intent") }
  local intent = plain.by_name(form.intents)[answer.intent or false]
  -- With only one to speak to, words that come with no intent can still be said.
  intent = intent or not form.listeners[2] and { listener = form.listeners[1] } or nil
  if not intent then return nil end
  if not intent.listener then return { data = { intent = SILENCE } } end
  local words = { say = text.within(answer.say, form.verb.args[2].max) }
  local result = line.read(thought, words, form.verb, intent.listener.id)
  if not result then return nil end
  local step = result.steps[1]
  step.about = intent.topic
  step.last = form.is_last or form.may_end and answer["then"] == "leave" or nil
  if form.deeds[1] and type(answer.with) == "table" then result.steps[2] = answers.step(answer.with, form.deeds) end
  return thought.plan_of(result.steps)
end

---@param form LineForm
---@param want Want
---@return table<string, string?>
local function slots_of(form, want)
  local function described(topic)
    local details = topic.details and " (" .. topic.details .. ")" or ""
    local news, unaware = text.quoted(topic.name) .. details, table.concat(topic.unaware, " and ")
    -- Told that someone has not "heard" its own news, a small model passes that on as a rumour.
    if topic.is_own then return "You have yet to announce " .. news .. " to " .. unaware .. "." end
    return "You could tell " .. unaware .. " about " .. news .. "."
  end
  return {
    listener = prompt.listed(form.listeners, prompt.name_of, " or "),
    topics = (want.topics or {})[1] and prompt.listed(want.topics or {}, described, " ") .. TELL_IN_FULL,
    closing = form.is_last and "Now take your leave, and do not repeat what you have said." or nil,
  }
end

---What a listener said in earlier talks comes to mind whatever it scores, so that no one is met as a stranger twice.
---@param thought Thought
---@param listeners Listener[]
---@param transcript Recalled[]
---@param with_recalled fun(recalled: Recalled[]): table
---@return table request
local function recall(thought, listeners, transcript, with_recalled)
  local want, except = thought.cause, { thought.cause.heard }
  for _, entry in ipairs(transcript) do
    table.insert(except, entry.row.text)
  end
  -- The same rows throughout a conversation keep its prompts in the server's cache.
  local opening = transcript[1] and transcript[1].row
  local before = opening and opening.tick or want.since + (want.to and 0 or 1)
  local question = opening and opening.text
    or want.heard ~= "" and want.heard
    or prompt.listed(listeners, prompt.name_of)
  -- A body's own old lines stay out, as a model repeats them.
  local not_said = { by = thought.reading.id, before = thought.tick + 1 }
  local earlier =
    { before = before, latest = listeners[2] and 1 or EARLIER_LINES, except = except, not_said = not_said }
  return thought:lines_with(listeners, earlier, function(carried)
    local query = { question = question, except = except, before = before, not_said = not_said }
    return thought:recall_after(carried, query, with_recalled)
  end)
end

---@param thought Thought
---@return table
function line.run(thought)
  local want, form = thought.cause, form_of(thought)
  if not form then return {} end
  local template, limits = thought.parts.templates[thought.job.name], limits_of(thought, form.verb)
  local listener, slots = form.listeners[1], slots_of(form, want)
  local keys = (form.intents[2] and 2 or 0) + (form.may_end and 1 or 0) + 2 * #form.deeds
  local function ask(recalled)
    return thought:chat({
      recalled = recalled,
      slots = slots,
      schema = schema_of(form, limits),
      text_tokens = schema.long_text_tokens({ form.verb }, limits) + schema.TOKENS_PER_KEY * keys,
      -- Until it has chosen, its words are for no one.
      stream = { key = "say", to = not form.listeners[2] and listener.id or 0 },
      is_sampled = true,
    }, function(value) return result_of(thought, form, value) end)
  end
  local most = want.to and (want.conversation and thought.settings.recent_rows or thought.settings.conversation_lines)
    or 0
  local talk = { with = listener.id, conversation = want.conversation, most = most, except = want.heard }
  return thought:transcript(talk, function(transcript)
    slots.heard, slots.transcript = want.heard, thought.quoted(transcript)
    if not prompt.has_slot(template, "memories") then return ask({}) end
    return recall(thought, form.listeners, transcript, function(recalled)
      -- A world's template with no place for the transcript gets it among the memories.
      for _, entry in ipairs(prompt.has_slot(template, "transcript") and {} or transcript) do
        table.insert(recalled, 1, entry)
      end
      return ask(recalled)
    end)
  end)
end

return line
