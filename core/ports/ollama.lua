-- One model on an Ollama server, as a writer or for a decider. Its own chat API is used, because only that one can
-- refuse a prompt that is too long; the OpenAI-style one cuts it silently.
local address = require("ports.address")
local changes = require("ports.changes")
local chat = require("ports.chat")
local copy = require("shallow_copy")
local dialects = require("ports.dialects")
local http = require("ports.http")
local json = require("json")
local strings = require("strings")

---@class ports.OllamaOptions: ports.Options
---@field model string
---@field url? string as in `OLLAMA_HOST`; by default the host's `ollama_url`, or else the usual port on this machine
---@field context? integer the context window, in tokens
---@field seed? integer
---@field timeout? number seconds
---@field thinking? ports.Level
---@field thinking_tokens? integer

---@class ports.Ollama: ports.ChatServer, ports.Writer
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
  .. "thinking is off. Upgrade Ollama, or set `thinking`"

---@param host ports.Host
---@param service string
---@param given ports.OllamaOptions
---@return ports.Ollama
function Ollama.new(host, service, given)
  local options = copy(http.options(service .. ".ollama", given, SETTINGS))
  -- The host's key is for the host's Ollama alone.
  options.key = options.key
    or not options.url and type(host) == "table" and host.ollama_key and host.ollama_key()
    or nil
  local client = http.client(host, service, options)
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
  call.context_tokens, call.seed = options.context, call.seed or options.seed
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

---@param call ports.Call
---@param with_logprob boolean
---@param room integer tokens for thinking
---@return ports.Said, ports.Record
function Ollama:weigh(call, with_logprob, room)
  -- The window has that room in every call, since Ollama loads a model again when its size changes.
  local context = self.options.context
  local more = { logprobs = with_logprob or nil, options = { num_ctx = context and context + room } }
  local said, record, reply = self:send(call, more)
  said.logprob = dialects.logprob(reply.logprobs)
  return said, record
end

---Refuses the schemas that are known to crash Ollama's runner.
---@param schema table
local function check_schema(schema)
  if type(schema.pattern) == "string" and strings.contains(schema.pattern, "\\d") then
    error("writer:chat: \\d in a schema's pattern crashes Ollama. Write [0-9]", 0)
  end
  if type(schema.maxLength) == "number" and schema.maxLength > MAX_SAFE_LENGTH then
    error("writer:chat: a maxLength over 1000 crashes Ollama. Leave it out and set max_tokens", 0)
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
    error("writer:chat: Ollama cannot force a tool call. Set tool_choice to auto or none", 0)
  end
  if call.schema then check_schema(json.decode(call.schema)) end

  local more = { format = request.json == true and "json" or nil, tools = choice == "auto" and request.tools or nil }
  local said, record = self:send(call, more)
  said.tool_calls = converted(said.tool_calls, json.encode)
  local text = chat.answer(self.client, request, said, record)
  if request.json and not (said.cut or said.tool_calls or dialects.ollama.level(call)) and json.decode(text) == nil then
    self.client:fail(SCHEMA_LOST, record, true)
  end
  return text, record
end

return Ollama
