-- Mercury writes text: the hosted service, any server that speaks OpenAI's chat format, or Ollama.
--
--   local mercury = require("ports.mercury").compatible(require("host"), { url = base_url, model = "qwen2.5" })
--   local text = mercury:chat({ system = "Be brief.", user = "Name a tree." })
local Ollama = require("ports.ollama")
local address = require("ports.address")
local chat = require("ports.chat")
local dialects = require("ports.dialects")
local http = require("ports.http")
local settings = require("settings")

local mercury = {}

local URL, MODEL, TIMEOUT_SECONDS = "https://api.inceptionlabs.ai/v1", "mercury-2.5", 60

---@class ports.MercuryOptions: ports.Options
---@field url? string the API's base, which usually ends in `/v1`
---@field model? string
---@field timeout? number seconds
---@field thinking? ports.Level
---@field thinking_tokens? integer
---@field price? { prompt: number, completion: number } US dollars for a million tokens

---@class ports.OpenAiMercury: ports.Mercury
---@field client ports.Client
---@field url string
---@field model string
---@field timeout number
---@field thinking? ports.Level
---@field thinking_tokens? integer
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
  local options = http.options(place, given, {
    key = hosted and "filled" or "string?",
    url = own_server,
    model = own_server,
    thinking = "string?",
    thinking_tokens = "count?",
    price = "table?",
  })
  return setmetatable({
    client = http.client(host, "mercury", options),
    url = address.join(options.url or URL, dialects.openai.ROUTE),
    model = options.model or MODEL,
    timeout = options.timeout or TIMEOUT_SECONDS,
    thinking = options.thinking,
    thinking_tokens = options.thinking_tokens,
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

---@param request ports.Chat
---@return string text, ports.Record
function Mercury:chat(request)
  local call =
    chat.call(request, { model = self.model, thinking = self.thinking, thinking_tokens = self.thinking_tokens })
  local has_template = self.thinking ~= nil and not (self.hosted or address.is_service(self.url))
  local body = dialects.openai.body(call, { has_template = has_template })
  body.tools, body.tool_choice = request.tools, request.tool_choice
  if request.json == true then body.response_format = { type = "json_object" } end
  if self.hosted then
    -- The hosted service takes no lower temperature than its default.
    body.temperature = math.max(call.temperature, chat.TEMPERATURE)
    body.reasoning_effort = dialects.level(call) or "instant"
  end
  local reply, record = self.client:call(self.url, body, self.timeout)

  local function used(...) return tonumber(dialects.field(reply, "usage", ...) or 0) or 0 end
  local usage = {
    prompt = used("prompt_tokens"),
    completion = used("completion_tokens"),
    cached = used("prompt_tokens_details", "cached_tokens"),
  }
  local price = self.price
  record.model, record.usage = reply.model, usage
  record.cost = price and (usage.prompt / 1e6 * price.prompt + usage.completion / 1e6 * price.completion)
    or used("cost")

  local said, why = dialects.openai.read(reply)
  if not said then
    self.client:fail(why --[[@as string]], record, true)
  end
  return chat.answer(self.client, request, said --[[@as ports.Said]], record)
end

return mercury
