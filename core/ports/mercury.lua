-- Mercury writes text: the hosted service, any server that speaks OpenAI's chat format, or Ollama.
--
--   local mercury = require("ports.mercury").compatible(require("host"), { url = base_url, model = "qwen2.5" })
--   local text = mercury:chat({ system = "Be brief.", user = "Name a tree." })
local Ollama = require("ports.ollama")
local chat = require("ports.chat")
local http = require("ports.http")
local settings = require("settings")

local mercury = {}

local URL, MODEL, TIMEOUT_SECONDS = "https://api.inceptionlabs.ai/v1", "mercury-2.5", 60
local PATH = "/chat/completions"

---@class ports.MercuryOptions
---@field key? string
---@field url? string the API's base, which usually ends in `/v1`
---@field model? string
---@field timeout? number seconds
---@field price? { prompt: number, completion: number } US dollars for a million tokens

---@class ports.OpenAiMercury: ports.Mercury
---@field client ports.Client
---@field url string
---@field model string
---@field timeout number
---@field price? { prompt: number, completion: number }
---@field hosted boolean
local Mercury = {}
Mercury.__index = Mercury

---@param host ports.Host
---@param given ports.MercuryOptions
---@param hosted boolean
---@return ports.OpenAiMercury
local function new(host, given, hosted)
  local place, own_server = hosted and "mercury.new" or "mercury.compatible", hosted and "string?" or "filled"
  local key = hosted and "filled" or "string?"
  local options = settings.check(
    place,
    given,
    { key = key, url = own_server, model = own_server, timeout = "limit?", price = "table?" }
  )
  local url = options.url or URL
  return setmetatable({
    client = http.client(host, "mercury", options.key),
    url = string.sub(url, -#PATH) == PATH and url or http.join(url, PATH),
    model = options.model or MODEL,
    timeout = options.timeout or TIMEOUT_SECONDS,
    price = options.price
      and settings.check(place .. "'s price", options.price, { prompt = "number", completion = "number" }),
    hosted = hosted,
  }, Mercury)
end

---The hosted service, which needs a `key`.
---@param host ports.Host
---@param options ports.MercuryOptions
---@return ports.OpenAiMercury
function mercury.new(host, options) return new(host, options, true) end

---Another server, which needs a `url` and a `model`.
---@param host ports.Host
---@param options ports.MercuryOptions
---@return ports.OpenAiMercury
function mercury.compatible(host, options) return new(host, options, false) end

---@param host ports.Host
---@param options ports.OllamaOptions
---@return ports.Mercury
function mercury.ollama(host, options) return Ollama.new(host, "mercury", options) end

---@param wanted? boolean|table
---@return table?
local function response_format(wanted)
  if type(wanted) == "table" then return { type = "json_schema", json_schema = { name = "reply", schema = wanted } } end
  return wanted and { type = "json_object" } or nil
end

---Follows `...` down through nested tables, which a reply may not have.
---@param value any
---@param ... string|integer
---@return any
local function field(value, ...)
  for _, name in ipairs({ ... }) do
    if type(value) ~= "table" then return nil end
    value = value[name]
  end
  return value
end

---@param request ports.Chat
---@return string text, ports.Record
function Mercury:chat(request)
  local messages, temperature = chat.messages(request), request.temperature or chat.TEMPERATURE
  local reply, record = self.client:call(self.url, {
    model = self.model,
    messages = messages,
    max_tokens = request.max_tokens or chat.MAX_TOKENS,
    -- The hosted service takes no lower temperature than its default.
    temperature = self.hosted and math.max(temperature, chat.TEMPERATURE) or temperature,
    reasoning_effort = chat.effort(request) or self.hosted and "instant" or nil,
    response_format = response_format(request.json),
    tools = request.tools,
    tool_choice = request.tool_choice,
  }, self.timeout)

  local function used(...) return tonumber(field(reply, "usage", ...) or 0) or 0 end
  local usage = {
    prompt = used("prompt_tokens"),
    completion = used("completion_tokens"),
    cached = used("prompt_tokens_details", "cached_tokens"),
  }
  local price = self.price
  record.model, record.usage = reply.model, usage
  record.cost = price and (usage.prompt / 1e6 * price.prompt + usage.completion / 1e6 * price.completion)
    or used("cost")

  local message = field(reply, "choices", 1, "message")
  if type(message) ~= "table" or type(message.content or "") ~= "string" then
    self.client:fail(http.reason(reply) or "the reply holds no message text", record, true)
  end
  record.tool_calls = message.tool_calls
  return message.content or "", record
end

return mercury
