-- JSON over the host's `fetch`, with retries, and with errors and records that never hold a secret.
local changes = require("ports.changes")
local json = require("json")
local numbers = require("numbers")
local retry = require("ports.retry")
local settings = require("settings")
local strings = require("strings")
local thinking = require("ports.thinking")

---@class ports.Request
---@field method string
---@field url string
---@field headers table<string, string>
---@field body? string
---@field timeout number seconds

---@class ports.Response
---@field status integer
---@field headers? table<string, string> by their names in lower case
---@field body string

---@class ports.Host
---@field fetch fun(request: ports.Request): ports.Response
---@field now? fun(): number
---@field sleep? fun(seconds: number)
---@field ollama_url? string
---@field ollama_key? fun(): string?

---@class ports.Record
---@field service string
---@field url string without its query
---@field tries integer
---@field status? integer
---@field seconds? number
---@field waited? number seconds of those, between tries
---@field model? string
---@field usage? table
---@field cost? number US dollars
---@field tool_calls? table[]
---@field thinking? string
---@field method? ports.Method how a decider's options were weighed
---@field cut? boolean the text ran out of tokens

---@class ports.Client
---@field host ports.Host
---@field service string
---@field private patience number
---@field private changes? table
---@field private redact fun(text: string): string
---@field private authorization fun(): string?
local Client = {}
Client.__index = Client

local COMMON_SETTINGS = { key = "string?", timeout = "limit?", patience = "size?", request = "table?" }
local PAUSES_SECONDS = { 1, 3 }
-- A host that will not send a request says so with these words.
local REFUSED = "fetch refused: "
local MAX_MESSAGE_BYTES = 500

local Failure = { __tostring = function(failure) return failure.message end }

local http = {}

---@class ports.Options What every port over HTTP takes.
---@field key? string
---@field patience? number seconds to wait on a rate limit, for one request
---@field request? table fields to add to each request or, with `json.null`, to drop

---Checks a constructor's settings, which are its own and those of every model's port.
---@param call string
---@param given any
---@param rules table<string, string>
---@return table options
function http.options(call, given, rules)
  local options = settings.check(call, given, changes.applied(COMMON_SETTINGS, rules))
  local fault = changes.fault_in(options.request) or thinking.fault_in(options)
  if fault then error(call .. ": " .. fault, 0) end
  return options
end

---@param host ports.Host
---@param service string
---@param options ports.Options
---@return ports.Client
function http.client(host, service, options)
  if type(host) ~= "table" or not host.fetch then
    error(service .. ' needs a host with `fetch` as its first argument, such as require("host")', 0)
  end
  local key = strings.trim(options.key or "")
  -- The key lives in closures, so that printing a port cannot show it.
  return setmetatable({
    host = host,
    service = service,
    patience = options.patience or retry.PATIENCE_SECONDS,
    changes = options.request,
    authorization = function() return key ~= "" and "Bearer " .. key or nil end,
    redact = function(text) return strings.replace(text, key, "[key]") end,
  }, Client)
end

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
  -- Gemini's comes inside a list.
  if reply[1] then return http.reason(reply[1]) end
  local reason = type(reply.error) == "table" and reply.error.message or reply.error or reply.message or reply.detail
  return reason and (type(reason) == "string" and reason or json.encode(reason))
end

---OpenRouter sends its 200 before the model has answered, and then puts the status of a failure in the body.
---@param response ports.Response
---@return ports.Response
local function with_true_status(response)
  local reply = response.status == 200
    and strings.contains(response.body or "", '"error"')
    and json.decode(response.body)
  if type(reply) ~= "table" then return response end
  local choice = type(reply.choices) == "table" and reply.choices[1]
  local failure = reply.error or type(choice) == "table" and choice.error
  local code = type(failure) == "table" and failure.code
  if not (numbers.is_whole(code) and code >= 400 and code < 600) then return response end
  return { status = code, headers = response.headers, body = json.encode({ error = failure }) }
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
  local tries = retry.tries(pauses, self.patience)
  while true do
    local reached, result = pcall(host.fetch, request)
    local response = reached and with_true_status(result) or nil
    record.tries, record.status = record.tries + 1, response and response.status
    record.seconds = started and host.now() - started
    if response and accepts(response.status) then return response.body or "", record end

    local pause, wanted
    -- A host that cannot sleep would only add to the load that a rate limit complains of.
    local may_retry = (host.sleep or pauses[record.tries])
      and (reached or not strings.contains(tostring(result), REFUSED))
    if may_retry then
      pause, wanted = retry.pause(tries, response)
    end
    if not pause then
      local what = response and "HTTP " .. numbers.text(response.status) or "no answer"
      local why = response and (http.reason(json.decode(response.body)) or response.body or "") or tostring(result)
      local advice = wanted and " (to wait " .. numbers.text(wanted) .. " s more, raise `patience`)" or ""
      self:fail(what .. " from " .. record.url .. advice .. ": " .. strings.replace(why, query, ""), record)
    elseif host.sleep then
      pause = retry.jittered(pause, host.now and host.now() or 0)
      record.waited = (record.waited or 0) + pause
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
    body = body and json.encode(changes.applied(body, self.changes)),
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
