-- One chat in Ollama's protocol and in OpenAI's: the body to send, and what the reply says. It does no I/O, and serves
-- the ports and the minds of a plain Lua program alike.
local http = require("ports.http")
local json = require("json")
local schemas = require("ports.schemas")
local thinking = require("ports.thinking")

---@class ports.Call
---@field model string
---@field messages table[]
---@field schema? string as JSON
---@field max_tokens integer for the answer alone
---@field context_tokens? integer for the prompt and the answer
---@field temperature number
---@field seed? integer
---@field thinking? ports.Level
---@field thinking_tokens? integer

---@class ports.Family Models that their makers' servers treat alike.
---@field pattern string of their names
---@field least? ports.Level the least thinking that they do, if they cannot stop
---@field off? string|false the `reasoning_effort` for no thinking, or false if they are to be sent none
---@field is_reasoning? boolean they take no temperature, and another name for the limit
---@field is_seedless? boolean
---@field is_claude? boolean
---@field refused_in_strict? string[] keywords of a schema

---@class ports.OpenAiUse
---@field may_be_strict? boolean whether to ask for strict mode, if the schema is fit for it
---@field has_template? boolean the server may be llama.cpp or vLLM, which leave thinking to the model's chat template

local dialects = { ollama = { ROUTE = "/api/chat" }, openai = { ROUTE = "/chat/completions" } }

local LENGTHS = { "minLength", "maxLength" }
-- stylua: ignore
local BOUNDS = { "minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
  "minItems", "maxItems" }
local LEAST_CLAUDE_BUDGET = 1024

---The first that matches. A name says more than an address, since a gateway may stand in front of any of them.
---@type ports.Family[]
local FAMILIES = {
  { pattern = "gpt%-oss", least = "low" },
  { pattern = "^gpt%-[34]", off = false, refused_in_strict = LENGTHS },
  { pattern = "^gpt%-5%.%d", off = "none", is_reasoning = true, refused_in_strict = LENGTHS },
  { pattern = "^gpt%-%d", least = "low", is_reasoning = true, refused_in_strict = LENGTHS },
  { pattern = "^o%d", least = "low", is_reasoning = true, refused_in_strict = LENGTHS },
  { pattern = "gemini%-", least = "low", is_seedless = true },
  { pattern = "^claude%-", off = false, is_claude = true, refused_in_strict = BOUNDS },
}

local UNKNOWN = { pattern = "" }

---@param model string
---@return ports.Family
local function family_of(model)
  for _, family in ipairs(FAMILIES) do
    if string.find(model, family.pattern) then return family end
  end
  return UNKNOWN
end

---@param call { model: string, thinking?: ports.Level }
---@return ports.Level? level none if the model is not to think
function dialects.level(call) return call.thinking ~= "off" and call.thinking or family_of(call.model).least end

---Follows `...` down through nested tables, which a reply may not have.
---@param value any
---@param ... string|integer
---@return any
function dialects.field(value, ...)
  for _, name in ipairs({ ... }) do
    if type(value) ~= "table" then return nil end
    value = value[name]
  end
  return value
end

---@param tokens any a reply's, each with its `logprob`
---@return number? logprob of the whole reply
function dialects.logprob(tokens)
  local sum
  for _, token in ipairs(type(tokens) == "table" and tokens or {}) do
    local logprob = dialects.field(token, "logprob")
    if type(logprob) ~= "number" then return nil end
    sum = (sum or 0) + logprob
  end
  return sum
end

---@param message any
---@param thought any
---@param is_cut boolean
---@return ports.Said?
local function said_in(message, thought, is_cut)
  if type(message) ~= "table" or type(message.content or "") ~= "string" then return nil end
  local said = { cut = is_cut, tool_calls = dialects.field(message.tool_calls, 1) and message.tool_calls }
  said.text, said.thinking = thinking.split(message.content or "", thought)
  return said
end

---Ollama's models think only when they are told to, so an allowance alone tells them.
---@param call table with a `model`, and perhaps `thinking` and `thinking_tokens`
---@return ports.Level?
function dialects.ollama.level(call) return dialects.level(call) or call.thinking_tokens and "low" or nil end

