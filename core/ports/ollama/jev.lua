-- A local model in Jev's place, with a measured probability for every option.
--
-- Ollama reports log probabilities as they were before any schema applied, and only for the top 20 tokens, so one
-- call can miss some options altogether. Instead, each option gets a call whose schema allows nothing else: the
-- tokens are forced, and their log probabilities add up to the model's own for that reply. The calls share one
-- prompt, which the server reads once. Options go by name, since small models answer lettered lists by position.
local Server = require("ports.ollama.server")
local json = require("json")
local keys = require("keys")
local questions = require("ports.questions")

---@class ports.OllamaJev: ports.Jev
---@field server ports.OllamaServer
local Jev = {}
Jev.__index = Jev

---@alias ports.Option { key: string, name: string, meaning?: string }

---@param host ports.Host
---@param options ports.OllamaOptions
---@return ports.OllamaJev
function Jev.new(host, options) return setmetatable({ server = Server.new(host, "jev", options) }, Jev) end

---@param question ports.Question
---@return ports.Option[]
local function options_of(question)
  if question.kind == "noul" then
    return { { key = "yes", name = "yes", meaning = question.yes }, { key = "no", name = "no", meaning = question.no } }
  end
  local options = {}
  for index, name in ipairs(question.kind == "score" and question.levels or keys.sorted(question.options)) do
    options[index] = question.kind == "score" and { key = string.format("%d", index - 1), name = name }
      or { key = name, name = name, meaning = question.options[name] }
  end
  return options
end

---@param state string|table
---@param question ports.Question
---@param options ports.Option[]
---@return string
local function prompt_for(state, question, options)
  local lines = { type(state) == "string" and state or json.encode(state), "", question.text or "" }
  for _, option in ipairs(options) do
    local meaning = type(option.meaning) == "string" and option.meaning ~= "" and ": " .. option.meaning or ""
    lines[#lines + 1] = "- " .. json.encode(option.name) .. meaning
  end
  return table.concat(lines, "\n") .. "\n\nReply with one option, in double quotes."
end

---The log probability that the model replies to `prompt` with `name` in quotes.
---@param prompt string
---@param name string
---@param total table the record of the whole decision, to which this call is added
---@return number
function Jev:weigh(prompt, name, total)
  local quoted = json.encode(name)
  local reply, record = self.server:chat({
    messages = { { role = "user", content = prompt } },
    format = { type = "string", enum = { name } },
    logprobs = true,
    options = { temperature = 0, num_predict = #quoted + 1 },
  })
  total.url, total.status, total.tries = record.url, record.status, total.tries + record.tries
  total.seconds = record.seconds and (total.seconds or 0) + record.seconds
  total.usage.prompt = total.usage.prompt + record.usage.prompt
  total.usage.completion = total.usage.completion + record.usage.completion

  if type(reply.logprobs) ~= "table" or not reply.logprobs[1] then
    self.server.client:fail("this Ollama gives no log probabilities. Upgrade it to 0.24 or later", record)
  end
  if json.decode(reply.message.content) ~= name then
    self.server.client:fail("the model ignored the schema that allowed only " .. quoted, record, true)
  end
  local sum = 0
  for _, token in ipairs(reply.logprobs) do
    sum = sum + token.logprob
  end
  return sum
end

---@param state string
---@param question ports.Question
---@param record table
---@return table reply as the hosted service would give it
function Jev:ask(state, question, record)
  local options = options_of(question)
  local prompt, weights, best = prompt_for(state, question, options), {}, 1
  for index, option in ipairs(options) do
    weights[index] = options[2] and self:weigh(prompt, option.name, record) or 0
    if weights[index] > weights[best] then best = index end
  end
  local top, sum = weights[best], 0
  for index, weight in ipairs(weights) do
    weights[index] = math.exp(math.max(weight - top, -700))
    sum = sum + weights[index]
  end
  local probabilities, score = {}, 0
  for index, option in ipairs(options) do
    -- Rounded, because `exp` differs in its last bits between runtimes, and a replay must not.
    probabilities[option.key] = math.floor(weights[index] / sum * 1e9 + 0.5) / 1e9
    score = score + (index - 1) * probabilities[option.key]
  end
  return { choice = options[best].key, probabilities = probabilities, score = score, noul = probabilities.yes }
end

---@param state string
---@param asked table<string, ports.Question>
---@return table<string, ports.Answer>, ports.Record
function Jev:decide(state, asked)
  local usage = { prompt = 0, completion = 0 }
  local answers, record = {}, { service = "jev", model = self.server.options.model, tries = 0, cost = 0, usage = usage }
  for _, id in ipairs(questions.ids(asked)) do
    answers[id] = questions.answer(asked[id], self:ask(state, asked[id], record))
  end
  return answers, record
end

return Jev
