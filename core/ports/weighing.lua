-- Has a chat model answer a decider's questions, with a probability for every option, by the best method that its
-- server allows. Options go by name, since small models answer lettered lists by position.
local json = require("json")
local keys = require("keys")
local questions = require("ports.questions")
local strings = require("strings")
local thinking = require("ports.thinking")

---@alias ports.Option { key: string, name: string, meaning?: string }
---@alias ports.Method "forced"|"free"|"votes"
---@alias ports.Weigh fun(scales: ports.Scales, prompt: string, of: ports.Option[]): number[]?, string?, ports.Method?

---@class ports.Weighed
---@field prompt string
---@field schema? table
---@field max_tokens integer
---@field vote? integer which sample this is. Any other call is not sampled, and wants its reply's log probability

---@class ports.Scales
---@field ask fun(request: ports.Weighed): string?, (number|string)? a reply and its logprob, or why there can be none
---@field fail fun(reason: string, malformed?: boolean) raises
---@field think? fun(prompt: string): string? what the model thinks when it is left free to
---@field method? ports.Method the one to try first. It is left as the one that worked
---@field is_fixed? boolean whether no other may be tried

local weighing = { NEXT = { forced = "free", free = "votes" } }

-- The logarithm of 0.6. No two replies to one prompt can both be this likely.
local LIKELY = -0.51
local MOST_VOTES, MAJORITY, SPARE_TOKENS = 5, 3, 48
local NO_LOGPROBS = "the server gives no log probabilities"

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
  return table.concat(lines, "\n")
end

---@param logprob number
---@return number
local function chance_of(logprob) return math.exp(math.max(logprob, -700)) end

