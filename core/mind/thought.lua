-- One job being done for one body. It does no I/O: each method gives a request as data, for the job to return, and
-- its function is called with the answer. It sees only what was so at the asking, however long the answers take.
local answers = require("mind.answer")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local json = require("json")
local keys = require("keys")
local plain = require("world.values.copy")
local prompt = require("mind.prompt")
local strings = require("strings")
local times = require("world.values.times")

---@class ChatOptions
---@field prompt? string
---@field slots? table
---@field recalled? Recalled[]
---@field schema? any
---@field max_tokens? integer
---@field text_tokens? number
---@field stream? table
---@field is_sampled? boolean whether it is, unless its role or its body has a temperature

---@class Row
---@field id integer
---@field tick integer
---@field body integer
---@field kind string
---@field event string
---@field text string
---@field weight integer
---@field about integer[]
---@field said_by? integer
---@field words? string what was said
---@field data? table

---@alias Recalled { row: Row, recency: number, weight: number, relevance: number, score: number }

---@class Query Which of a body's rows are wanted.
---@field question? string what relevance is measured against
---@field count? integer how many of the best; without it, all that fit, oldest first
---@field latest? integer only the last so many
---@field since? integer only those from this tick on
---@field before? integer only those before this tick
---@field between? integer only what this body and that one said to each other, or it to all
---@field conversation? integer only its lines
---@field except? string[] none with one of these texts
---@field except_events? string[] none that records one of these
---@field not_said? { by: integer, before: integer } none that this body said before that tick

---@class Result What a job comes to.
---@field steps? table[] a plan, for the seam
---@field statements? { text: string, evidence?: integer[] }[] rows for the body to remember
---@field data? any plain data for the job's `landed`
---@field unreadable? "empty"|"cut"|"malformed"

---@class Thought
---@field tick integer
---@field reading Reading
---@field cause table what made the job due
---@field settings table
---@field models table
---@field seam table
---@field job Job
---@field parts Parts
---@field slots table<string, string>
---@field seed integer
---@field declared_limits table<string, table<string, number>>
---@field shown? Recalled[] the rows in the last prompt
---@field answer? { text: string, cut: boolean } the last
local Thought = {}
Thought.__index = Thought

local BUILT_IN_SCORES = { "recency", "weight", "relevance" }
local QUERY = {
  question = "string?",
  count = "whole?",
  latest = "count?",
  since = "number?",
  before = "number?",
  between = "count?",
  conversation = "count?",
  except = "list?",
  except_events = "list?",
  not_said = "table?",
}
local CHAT = {
  prompt = "string?",
  slots = "table?",
  recalled = "list?",
  schema = "table|string|function?",
  max_tokens = "count?",
  text_tokens = "size?",
  stream = "table?",
  is_sampled = "boolean?",
}
local USUAL_TEMPERATURE = 0.6

---The best with different texts, best first; of equals, the newer.
---@param entries Recalled[]
---@param count integer
---@return Recalled[]
function Thought.best(entries, count)
  table.sort(entries, function(a, b) return a.score > b.score or a.score == b.score and a.row.id > b.row.id end)
  local best, seen = {}, {}
  for _, entry in ipairs(entries) do
    if #best < count and not seen[entry.row.text] then best[#best + 1] = entry end
    seen[entry.row.text] = true
  end
  return best
end

---A world's scorer takes the place of a built-in score of its name, and is otherwise added.
---@param entry Recalled
function Thought:rescore(entry)
  local extra = 0
  for _, scorer in ipairs(self.parts.scorers) do
    local score = scorer.score(entry.row, self)
    expect.value("what " .. expect.title("scorer", scorer) .. " returns", score, "number", scorer.place)
    if self.settings["recall_" .. scorer.name] and entry[scorer.name] then
      entry[scorer.name] = score
    else
      extra = extra + score
    end
  end
  entry.score = extra
  for _, name in ipairs(BUILT_IN_SCORES) do
    entry.score = entry.score + self.settings["recall_" .. name] * entry[name]
  end
end

---Rows as they were written, oldest first.
---@param query Query
---@param with_rows fun(rows: Recalled[]): table
---@return table request
function Thought:rows(query, with_rows)
  expect.keys("a query", query, QUERY, self.job.place)
  return { type = "recall", query = query, next = with_rows }
end

---What comes to mind, best first.
---@param query string|Query a question, or a query with or without one
---@param with_recalled fun(recalled: Recalled[]): table
---@return table request
function Thought:recall(query, with_recalled)
  if not self.parts.is_on.memory then return with_recalled({}) end
  query = type(query) == "string" and { question = query } or plain.shallow(query --[[@as table]])
  if self.job.is_brief and not query.except_events then
    -- Its prompt says who is in sight and what is on its mind already.
    query.except_events = self.parts.is_on.notes and { "sighting", "note", "decision" } or { "sighting" }
  end
  local count = query.count or self.settings.recall_rows
  -- The host can rank by the built-in scores alone, and then only the best need cross.
  query.count = not self.parts.scorers[1] and count or nil
  return self:rows(query, function(entries)
    for _, entry in ipairs(self.parts.scorers[1] and entries or {}) do
      self:rescore(entry)
    end
    return with_recalled(Thought.best(entries, count))
  end)
