-- A local model in Mercury's place. Tool calls go in and come out in OpenAI's shape, as on the other servers.
local Server = require("ports.ollama.server")
local chat = require("ports.chat")
local json = require("json")
local strings = require("strings")

---@class ports.OllamaMercury: ports.Mercury
---@field server ports.OllamaServer
local Mercury = {}
Mercury.__index = Mercury

local MAX_SAFE_LENGTH = 1000

---@param host ports.Host
---@param options ports.OllamaOptions
---@return ports.OllamaMercury
function Mercury.new(host, options) return setmetatable({ server = Server.new(host, "mercury", options) }, Mercury) end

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

---@param request ports.Chat
---@return string text, ports.Record
function Mercury:chat(request)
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

  local reply, record = self.server:chat({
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

return Mercury
