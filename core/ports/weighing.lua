-- Has a chat model answer Jev's questions, with a measured probability for every option.
--
-- Servers report log probabilities as they were before any schema applied, and only for the top 20 tokens, so one
-- call can miss some options altogether. Instead, each option gets a call whose schema allows nothing else: the
-- tokens are forced, and their log probabilities add up to the model's own for that reply. The calls share one
-- prompt, which the server reads once. Options go by name, since small models answer lettered lists by position.
local json = require("json")
local keys = require("keys")
local questions = require("ports.questions")

---@alias ports.Option { key: string, name: string, meaning?: string }

---@class ports.Scales
---@field force fun(prompt: string, schema: table, max_tokens: integer): string, number? a reply, and its logprob
---@field fail fun(reason: string, malformed?: boolean) raises
---@field think? fun(prompt: string): string? what the model thinks when it is left free to

-- The logarithm of 0.6. No two replies to one prompt can both be this likely.
local LIKELY = -0.51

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
---@param scales ports.Scales
---@param prompt string
---@param name string
---@return number
local function weigh(scales, prompt, name)
  local quoted = json.encode(name)
  local reply, logprob = scales.force(prompt, { type = "string", enum = { name } }, #quoted + 1)
  if not logprob then scales.fail("the server gives no log probabilities. Use one that does, such as Ollama 0.24") end
  if json.decode(reply) ~= name then scales.fail("the model ignored the schema that allowed only " .. quoted, true) end
  return logprob or 0
end

---@param scales ports.Scales
---@param state string
---@param question ports.Question
---@return table reply as the hosted service would give it
local function ask(scales, state, question)
  local options = options_of(question)
  local prompt, weights, best = prompt_for(state, question, options), {}, 1
  local thought = options[2] and scales.think and scales.think(prompt)
  if thought then prompt = "Your thoughts on the question below:\n" .. thought .. "\n\n" .. prompt end
  for index, option in ipairs(options) do
    weights[index] = options[2] and weigh(scales, prompt, option.name) or 0
    if index > 1 and weights[index] > LIKELY and weights[best] > LIKELY then
      scales.fail("the server gives log probabilities as the schema left them. Use one that does not, such as Ollama")
    end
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

---@param scales ports.Scales
---@param state string
---@param asked table<string, ports.Question>
---@return ports.Answers
return function(scales, state, asked)
  local answers = {}
  for _, id in ipairs(questions.ids(asked)) do
    answers[id] = questions.answer(asked[id], ask(scales, state, asked[id]))
  end
  return answers
end
