-- A writer supplies text: any model on Ollama, or on a server that speaks OpenAI's chat format.
--
--   local writer = require("ports.writer").compatible(require("host"), { url = base_url, model = "qwen2.5" })
--   local text = writer:chat({ system = "Be brief.", user = "Name a tree." })
local Ollama = require("ports.ollama")
local OpenAi = require("ports.openai")

local writer = {}

---@param host ports.Host
---@param options ports.OllamaOptions
---@return ports.Writer
function writer.ollama(host, options) return Ollama.new(host, "writer", options) end

---@param host ports.Host
---@param options ports.OpenAiOptions with a `url` and a `model`
---@return ports.Writer
function writer.compatible(host, options) return OpenAi.new(host, "writer", options) end

return writer
