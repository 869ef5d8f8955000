-- A decider picks among options and says how likely each is: any model on Ollama, or on a server that speaks OpenAI's
-- chat format.
--
--   local decider = require("ports.decider").ollama(require("host"), { model = "smollm2:1.7b" })
--   local answers = decider:decide(state, { next = { kind = "choice", text = "What now?", options = options } })
local Ollama = require("ports.ollama")
local OpenAi = require("ports.openai")
local copy = require("shallow_copy")
local dialects = require("ports.dialects")
local json = require("json")
local thinking = require("ports.thinking")
local weighing = require("ports.weighing")

---@class ports.ChatServer
---@field client ports.Client
---@field options ports.OllamaOptions|ports.OpenAiOptions
---@field weigh fun(self: any, call: ports.Call, logprob: boolean, room: integer): ports.Said, ports.Record

---@class ports.ModelDecider: ports.Decider
---@field server ports.ChatServer
---@field method ports.Method the one that last worked
---@field is_fixed boolean
local Decider = {}
Decider.__index = Decider

local decider = {}

local NOT_UNDERSTOOD = { [400] = true, [422] = true }

---@param Server { new: fun(host: ports.Host, service: string, options: table): ports.ChatServer }
---@param host ports.Host
---@param service string
---@param given table
---@return ports.ModelDecider
local function new(Server, host, service, given)
  local options, method = given, type(given) == "table" and given.method or nil
  if method then
    options = copy(given)
    options.method = nil
    if not weighing.NEXT[method] and method ~= "votes" then
      error(service .. ": `method` must be forced, free or votes", 0)
    end
  end
  local server = Server.new(host, service, options)
  -- A reply's probability must not take in that of the thinking before it.
  local always_thinks = dialects.level({ model = server.options.model })
  if always_thinks and (method or "votes") ~= "votes" then
    error(service .. ": " .. server.options.model .. ' cannot stop thinking, so its `method` can only be "votes"', 0)
  end
  local first = method or always_thinks and "votes" or "forced"
  return setmetatable({ server = server, method = first, is_fixed = method ~= nil }, Decider)
end

---@param host ports.Host
---@param options ports.OllamaOptions
---@param service? string what errors and records call it
---@return ports.ModelDecider
function decider.ollama(host, options, service) return new(Ollama, host, service or "decider", options) end

---@param host ports.Host
---@param options ports.OpenAiOptions with a `url` and a `model`
---@return ports.ModelDecider
function decider.compatible(host, options) return new(OpenAi, host, "decider", options) end

---@param total ports.Record
---@param record ports.Record
local function add(total, record)
  local usage, used = assert(total.usage), record.usage or {}
  total.url, total.status, total.tries = record.url, record.status, total.tries + record.tries
  total.seconds = record.seconds and (total.seconds or 0) + record.seconds
  total.waited = record.waited and (total.waited or 0) + record.waited or total.waited
  total.cost = total.cost + (record.cost or 0)
  usage.prompt, usage.completion = usage.prompt + (used.prompt or 0), usage.completion + (used.completion or 0)
end

---An option is weighed on a reply with no thinking before it. So a model that is to think does that first, once for
---each question, and its thoughts go into the prompt.
---@param state string
---@param asked table<string, ports.Question>
---@return ports.Answers, ports.Record
function Decider:decide(state, asked)
  local server, options = self.server, self.server.options
  local total = { service = server.client.service, model = options.model, tries = 0, cost = 0 }
  total.usage = { prompt = 0, completion = 0 }
  local level = dialects.ollama.level(options)
  local allowance = thinking.allowance(level, options.thinking_tokens)
  local function send(prompt, call, with_logprob)
    call.model, call.messages = options.model, { { role = "user", content = prompt } }
    local ok, said, record = pcall(server.weigh, server, call, with_logprob, allowance)
    if ok then
      add(total, record)
      return said
    end
    local failure = said --[[@as any]]
    if type(failure) ~= "table" or not failure.record then error(failure, 0) end
    add(total, failure.record)
    -- What the earlier calls cost is charged all the same.
    failure.record = total
    if not (with_logprob and NOT_UNDERSTOOD[failure.status]) then error(failure, 0) end
    return nil, failure.message
  end

  ---@type ports.Scales
  local scales = {
    method = self.method,
    is_fixed = self.is_fixed,
    fail = function(reason, malformed) server.client:fail(reason, total, malformed) end,
    ask = function(request)
      local call = { schema = request.schema and json.encode(request.schema), max_tokens = request.max_tokens }
      call.temperature, call.seed = request.vote and 1 or 0, request.vote and (options.seed or 0) + request.vote
      if request.vote then
        call.thinking, call.thinking_tokens = options.thinking, options.thinking_tokens
      elseif options.thinking then
        call.thinking = "off"
      end
      local said, refusal = send(request.prompt, call, not request.vote)
      if not said then return nil, refusal end
      if not request.vote and (said.thinking or said.has_thought) then return nil, "the model cannot stop thinking" end
      return said.text, said.logprob
    end,
    think = level
      and function(prompt)
        local call = { max_tokens = 1, temperature = 0, thinking = level, thinking_tokens = allowance }
        local thought = assert(send(prompt, call, false)).thinking
        total.thinking = thought and (total.thinking and total.thinking .. "\n\n" or "") .. thought or total.thinking
        return thought
      end,
  }
  local answers = weighing.answers(scales, state, asked)
  self.method, total.method = scales.method, scales.method
  return answers, total
end

return decider
