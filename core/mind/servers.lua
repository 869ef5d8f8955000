-- A request as the JSON that a model server takes, and its reply as an answer. Sending it is the program's own work.
local json = require("json")
local strings = require("strings")

local servers = { ollama = {}, openai = {} }

---A schema stays text, since the order of its keys is the order in which a model must write.
---@param body table
---@param form string the member that holds the schema
---@param schema? string
---@return string
local function with_schema(body, form, schema)
  return string.sub(json.encode(body), 1, -2) .. (schema and "," .. string.format(form, schema) or "") .. "}"
end

---@param reply string
---@param pick fun(decoded: table): table?, boolean? the message, and whether it was cut short
---@return Answer?, string? why
local function read(reply, pick)
  local decoded = json.decode(reply)
  local message, is_cut = pick(type(decoded) == "table" and decoded or {})
  if type(message) ~= "table" then return nil, "the reply holds no answer: " .. strings.trim(tostring(reply)) end
  -- Some servers leave on a block of thought, or a Markdown fence.
  local said = strings.trim((string.gsub(message.content or "", "^%s*<think>.-</think>", "")))
  said = string.match(said, "^```json(.*)```$") or string.match(said, "^```(.*)```$") or said
  return { text = said, cut = is_cut }
end

---@param request Request
---@return string body to POST to /api/chat
function servers.ollama.body(request)
  local options = { temperature = request.temperature, seed = request.seed }
  options.num_predict, options.num_ctx = request.max_tokens, request.context_tokens
  local body = { model = request.model, messages = request.messages, options = options, stream = false, think = false }
  -- Without this, a prompt that is too long is cut in silence.
  body.truncate = false
  return with_schema(body, '"format":%s', request.schema)
end

---A reply that is not `done` is one that Ollama gave up on, because the model repeated itself.
---@param reply string
---@return Answer?, string? why
function servers.ollama.read(reply)
  return read(reply, function(said) return said.message, not said.done or said.done_reason == "length" end)
end

---@param request Request
---@return string body to POST to /v1/chat/completions
function servers.openai.body(request)
  local body = { model = request.model, messages = request.messages, max_tokens = request.max_tokens }
  body.temperature, body.seed = request.temperature, request.seed
  local form = '"response_format":{"type":"json_schema","json_schema":{"name":"answer","schema":%s}}'
  return with_schema(body, form, request.schema)
end

---@param reply string
---@return Answer?, string? why
function servers.openai.read(reply)
  return read(reply, function(said)
    local choice = (said.choices or {})[1] or {}
    return choice.message, choice.finish_reason == "length"
  end)
end

return servers