---@param call ports.Call
---@return table
function dialects.ollama.body(call)
  local level = dialects.ollama.level(call)
  local allowance = thinking.allowance(level, call.thinking_tokens)
  return {
    model = call.model,
    messages = call.messages,
    format = call.schema and json.verbatim(call.schema),
    think = level or false,
    stream = false,
    -- Without this, a prompt that is too long is cut in silence.
    truncate = false,
    options = {
      num_predict = call.max_tokens + allowance,
      num_ctx = call.context_tokens and call.context_tokens + allowance,
      temperature = call.temperature,
      seed = call.seed,
    },
  }
end

---A reply that is not `done` is one that Ollama gave up on, because the model repeated itself.
---@param reply table
---@return ports.Said?, string? why
function dialects.ollama.read(reply)
  local thought = dialects.field(reply, "message", "thinking")
  local said = not reply.error and said_in(reply.message, thought, not reply.done or reply.done_reason == "length")
  if said then return said end
  return nil, http.reason(reply) or "the reply holds no message text"
end

---@param schema string
---@param family ports.Family
---@param may_be_strict? boolean
---@return table
local function response_format(schema, family, may_be_strict)
  local is_strict = family.is_claude or may_be_strict and schemas.is_strict(schema) or nil
  local text = schemas.without(schema, is_strict and family.refused_in_strict or {})
  return { type = "json_schema", json_schema = { name = "reply", schema = json.verbatim(text), strict = is_strict } }
end

---@param call ports.Call
---@param use ports.OpenAiUse
---@return table
function dialects.openai.body(call, use)
  local family, level = family_of(call.model), dialects.level(call)
  local allowance = thinking.allowance(level, call.thinking_tokens)
  local body = {
    model = call.model,
    messages = call.messages,
    [family.is_reasoning and "max_completion_tokens" or "max_tokens"] = call.max_tokens + allowance,
    temperature = not family.is_reasoning and call.temperature or nil,
    seed = not family.is_seedless and call.seed or nil,
    -- A server may refuse the field for a model that cannot think, so an unknown one gets it only when asked.
    reasoning_effort = level or family.off or family.off == nil and call.thinking and "none" or nil,
    response_format = call.schema and response_format(call.schema, family, use.may_be_strict),
  }
  if use.has_template and call.thinking and family == UNKNOWN then
    body.chat_template_kwargs = { enable_thinking = level ~= nil }
  end
  if family.is_claude and level then
    body.thinking = { type = "enabled", budget_tokens = math.max(allowance, LEAST_CLAUDE_BUDGET) }
    body.max_tokens = call.max_tokens + body.thinking.budget_tokens
    body.reasoning_effort, body.temperature = nil, nil
  end
  return body
end

---@param reply table
---@return ports.Said?, string? why
function dialects.openai.read(reply)
  local field = dialects.field
  local choice = field(reply, "choices", 1)
  local message, finish = field(choice, "message"), field(choice, "finish_reason")
  if reply.error or field(choice, "error") or finish == "error" then
    return nil, http.reason({ error = field(choice, "error") or reply.error }) or "the server failed during the answer"
  end
  local refusal = field(message, "refusal")
  if type(refusal) == "string" and refusal ~= "" then return nil, "the model refused: " .. refusal end
  if finish == "content_filter" then return nil, "the server's content filter stopped the answer" end

  local said = said_in(message, field(message, "reasoning_content") or field(message, "reasoning"), finish == "length")
  if not said then return nil, http.reason(reply) or "the reply holds no message text" end
  local spent = field(reply, "usage", "completion_tokens_details", "reasoning_tokens")
  said.has_thought = type(spent) == "number" and spent > 0
  -- LM Studio may put an answer that a schema has shaped where the thinking belongs.
  if said.text == "" and not said.cut and type(json.decode(said.thinking)) == "table" then
    said.text, said.thinking = said.thinking, nil
  end
  return said
end

return dialects
