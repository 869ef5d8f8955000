-- Mercury, a hosted writer. The other two constructors are those of `ports.writer`, under this name.
--
--   local writer = require("ports.mercury").new(require("host"), { key = key })
local Ollama = require("ports.ollama")
local OpenAi = require("ports.openai")

local mercury = {}

local SERVICE = { url = "https://api.inceptionlabs.ai/v1", model = "mercury-2.5" }

---@param host ports.Host
---@param options ports.OpenAiOptions with a `key`
---@return ports.Writer
function mercury.new(host, options) return OpenAi.new(host, "mercury", options, SERVICE) end

---@param host ports.Host
---@param options ports.OpenAiOptions
---@return ports.Writer
function mercury.compatible(host, options) return OpenAi.new(host, "mercury", options) end

---@param host ports.Host
---@param options ports.OllamaOptions
---@return ports.Writer
function mercury.ollama(host, options) return Ollama.new(host, "mercury", options) end

return mercury
