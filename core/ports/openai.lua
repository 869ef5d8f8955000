-- One model on a server that speaks OpenAI's chat format, as a writer or for a decider.
local address = require("ports.address")
local chat = require("ports.chat")
local copy = require("shallow_copy")
local dialects = require("ports.dialects")
local http = require("ports.http")
local settings = require("settings")

---@class ports.OpenAiOptions: ports.Options
---@field url? string the API's base, which usually ends in `/v1`
---@field model? string
---@field timeout? number seconds
---@field thinking? ports.Level
---@field thinking_tokens? integer
---@field price? { prompt: number, completion: number } US dollars for a million tokens

---@class ports.OpenAi: ports.ChatServer, ports.Writer
---@field url string
---@field options table without the key
---@field is_mercury boolean
local OpenAi = {}
OpenAi.__index = OpenAi

local TIMEOUT_SECONDS = 60

---@param host ports.Host
---@param service string
---@param given ports.OpenAiOptions
---@param mercury? { url: string, model: string } that service's own settings
---@return ports.OpenAi
function OpenAi.new(host, service, given, mercury)
  local place, own_server = service .. (mercury and ".new" or ".compatible"), mercury and "string?" or "filled"
  local options = copy(http.options(place, given, {
    key = mercury and "filled" or "string?",
    url = own_server,
    model = own_server,
    thinking = "string?",
    thinking_tokens = "count?",
    price = "table?",
  }))
  if options.price then
    settings.check(place .. "'s price", options.price, { prompt = "number", completion = "number" })
  end
  local client, usual = http.client(host, service, options), mercury or options
  local url = address.join(options.url or usual.url, dialects.openai.ROUTE)
  options.model, options.key = options.model or usual.model, nil
  return setmetatable({ client = client, url = url, options = options, is_mercury = mercury ~= nil }, OpenAi)
end

---@param call ports.Call
---@param may_be_strict? boolean
---@return table
---@private
function OpenAi:body(call, may_be_strict)
  local has_template = self.options.thinking ~= nil and not (self.is_mercury or address.is_service(self.url))
  return dialects.openai.body(call, { has_template = has_template, may_be_strict = may_be_strict })
end

---@param body table
---@return ports.Said, ports.Record, table reply
---@private
function OpenAi:send(body)
  local reply, record = self.client:call(self.url, body, self.options.timeout or TIMEOUT_SECONDS)
  local function used(...) return tonumber(dialects.field(reply, "usage", ...) or 0) or 0 end
  local usage = {
    prompt = used("prompt_tokens"),
    completion = used("completion_tokens"),
    cached = used("prompt_tokens_details", "cached_tokens"),
  }
  local price = self.options.price
  record.model, record.usage = reply.model, usage
  record.cost = price and (usage.prompt / 1e6 * price.prompt + usage.completion / 1e6 * price.completion)
    or used("cost")

  local said, why = dialects.openai.read(reply)
  if not said then
    self.client:fail(why --[[@as string]], record, true)
  end
  ---@cast said ports.Said
  return said, record, reply
end

---@param call ports.Call
---@param with_logprob boolean
---@return ports.Said, ports.Record
function OpenAi:weigh(call, with_logprob)
  local body = self:body(call, true)
  body.logprobs = with_logprob or nil
  local said, record, reply = self:send(body)
  said.logprob = dialects.logprob(dialects.field(reply, "choices", 1, "logprobs", "content"))
  return said, record
end

---@param request ports.Chat
---@return string text, ports.Record
function OpenAi:chat(request)
  local call = chat.call(request, self.options)
  local body = self:body(call)
  body.tools, body.tool_choice = request.tools, request.tool_choice
  if request.json == true then body.response_format = { type = "json_object" } end
  if self.is_mercury then
    -- It takes no lower temperature than its default.
    body.temperature = math.max(call.temperature, chat.TEMPERATURE)
    body.reasoning_effort = dialects.level(call) or "instant"
  end
  local said, record = self:send(body)
  return chat.answer(self.client, request, said, record)
end

return OpenAi
