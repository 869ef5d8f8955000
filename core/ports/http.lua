-- JSON over the host's `fetch`, with retries, and with errors and records that never hold a secret.
local json = require("json")
local numbers = require("numbers")
local strings = require("strings")

---@class ports.Request
---@field method string
---@field url string
---@field headers table<string, string>
---@field body? string
---@field timeout number seconds

---@alias ports.Response { status: integer, body: string }

---@class ports.Host
---@field fetch fun(request: ports.Request): ports.Response
---@field now? fun(): number
---@field sleep? fun(seconds: number)
---@field ollama_url? string
---@field ranker? ports.Ranker

---@class ports.Record
---@field service string
---@field url string without its query
---@field tries integer
---@field status? integer
---@field seconds? number
---@field model? string
---@field usage? table
---@field cost? number US dollars
---@field tool_calls? table[]

---@class ports.Client
---@field host ports.Host
---@field service string
---@field private redact fun(text: string): string
---@field private authorization fun(): string?
local Client = {}
Client.__index = Client

local PAUSES_SECONDS = { 1, 3 }
-- A host that will not send a request says so with these words.
local REFUSED = "fetch refused: "
local MAX_MESSAGE_BYTES = 500

local Failure = { __tostring = function(failure) return failure.message end }

local http = {}

---@param host ports.Host
---@param service string
---@param key? string
---@return ports.Client
function http.client(host, service, key)
  if type(host) ~= "table" or not host.fetch then
    error(service .. ' needs a host with `fetch` as its first argument, such as require("host")', 0)
  end
  key = strings.trim(key or "")
  -- The key lives in closures, so that printing a port cannot show it.
  return setmetatable({
    host = host,
    service = service,
    authorization = function() return key ~= "" and "Bearer " .. key or nil end,
    redact = function(text) return strings.replace(text, key, "[key]") end,
  }, Client)
end

---@param base string
---@param path string
---@return string
function http.join(base, path) return (string.gsub(base, "/+$", "")) .. path end

---Raises `{ message, record, status, malformed }`.
---@param reason string
---@param record? ports.Record
---@param malformed? boolean the service answered, but not with what was asked for
function Client:fail(reason, record, malformed)
  local safe = string.gsub(self.redact(reason), "(://[^%s?]+)%?[^%s\"']+", "%1")
  local message = self.service .. ": " .. strings.head(safe, MAX_MESSAGE_BYTES)
  local failure = { message = message, record = record, status = record and record.status, malformed = malformed }
  error(setmetatable(failure, Failure))
end

---The reason that a service gives in a reply, whichever field it uses.
---@param reply any
---@return string?
function http.reason(reply)
  if type(reply) ~= "table" then return nil end
  local reason = type(reply.error) == "table" and reply.error.message or reply.error or reply.message or reply.detail
  return reason and (type(reason) == "string" and reason or json.encode(reason))
end

---Sends `request`, again after each pause while the trouble may pass. Raises unless `accepts` takes the status.
---@param request ports.Request
---@param pauses number[]
---@param accepts fun(status: integer): boolean
---@return string body, ports.Record
function Client:send(request, pauses, accepts)
  local host, query = self.host, string.match(request.url, "%?(.*)") or ""
  local record = { service = self.service, url = self.redact(string.match(request.url, "^[^?]*")), tries = 0 }
  local started = host.now and host.now()
  while true do
    local reached, response = pcall(host.fetch, request)
    local status = reached and response.status or nil
    record.tries, record.status, record.seconds = record.tries + 1, status, started and host.now() - started
    if status and accepts(status) then return response.body or "", record end

    local may_pass = status and (status == 429 or status >= 500)
      or not (reached or strings.contains(tostring(response), REFUSED))
    local pause = may_pass and pauses[record.tries]
    if not pause then
      local what = status and "HTTP " .. numbers.text(status) or "no answer"
      local why = status and (http.reason(json.decode(response.body)) or response.body or "") or tostring(response)
      self:fail(what .. " from " .. record.url .. ": " .. strings.replace(why, query, ""), record)
    elseif host.sleep then
      host.sleep(pause)
    end
  end
end

---POSTs `body` as JSON, or GETs if there is none, and returns the decoded reply.
---@param url string
---@param body? table
---@param timeout number seconds
---@param also_accepted? integer a status to take besides 200
---@return table reply, ports.Record
function Client:call(url, body, timeout, also_accepted)
  local request = {
    method = body and "POST" or "GET",
    url = url,
    headers = { Authorization = self.authorization(), ["Content-Type"] = "application/json" },
    body = body and json.encode(body),
    timeout = timeout,
  }
  local function accepts(status) return status == 200 or status == also_accepted end
  local text, record = self:send(request, PAUSES_SECONDS, accepts)
  local reply, why = json.decode(text)
  if type(reply) ~= "table" or reply == json.null then
    self:fail("the reply from " .. record.url .. " is not a JSON object: " .. (why or text), record, true)
  end
  return reply, record
end

return http
