-- A request as the JSON that a model server takes, and its reply as an answer. Sending it is the program's own work.
local address = require("ports.address")
local changes = require("ports.changes")
local dialects = require("ports.dialects")
local json = require("json")
local strings = require("strings")
local thinking = require("ports.thinking")

---@class Server
---@field url string to POST to
---@field body fun(request: Request): string
---@field read fun(reply: string): Answer?, string?

local servers = { ollama = {}, openai = {} }

local MOST_BYTES_QUOTED = 300

---@param reply string
---@param read fun(decoded: table): ports.Said?, string?
---@return Answer?, string? why
local function answer_in(reply, read)
  local decoded = json.decode(reply)
  if type(decoded) ~= "table" then
    return nil, "the reply holds no answer: " .. strings.head(strings.trim(tostring(reply)), MOST_BYTES_QUOTED)
  end
  local said, why = read(decoded)
  why = said and thinking.why_unanswered(said) or why
  if why or not said then return nil, why end
  return { text = said.text, cut = said.cut, thinking = said.thinking }
end

---@param request Request
---@return string body to POST to /api/chat
function servers.ollama.body(request)
  return json.encode(changes.applied(dialects.ollama.body(request), request.request))
end

---@param reply string
---@return Answer?, string? why
function servers.ollama.read(reply) return answer_in(reply, dialects.ollama.read) end

---@param request Request
---@param url? string where it goes, if not to its own `server`
---@return string body to POST to /v1/chat/completions
function servers.openai.body(request, url)
  local has_template = not address.is_service(url or request.server or "")
  local body = dialects.openai.body(request, { may_be_strict = true, has_template = has_template })
  return json.encode(changes.applied(body, request.request))
end

---@param reply string
---@return Answer?, string? why
function servers.openai.read(reply) return answer_in(reply, dialects.openai.read) end

---A hosted service by its name, or an address. One with a path speaks OpenAI's protocol, and any other is Ollama's.
---@param name? string
---@return Server
function servers.named(name)
  if name ~= nil and type(name) ~= "string" then error("mind.server takes a service's name or an address", 2) end
  local base = address.SERVICES[name or false] or address.ollama(name)
  if not string.find(base, "^%a+://[^/?]*/[^/?]") then
    return { url = address.join(base, dialects.ollama.ROUTE), body = servers.ollama.body, read = servers.ollama.read }
  end
  local url = address.join(base, dialects.openai.ROUTE)
  local function body(request) return servers.openai.body(request, url) end
  return { url = url, body = body, read = servers.openai.read }
end

return servers
