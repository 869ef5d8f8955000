-- One model on an Ollama server, in Jev's place or in Mercury's. Its own chat API is used, because only that one can
-- refuse a prompt that is too long; the OpenAI-style one cuts it silently.
local chat = require("ports.chat")
local http = require("ports.http")
local json = require("json")
local settings = require("settings")
local strings = require("strings")
local weighing = require("ports.weighing")

---@class ports.OllamaOptions
---@field model string
---@field url? string by default the host's `ollama_url`, or else Ollama's usual port on this machine
---@field context? integer the context window, in tokens
---@field seed? integer
---@field timeout? number seconds

---@class ports.Ollama: ports.Jev, ports.Mercury
---@field client ports.Client
---@field url string
---@field options ports.OllamaOptions
local Ollama = {}
Ollama.__index = Ollama

local URL, TIMEOUT_SECONDS = "http://127.0.0.1:11434", 300
local MAX_SAFE_LENGTH = 1000
local SETTINGS = { model = "filled", url = "string?", context = "number?", seed = "number?", timeout = "limit?" }

---@param host ports.Host
---@param service string
---@param options ports.OllamaOptions
---@return ports.Ollama
function Ollama.new(host, service, options)
  options = settings.check(service .. ".ollama", options, SETTINGS)
  local client = http.client(host, service)
  local url = http.join(options.url or host.ollama_url or URL, "/api/chat")
  return setmetatable({ client = client, url = url, options = options }, Ollama)
end

---@param body table with `messages` and `options`
---@return table reply, ports.Record
---@private
function Ollama:send(body)
  local options = self.options
  body.model, body.stream, body.truncate, body.think = options.model, false, false, body.think or false
  body.options.num_ctx, body.options.seed = options.context, options.seed
  local reply, record = self.client:call(self.url, body, options.timeout or TIMEOUT_SECONDS)
  record.model, record.cost = options.model, 0
  record.usage = { prompt = reply.prompt_eval_count or 0, completion = reply.eval_count or 0, cached = 0 }
  if reply.done ~= true or type(reply.message) ~= "table" then
    local reason = reply.error and tostring(reply.error)
      or "Ollama gave up on the reply, as it does when a model repeats itself"
    self.client:fail(reason, record, true)
  end
  return reply, record
end

---@param state string
---@param asked table<string, ports.Question>
---@return ports.Answers, ports.Record
function Ollama:decide(state, asked)
  local usage = { prompt = 0, completion = 0 }
  local total = { service = "jev", model = self.options.model, tries = 0, cost = 0, usage = usage }
  local function force(prompt, schema, max_tokens)
    local reply, record = self:send({
      messages = { { role = "user", content = prompt } },
      format = schema,
      logprobs = true,
      options = { temperature = 0, num_predict = max_tokens },
    })
    total.url, total.status, total.tries = record.url, record.status, total.tries + record.tries
    total.seconds = record.seconds and (total.seconds or 0) + record.seconds
    usage.prompt = usage.prompt + record.usage.prompt
    usage.completion = usage.completion + record.usage.completion
    local logprob
    for _, token in ipairs(type(reply.logprobs) == "table" and reply.logprobs or {}) do
      logprob = (logprob or 0) + token.logprob
    end
    return reply.message.content, logprob
  end
  local function fail(reason, malformed) self.client:fail(reason, total, malformed) end
  return weighing({ force = force, fail = fail }, state, asked), total
end

---Refuses the schemas that are known to crash Ollama's runner.
---@param schema table
local function check_schema(schema)
  if type(schema.pattern) == "string" and strings.contains(schema.pattern, "\\d") then
    error("mercury:chat: \\d in a schema's pattern crashes Ollama. Write [0-9]", 0)
  end
  if type(schema.maxLength) == "number" and schema.maxLength > MAX_SAFE_LENGTH then
    error("mercury:chat: a maxLength over 1000 crashes Ollama. Leave it out and set max_tokens", 0)
  end
  for _, part in pairs(schema) do
    if type(part) == "table" then check_schema(part) end
  end
end

---OpenAI carries a call's arguments as JSON text, and Ollama as an object.
---@param calls? table[]
---@param convert fun(arguments: any): any
---@return table[]?
local function converted(calls, convert)
  if not calls or not calls[1] then return nil end
  local result = {}
  for index, call in ipairs(calls) do
    local called = { name = call["function"].name, arguments = convert(call["function"].arguments) }
    result[index] = { id = call.id or string.format("call_%d", index), type = "function", ["function"] = called }
  end
  return result
end

---Tool calls go in and come out in OpenAI's shape, as on the other servers.
---@param request ports.Chat
---@return string text, ports.Record
function Ollama:chat(request)
  local messages = {}
  for index, message in ipairs(chat.messages(request)) do
    messages[index] = { role = message.role, content = message.content, tool_call_id = message.tool_call_id }
    messages[index].tool_calls = converted(message.tool_calls, json.decode)
  end
  local choice, format = request.tool_choice or "auto", request.json
  if choice ~= "auto" and choice ~= "none" then
    error("mercury:chat: Ollama cannot force a tool call. Set tool_choice to auto or none", 0)
  end
  if type(format) == "table" then check_schema(format) end

  local reply, record = self:send({
    messages = messages,
    format = format == true and "json" or format or nil,
    think = chat.effort(request),
    tools = choice == "auto" and request.tools or nil,
    options = {
      num_predict = request.max_tokens or chat.MAX_TOKENS,
      temperature = request.temperature or chat.TEMPERATURE,
    },
  })
  record.tool_calls = converted(reply.message.tool_calls, json.encode)
  return reply.message.content or "", record
end

return Ollama