end

---The best few rows lose the thread of a talk, so `recent` rows are carried whole, and the best of the rest follow.
---@param recent Recalled[] oldest first
---@param query Query
---@param with_recalled fun(recalled: Recalled[]): table
---@return table request
function Thought:recall_after(recent, query, with_recalled)
  local carried = {}
  query.except = query.except or {}
  for i, entry in ipairs(recent) do
    carried[#recent + 1 - i], query.except[#query.except + 1] = entry, entry.row.text
  end
  return self:recall(query, function(recalled)
    for _, entry in ipairs(recalled) do
      carried[#carried + 1] = entry
    end
    return with_recalled(carried)
  end)
end

---The lines that have passed between the body and each of some others, oldest first for each.
---@param others { id: integer }[]
---@param query Query
---@param with_lines fun(lines: Recalled[]): table
---@return table request
function Thought:lines_with(others, query, with_lines)
  local lines = {}
  local function from(number)
    if not others[number] then return with_lines(lines) end
    local narrowed = plain.shallow(query)
    narrowed.between = others[number].id
    return self:rows(narrowed, function(rows)
      for _, entry in ipairs(rows) do
        table.insert(lines, entry)
      end
      return from(number + 1)
    end)
  end
  return from(1)
end

---The latest lines of a talk, oldest first: those of one `conversation`, or else those that passed `with` a body.
---@param talk { with: integer, most: integer, conversation?: integer, except?: string }
---@param with_lines fun(lines: Recalled[]): table
---@return table request
function Thought:transcript(talk, with_lines)
  if talk.most == 0 then return with_lines({}) end
  local query = { since = self.tick - talk.most * self.seam.fresh_ticks, except = { talk.except }, latest = talk.most }
  -- Two who part and at once speak again have not lost the thread.
  if talk.conversation then query.since = self.tick - self.seam.fresh_ticks end
  return self:lines_with({ { id = talk.with } }, query, function(between)
    if not talk.conversation then return with_lines(between) end
    return self:rows({ conversation = talk.conversation, except = query.except, latest = talk.most }, function(lines)
      for i = #between, 1, -1 do
        local is_earlier = (between[i].row.data or {}).conversation ~= talk.conversation
        if is_earlier and not lines[talk.most] then table.insert(lines, 1, between[i]) end
      end
      return with_lines(lines)
    end)
  end)
end

---@param lines Recalled[]
---@return string
function Thought.quoted(lines)
  return prompt.listed(lines, function(entry) return entry.row.text end, "\n")
end

---How long ago a tick was. With no clock, all that can be told is whether an answer to it would still be fresh.
---@param tick integer
---@param oldest integer of the ticks that are being told apart
---@return string?
function Thought:when(tick, oldest)
  if self.reading.calendar then return times.past_words(self.reading.calendar, self.tick, tick) end
  local fresh_from = self.tick - self.seam.fresh_ticks
  return tick < fresh_from and "earlier" or oldest < fresh_from and "just now" or nil
end

---@param usual number
---@return TextLimits
function Thought:text_limits(usual)
  return { declared = self.settings.full_texts and self.declared_limits or {}, usual = usual }
end

---@param schema table|string
---@param place? Place
---@return table
local function decoded(schema, place)
  local value = type(schema) == "string" and json.decode(schema) or schema
  if type(value) ~= "table" or value.type ~= "object" then
    faults.raise('a schema must be JSON with type = "object" at its root, as hosted models need', place)
  end
  return value --[[@as table]]
end

---Asks the job's model. With a schema the answer is decoded, and one that is not JSON ends the job as unreadable.
---@param asked ChatOptions
---@param with_answer fun(answer: any): table?
---@return table request
function Thought:chat(asked, with_answer)
  expect.keys("thought:chat", asked, CHAT, self.job.place)
  local role, context, reading = self.models[self.job.role or "small"], self.models.context_tokens, self.reading
  local template = expect.known("thought:chat", "prompt", asked.prompt or self.job.name, self.parts.templates)
  -- However long the texts may be, the prompt needs room too.
  local tokens = (asked.max_tokens or role.max_tokens) + math.min(asked.text_tokens or 0, math.floor(context / 2))
  local slots = plain.shallow(self.slots)
  for name, value in next, asked.slots or {} do
    slots[name] = value
  end
  local schema, form
  local function form_for(shown)
    schema = type(asked.schema) == "function" and asked.schema(shown) or asked.schema
    form = schema and decoded(schema, self.job.place)
    return form and answers.form(form)
  end
  local recalled, oldest = self.parts.is_on.memory and asked.recalled or {}, self.tick
  for _, entry in ipairs(recalled) do
    oldest = math.min(oldest, entry.row.tick)
  end
  local messages, shown = prompt.render({
    system = self.job.is_brief and self.parts.brief_system or self.parts.system,
    template = template,
    slots = slots,
    recalled = recalled,
    when = function(tick) return self:when(tick, oldest) end,
    room_tokens = context - tokens,
    closing = form_for,
  })
  local temperature = reading.temperature or role.temperature
  if not messages then
    return {
      type = "fault",
      kind = "context",
      message = "the prompt of " .. reading.name .. " does not fit even with no memories. Raise context_tokens",
    }
  end
  return {
    type = "chat",
    chat = {
      role = self.job.role or "small",
      model = reading.model or role.name,
      temperature = temperature or asked.is_sampled and USUAL_TEMPERATURE or 0,
      is_usual_temperature = not temperature or nil,
      messages = messages,
      schema = type(schema) == "table" and json.encode(schema) or schema,
      max_tokens = tokens,
      context_tokens = context,
      seed = self.seed,
    },
    stream = asked.stream,
    next = function(answer)
      self.shown, self.answer = shown, answer
      local value = answer.text ---@type any
      if schema then
        value = json.decode(answer.text)
        answers.trim(value, form)
      end
      -- A stream's reader can make something of an answer that was cut short.
      local is_readable = asked.stream or schema and type(value) == "table" or not schema and strings.trim(value) ~= ""
      if type(schema) == "table" then is_readable = is_readable and answers.fits(value, schema) end
      return is_readable and with_answer(value) or Thought.unreadable(answer)
    end,
  }
end

---@param answer { text: string, cut: boolean }
---@return Result
function Thought.unreadable(answer)
  return { unreadable = answer.cut and "cut" or strings.trim(answer.text) == "" and "empty" or "malformed" }
end

---@param value any
---@param depth integer
---@return boolean
local function is_shallow(value, depth)
  if type(value) ~= "table" or value == json.null or depth == 0 then return false end
  for _, item in next, value do
    if type(item) == "table" and not is_shallow(item, depth - 1) then return false end
  end
  return true
end

---Only as much as can be handed to the seam, which judges the rest.
---@param steps any
---@return Result?
function Thought.plan_of(steps)
  if type(steps) ~= "table" or steps == json.null then return nil end
  for key, step in next, steps do
    -- The deepest that a step goes is a list of places.
    if type(key) ~= "number" or not is_shallow(step, 3) or step[1] ~= nil then return nil end
  end
  return { steps = steps }
end

---JSON with the given keys first, as a person would write it.
---@param record table
---@param order string[]
---@return string
local function in_order(record, order)
  local parts, rest = {}, plain.shallow(record)
  for _, names in ipairs({ order, keys.sorted(record) }) do
    for _, name in ipairs(names) do
      parts[#parts + 1], rest[name] =
        rest[name] ~= nil and json.encode(name) .. ":" .. json.encode(rest[name]) or nil, nil
    end
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

local RESULT = { steps = "list?", statements = "list?", data = "any?", unreadable = "string?", shown = "list?" }

---A result as the JSON that goes on a tape. What lands is read back from this, so a replay cannot differ.
---@param result Result
---@param world Compiled
---@param place? Place
---@return string
function Thought.written(result, world, place)
  expect.keys("what a job returns", result, RESULT, place)
  if result.steps and result.statements then faults.raise("a job gives steps or statements, not both", place) end
  local rest = plain.data(result)
  local is_json, problem = pcall(json.encode, rest)
  if not is_json then faults.raise("a job's result must be data that JSON can hold: " .. tostring(problem), place) end
  local records = rest.steps or rest.statements
  if not records then return json.encode(rest) end
  local function written(record)
    expect.value("each of a job's " .. (rest.steps and "steps" or "statements"), record, "table", place)
    local order, verb = { "verb" }, world.verb_named[record.verb or false]
    if rest.statements then
      expect.keys("a statement", record, { text = "string", evidence = "list?" }, place)
      order, record.evidence = { "text" }, json.list(record.evidence or {})
    end
    for _, arg in ipairs(verb and verb.args or {}) do
      order[#order + 1] = arg.name
      local value = record[arg.name]
      if arg.of and type(value) == "table" and next(value) == nil then json.list(value) end
    end
    return in_order(record, order)
  end
  local list = "[" .. prompt.listed(records, written, ",") .. "]"
  local data = rest.data ~= nil and ',"data":' .. json.encode(rest.data) or ""
  return '{"' .. (rest.steps and "steps" or "statements") .. '":' .. list .. data .. "}"
end

return Thought
