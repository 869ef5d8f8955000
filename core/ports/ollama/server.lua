-- One model on an Ollama server. Its own chat API is used, because only that one can refuse a prompt that is too
-- long; the OpenAI-style one cuts it silently.
local http = require("ports.http")
local settings = require("settings")

---@class ports.OllamaOptions
---@field model string
---@field url? string by default the host's `ollama_url`, or else Ollama's usual port on this machine
---@field context? integer the context window, in tokens
---@field seed? integer
---@field timeout? number seconds

---@class ports.OllamaServer
---@field client ports.Client
---@field url string
---@field options ports.OllamaOptions
local Server = {}
Server.__index = Server

local URL, TIMEOUT_SECONDS = "http://127.0.0.1:11434", 300
local SETTINGS = { model = "string!", url = "string", context = "number", seed = "number", timeout = "number" }

---@param host ports.Host
---@param service string
---@param options ports.OllamaOptions
---@return ports.OllamaServer
function Server.new(host, service, options)
  options = settings.check(service .. ".ollama", options, SETTINGS)
  local client = http.client(host, service)
  local url = http.join(options.url or host.ollama_url or URL, "/api/chat")
  return setmetatable({ client = client, url = url, options = options }, Server)
end

---@param body table with `messages` and `options`
---@return table reply, ports.Record
function Server:chat(body)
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

return Server
