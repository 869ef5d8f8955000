-- The request that every writer takes, whichever server it speaks to, and what it gives back.
local json = require("json")
local schemas = require("ports.schemas")
local strings = require("strings")
local thinking = require("ports.thinking")

---@class ports.Chat
---@field system? string
---@field user? string
---@field messages? table[] in place of `system` and `user`
---@field max_tokens? integer for the answer, apart from any thinking
---@field temperature? number
---@field reasoning_effort? "instant"|"low"|"medium"|"high" in place of the port's `thinking`
---@field json? boolean|table|string true for any JSON object, or a JSON schema, as a table or as text
---@field tools? table[]
---@field tool_choice? string|table

---@class ports.Writer
---@field chat fun(self: ports.Writer, request: ports.Chat): string, ports.Record?

local chat = { TEMPERATURE = 0.5 }

local MAX_TOKENS = 600
local LEVELS = { instant = "off", low = "low", medium = "medium", high = "high" }

---@param request ports.Chat
---@return table[]
local function messages_of(request)
  if type(request) ~= "table" or not (request.messages or request.user or request.system) then
    error("writer:chat needs a request with `user` text or a list of `messages`", 0)
  end
  if request.messages then return request.messages end
  local messages = {}
  if request.system then messages[1] = { role = "system", content = request.system } end
  if request.user then messages[#messages + 1] = { role = "user", content = request.user } end
  return messages
end

---@param wanted? boolean|table|string
---@return string?
local function schema_of(wanted)
  if type(wanted) == "table" then return schemas.text(wanted) end
  if type(wanted) ~= "string" then return nil end
  local schema, why = json.decode(wanted)
  if type(schema) ~= "table" then
    error("writer:chat: `json` must be true or a schema, and this text is none" .. (why and ": " .. why or ""), 0)
  end
  return wanted
end

---@param request ports.Chat
---@param options { model: string, thinking?: ports.Level, thinking_tokens?: integer }
---@return ports.Call
function chat.call(request, options)
  local messages, effort = messages_of(request), request.reasoning_effort
  if effort and not LEVELS[effort] then
    error("writer:chat: '" .. tostring(effort) .. "' is no reasoning_effort. Use instant, low, medium or high", 0)
  end
  local level = effort and LEVELS[effort] or options.thinking
  return {
    model = options.model,
    messages = messages,
    schema = schema_of(request.json),
    max_tokens = request.max_tokens or MAX_TOKENS,
    temperature = request.temperature or chat.TEMPERATURE,
    -- `instant` does not say that the model can think, so on its own it asks for nothing.
    thinking = (options.thinking or level ~= "off") and level or nil,
    thinking_tokens = level ~= "off" and options.thinking_tokens or nil,
  }
end

---Gives the text, and puts the rest in the record. Raises if the model never came to an answer.
---@param client ports.Client
---@param request ports.Chat
---@param said ports.Said
---@param record ports.Record
---@return string text, ports.Record
function chat.answer(client, request, said, record)
  record.thinking, record.cut, record.tool_calls = said.thinking, said.cut, said.tool_calls
  local is_cut_to_nothing = said.cut and not said.tool_calls and strings.trim(said.text) == ""
  local why = thinking.why_unanswered(said)
    or is_cut_to_nothing
      and "the tokens ran out before the answer began. Raise `max_tokens` or, if the model thinks, `thinking_tokens`"
  if why then client:fail(why, record, true) end
  return request.json and thinking.json_in(said.text) or said.text, record
end

return chat
