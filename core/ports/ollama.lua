-- One model on an Ollama server, in Jev's place or in Mercury's. Its own chat API is used, because only that one can
-- refuse a prompt that is too long; the OpenAI-style one cuts it silently.
local address = require("ports.address")
local changes = require("ports.changes")
local chat = require("ports.chat")
local copy = require("shallow_copy")
local dialects = require("ports.dialects")
local http = require("ports.http")
local json = require("json")
local strings = require("strings")
local thinking = require("ports.thinking")
local weighing = require("ports.weighing")

---@class ports.OllamaOptions: ports.Options
---@field model string
---@field url? string as in `OLLAMA_HOST`; by default the host's `ollama_url`, or else the usual port on this machine
---@field context? integer the context window, in tokens
---@field seed? integer
---@field timeout? number seconds
---@field thinking? ports.Level
---@field thinking_tokens? integer

---@class ports.Ollama: ports.Jev, ports.Mercury
---@field client ports.Client
---@field url string
---@field options ports.OllamaOptions without the key
local Ollama = {}
Ollama.__index = Ollama

local TIMEOUT_SECONDS = 300
local MAX_SAFE_LENGTH = 1000
-- stylua: ignore
local SETTINGS = { model = "filled", url = "string?", context = "number?", seed = "number?", thinking = "string?",
  thinking_tokens = "count?" }
local SCHEMA_LOST = "the model ignored the schema. For some models that can think, Ollama before 0.31.2 drops it while "
  .. "thinking is off. Upgrade Ollama, or "

---@param host ports.Host
---@param service string
---@param given ports.OllamaOptions
---@return ports.Ollama
function Ollama.new(host, service, given)
  local options = copy(http.options(service .. ".ollama", given, SETTINGS))
  local client = http.client(host, service, options)
  if service == "jev" and dialects.level({ model = options.model }) then
    error("jev.ollama: " .. options.model .. " cannot stop thinking, so its options cannot be weighed. Use another", 0)
  end
  local url = address.join(address.ollama(options.url or host.ollama_url), dialects.ollama.ROUTE)
  options.key = nil
  return setmetatable({ client = client, url = url, options = options }, Ollama)
end

---@param call ports.Call
---@param more table other fields of the body
---@return ports.Said, ports.Record, table reply
---@private
function Ollama:send(call, more)
  local options = self.options
  call.context_tokens, call.seed = options.context, options.seed
  local body = changes.applied(dialects.ollama.body(call), more)
  local reply, record = self.client:call(self.url, body, options.timeout or TIMEOUT_SECONDS)
  record.model, record.cost = options.model, 0
  record.usage = { prompt = reply.prompt_eval_count or 0, completion = reply.eval_count or 0, cached = 0 }
  local said, why = dialects.ollama.read(reply)
  if not said or reply.done ~= true then
    self.client:fail(why or "Ollama gave up on the reply, as it does when a model repeats itself", record, true)
  end
  ---@cast said ports.Said
  return said, record, reply
end

---An option is weighed on a reply with no thinking before it. So a model that is to think does that first, once for
---each question, and its thoughts go into the prompt.
---@param state string
---@param asked table<string, ports.Question>
---@return ports.Answers, ports.Record
function Ollama:decide(state, asked)
  local options, usage = self.options, { prompt = 0, completion = 0 }
  local total = { service = "jev", model = options.model, tries = 0, cost = 0, usage = usage }
  local function fail(reason, malformed) self.client:fail(reason, total, malformed) end
  local level = dialects.ollama.level(options)
  local allowance = thinking.allowance(level, options.thinking_tokens)
  local function send(prompt, call, more)
    call.model, call.messages, call.temperature = options.model, { { role = "user", content = prompt } }, 0
    -- The window has room for the thoughts in every call, since Ollama loads a model again when its size changes.
    more.options = { num_ctx = options.context and options.context + allowance }
    local said, record, reply = self:send(call, more)
    total.url, total.status, total.tries = record.url, record.status, total.tries + record.tries
    total.seconds = record.seconds and (total.seconds or 0) + record.seconds
    total.waited = record.waited and (total.waited or 0) + record.waited or total.waited
    usage.prompt = usage.prompt + record.usage.prompt
    usage.completion = usage.completion + record.usage.completion
    return said, reply
  end
  local function think(prompt)
    local thought = send(prompt, { max_tokens = 1, thinking = level, thinking_tokens = allowance }, {}).thinking
    total.thinking = thought and (total.thinking and total.thinking .. "\n\n" or "") .. thought or total.thinking
    return thought
  end
  local function force(prompt, schema, max_tokens)
    local said, reply = send(prompt, { schema = json.encode(schema), max_tokens = max_tokens }, { logprobs = true })
    if said.thinking or json.decode(said.text) == nil then fail(SCHEMA_LOST .. "use a model that cannot think") end
    local logprob
    for _, token in ipairs(type(reply.logprobs) == "table" and reply.logprobs or {}) do
      logprob = (logprob or 0) + token.logprob
    end
    return said.text, logprob
  end
  return weighing({ force = force, fail = fail, think = level and think }, state, asked), total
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
  local call = chat.call(request, self.options)
  local messages = {}
  for index, message in ipairs(call.messages) do
    messages[index] = { role = message.role, content = message.content, tool_call_id = message.tool_call_id }
    messages[index].tool_calls = converted(message.tool_calls, json.decode)
  end
  call.messages = messages
  local choice = request.tool_choice or "auto"
  if choice ~= "auto" and choice ~= "none" then
    error("mercury:chat: Ollama cannot force a tool call. Set tool_choice to auto or none", 0)
  end
  if call.schema then check_schema(json.decode(call.schema)) end

  local more = { format = request.json == true and "json" or nil, tools = choice == "auto" and request.tools or nil }
  local said, record = self:send(call, more)
  said.tool_calls = converted(said.tool_calls, json.encode)
  local text = chat.answer(self.client, request, said, record)
  if request.json and not (said.cut or said.tool_calls or dialects.ollama.level(call)) and json.decode(text) == nil then
    self.client:fail(SCHEMA_LOST .. "set `thinking`", record, true)
  end
  return text, record
end

return Ollama
