-- Where a server is.
local strings = require("strings")

local match = string.match

local address = {}

---The hosted services that speak OpenAI's protocol.
address.SERVICES = {
  anthropic = "https://api.anthropic.com/v1",
  google = "https://generativelanguage.googleapis.com/v1beta/openai",
  groq = "https://api.groq.com/openai/v1",
  openai = "https://api.openai.com/v1",
  openrouter = "https://openrouter.ai/api/v1",
}

local OLLAMA_PORT = "11434"
-- A server listens on "any address", but not every system can dial that.
local DIALLED = { [""] = "127.0.0.1", ["0.0.0.0"] = "127.0.0.1", ["[::]"] = "[::1]" }

---`base` with `route` at the end of its path, unless it is there. A query stays last.
---@param base string
---@param route string
---@return string
function address.join(base, route)
  local path, query = match(base, "^([^?]*)(.*)$")
  path = string.gsub(path, "/+$", "")
  return (string.sub(path, -#route) == route and path or path .. route) .. query
end

---@param server string a name or an address
---@return boolean
function address.is_service(server)
  for name, base in pairs(address.SERVICES) do
    if server == name or strings.starts(server, base) then return true end
  end
  return false
end

---An Ollama's address in full, from any form that Ollama takes in `OLLAMA_HOST`.
---@param written? string
---@return string
function address.ollama(written)
  local text = strings.trim((string.gsub(written or "", "[\"']+", "")))
  if text == "" then text = ":" .. OLLAMA_PORT end
  if text == "ollama.com" then return "https://ollama.com" end
  local scheme, rest = match(text, "^(%a+://)(.+)$")
  local authority, path = match(rest or text, "^([^/?]*)(.*)$")
  if string.find(authority, "^[%x.]*:[%x.]*:[%x.:]*$") then authority = "[" .. authority .. "]" end
  local host, port = match(authority, "^(.*):(%d+)$")
  host = host or authority
  -- With a scheme, the port that goes unsaid is that scheme's own.
  port = port or not scheme and OLLAMA_PORT
  return (scheme or "http://") .. (DIALLED[host] or host) .. (port and ":" .. port or "") .. path
end

return address
