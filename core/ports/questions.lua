-- The three kinds of question that a decider takes, and the answers it gives back.
local keys = require("keys")
local numbers = require("numbers")

---@class ports.Question
---@field kind "choice"|"noul"|"score"
---@field text string
---@field options? table<string, string> for a choice: each name and what it means
---@field yes? string for a noul: what yes means
---@field no? string
---@field levels? string[] for a score, lowest first
---@field optional? boolean

---@class ports.Answer
---@field choice? string
---@field noul? number the probability of yes
---@field score? number a position among the levels, from 0
---@field probabilities? table<string, number>
---@field confidence? number

---@alias ports.Answers table<string, ports.Answer>

---@class ports.Decider
---@field decide fun(self: any, state: string, asked: table<string, ports.Question>): ports.Answers, ports.Record?

local questions = {}

local ROUNDING = 1e-6

---@param question any
---@return string? fault
local function fault_in(question)
  if type(question) ~= "table" then return "must be a table" end
  if question.kind == "choice" then
    local first = type(question.options) == "table" and next(question.options)
    if type(first) ~= "string" then return "needs options, as { name = description }" end
  elseif question.kind == "score" then
    if type(question.levels) ~= "table" or not question.levels[1] then return "needs a list of levels" end
  elseif question.kind ~= "noul" then
    return "has the kind '" .. tostring(question.kind) .. "'. Use choice, noul or score"
  end
end

---Raises on a question that cannot be asked.
---@param asked table<string, ports.Question>
---@param further_fault_in? fun(question: ports.Question): string?
---@return string[] ids sorted
function questions.ids(asked, further_fault_in)
  if type(asked) ~= "table" or next(asked) == nil then error("decider:decide needs a table of questions by id", 0) end
  local ids = keys.sorted(asked)
  for _, id in ipairs(ids) do
    local fault = fault_in(asked[id]) or further_fault_in and further_fault_in(asked[id])
    if fault then error("decider:decide: the question '" .. tostring(id) .. "' " .. fault, 0) end
  end
  return ids
end

---@param value any
---@return boolean
local function is_probability(value) return type(value) == "number" and value >= 0 and value <= 1 + ROUNDING end

---0 when all `count` options are level, 1 when one is certain.
---@param probabilities table<string, number>
---@param count integer
---@return number?
local function confidence_of(probabilities, count)
  local top
  for _, p in pairs(probabilities) do
    top = math.max(top or 0, p)
  end
  if not top then return nil end
  return count == 1 and 1 or math.max(0, math.min(1, (count * top - 1) / (count - 1)))
end

---Checks a reply against its question, and fills in the confidence if it is missing.
---@param question ports.Question
---@param reply any
---@return ports.Answer?
---@return string? fault
function questions.answer(question, reply)
  if type(reply) ~= "table" then return nil, "is missing" end
  if question.kind == "noul" then
    if not is_probability(reply.noul) then return nil, "has no probability of yes" end
    return { noul = reply.noul }
  end

  local answer = { probabilities = {} }
  if question.kind == "choice" then
    if question.options[reply.choice] == nil then
      return nil, "is '" .. tostring(reply.choice) .. "', which was not offered"
    end
    answer.choice = reply.choice
  else
    if not numbers.is_finite(reply.score) then return nil, "has no score" end
    answer.score = reply.score
  end
  if type(reply.probabilities or {}) ~= "table" then return nil, "has probabilities that are not a table" end
  for name, p in pairs(reply.probabilities or {}) do
    if type(name) ~= "string" or not is_probability(p) then
      return nil, "has probabilities that are not numbers from 0 to 1 by name"
    end
    answer.probabilities[name] = p
  end
  local count = question.kind == "choice" and #keys.sorted(question.options) or #question.levels
  answer.confidence = is_probability(reply.confidence) and reply.confidence
    or confidence_of(answer.probabilities, count)
  return answer
end

return questions
