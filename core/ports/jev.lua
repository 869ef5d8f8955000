-- Jev, a hosted decider. `jev.ollama` is that of `ports.decider`, under this name.
--
--   local decider = require("ports.jev").new(require("host"), { key = key })
local decider = require("ports.decider")
local http = require("ports.http")
local questions = require("ports.questions")

local jev = {}

local URL, MODEL, TIMEOUT_SECONDS = "https://openrouter.ai/api/alpha/decisions", "typesafe/jev-1.13", 10
local MOST_LEVELS = 10

---@class ports.HostedJev: ports.Decider
---@field client ports.Client
---@field url string
---@field model string
---@field timeout number
local Jev = {}
Jev.__index = Jev

---@param host ports.Host
---@param options { key: string, url?: string, model?: string, timeout?: number, patience?: number, request?: table }
---@return ports.HostedJev
function jev.new(host, options)
  options = http.options("jev.new", options, { key = "filled", url = "string?", model = "string?" })
  return setmetatable({
    client = http.client(host, "jev", options),
    url = options.url or URL,
    model = options.model or MODEL,
    timeout = options.timeout or TIMEOUT_SECONDS,
  }, Jev)
end

---@param host ports.Host
---@param options ports.OllamaOptions
---@return ports.Decider
function jev.ollama(host, options) return decider.ollama(host, options, "jev") end

---@param question ports.Question
---@return table?
local function criteria_of(question)
  if question.kind == "choice" then return question.options end
  if question.kind == "score" then return question.levels end
  if not (question.yes or question.no) then return nil end
  -- The service takes both meanings or neither.
  return { ["true"] = question.yes or "Otherwise.", ["false"] = question.no or "Otherwise." }
end

---What the service needs and a local model does not.
---@param question ports.Question
---@return string? fault
local function fault_in(question)
  if question.kind == "noul" and question.text == nil then return "needs a `text`" end
  if question.kind == "score" and #question.levels > MOST_LEVELS then
    return string.format("has %d levels, and the service takes %d at most", #question.levels, MOST_LEVELS)
  end
end

---@param state string
---@param asked table<string, ports.Question>
---@return table<string, ports.Answer>, ports.Record
function Jev:decide(state, asked)
  local ids, sent = questions.ids(asked, fault_in), {}
  for id, question in pairs(asked) do
    sent[id] = { type = question.kind, instructions = question.text, criteria = criteria_of(question) }
  end
  local reply, record =
    self.client:call(self.url, { model = self.model, state = state, questions = sent }, self.timeout)
  record.model, record.usage = reply.model, type(reply.usage) == "table" and reply.usage or nil
  record.cost = record.usage and tonumber(record.usage.cost or 0)

  local replies, answers = type(reply.answers) == "table" and reply.answers or {}, {}
  for _, id in ipairs(ids) do
    if replies[id] ~= nil or not asked[id].optional then
      local answer, fault = questions.answer(asked[id], replies[id])
      if not answer then self.client:fail("the answer to '" .. id .. "' " .. fault, record, true) end
      answers[id] = answer
    end
  end
  return answers, record
end

return jev