---@param options ports.Option[]
---@return integer
local function tokens_for(options)
  local longest = 0
  for _, option in ipairs(options) do
    longest = math.max(longest, #json.encode(option.name))
  end
  return longest + SPARE_TOKENS
end

---@param options ports.Option[]
---@param reply string
---@return integer? index of the option that the reply names, and nothing else
local function named_in(options, reply)
  local value = json.decode(thinking.json_in(reply))
  value = type(value) == "table" and value.choice or value
  local function bare(text) return string.lower(string.match(text, "^[%s%p]*(.-)[%s%p]*$")) end
  local said, near = type(value) == "string" and value or reply, nil
  for index, option in ipairs(options) do
    if option.name == said then return index end
    near = near or bare(option.name) == bare(said) and index or nil
  end
  return near
end

---Each gives a weight for every option, or else why it cannot and which method is left.
---@type table<ports.Method, ports.Weigh>
local METHODS = {}

---A server lists only its 20 likeliest tokens, so one call can miss an option altogether. So each gets a call whose
---schema allows nothing else, and the forced tokens' log probabilities add up to the model's own for that reply. The
---calls share one prompt, which the server reads once.
function METHODS.forced(scales, prompt, options)
  local weights, top = {}, -math.huge
  for index, option in ipairs(options) do
    local quoted, schema = json.encode(option.name), { type = "string", enum = { option.name } }
    local reply, logprob = scales.ask({ prompt = prompt, schema = schema, max_tokens = #quoted + 1 })
    -- llama.cpp lets a reply begin with blanks, which can leave no room for its end.
    if reply and reply ~= quoted and strings.starts(quoted, strings.trim(reply)) and not json.decode(reply) then
      reply, logprob = scales.ask({ prompt = prompt, schema = schema, max_tokens = #quoted + SPARE_TOKENS })
    end
    if not reply then return nil, tostring(logprob) end
    if type(logprob) ~= "number" then return nil, NO_LOGPROBS, "votes" end
    if json.decode(reply) ~= option.name then
      return nil, "the model ignored the schema that allowed only " .. quoted
    elseif logprob > LIKELY and top > LIKELY then
      return nil, "the server gives log probabilities as the schema left them"
    end
    weights[index], top = logprob, math.max(top, logprob)
  end
  for index, logprob in ipairs(weights) do
    weights[index] = chance_of(logprob - top)
  end
  return weights
end

---The option that the model names has its reply's probability, and the others share the rest.
function METHODS.free(scales, prompt, options)
  local reply, logprob = scales.ask({ prompt = prompt, max_tokens = tokens_for(options) })
  if not reply then return nil, tostring(logprob) end
  if type(logprob) ~= "number" then return nil, NO_LOGPROBS end
  local named, weights = named_in(options, reply), {}
  if not named then return nil, "the model did not reply with an option alone" end
  -- However it was worded, the reply was the model's first choice.
  local chance = math.max(math.min(1, chance_of(logprob)), 1 / #options + 0.001)
  for index = 1, #options do
    weights[index] = index == named and chance or (1 - chance) / (#options - 1)
  end
  return weights
end

---Replies are sampled until one option has a majority. One more vote is shared evenly, so that none is certain.
function METHODS.votes(scales, prompt, options)
  local weights, names, counts, has_voted = {}, {}, {}, false
  for index, option in ipairs(options) do
    weights[index], names[index], counts[index] = 1 / #options, option.name, 0
  end
  local choice = { type = "string", enum = names }
  local schema = { type = "object", properties = { choice = choice }, required = { "choice" } }
  schema.additionalProperties = false
  for vote = 1, MOST_VOTES do
    local reply = scales.ask({ prompt = prompt, schema = schema, max_tokens = tokens_for(options), vote = vote })
    local named = named_in(options, reply or "")
    if named then
      -- Of two that are level, the first to be voted for wins.
      weights[named], counts[named], has_voted = weights[named] + 1 - vote * 1e-6, counts[named] + 1, true
      if counts[named] == MAJORITY then break end
    end
  end
  return has_voted and weights or nil, "the model named none of the options"
end

---@param scales ports.Scales
---@param prompt string
---@param options ports.Option[]
---@return number[]
local function weights_of(scales, prompt, options)
  local method, quoted = scales.method or "forced", prompt .. "\n\nReply with one option, in double quotes."
  local thought = method ~= "votes" and scales.think and scales.think(quoted)
  if thought then quoted = "Your thoughts on the question below:\n" .. thought .. "\n\n" .. quoted end
  while true do
    local asked = method == "votes" and prompt .. '\n\nReply as JSON: {"choice": "<one option>"}' or quoted
    local weights, why, left = METHODS[method](scales, asked, options)
    if weights then
      scales.method = method
      return weights
    elseif method == "votes" then
      scales.fail(why --[[@as string]], true)
    elseif scales.is_fixed then
      scales.fail(why .. ', so the method "' .. method .. '" cannot be used. Leave `method` out')
    end
    method = left or weighing.NEXT[method]
  end
end

---@param scales ports.Scales
---@param state string
---@param question ports.Question
---@return table reply as the hosted service would give it
local function ask(scales, state, question)
  local options = options_of(question)
  local weights = options[2] and weights_of(scales, prompt_for(state, question, options), options) or { 1 }
  local sum, best, probabilities, score = 0, 1, {}, 0
  for index, weight in ipairs(weights) do
    sum, best = sum + weight, weight > weights[best] and index or best
  end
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
function weighing.answers(scales, state, asked)
  local answers = {}
  for _, id in ipairs(questions.ids(asked)) do
    answers[id] = questions.answer(asked[id], ask(scales, state, asked[id]))
  end
  return answers
end

---Scales over a host's own `chat` port, which calls its model servers.
---@param chat fun(request: table): { text?: string, logprob?: number, refusal?: string }
---@param fail fun(reason: string)
---@param method? ports.Method
---@return ports.Scales
function weighing.scales_of(chat, fail, method)
  return {
    method = method,
    fail = fail,
    ask = function(request)
      local call = { prompt = request.prompt, max_tokens = request.max_tokens, vote = request.vote }
      call.schema, call.weighs = request.schema and json.encode(request.schema), not request.vote
      local reply = chat(call)
      return reply.text, reply.refusal or reply.logprob
    end,
  }
end

return weighing
