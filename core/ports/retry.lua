-- Whether to send a request again, and after how long.
local calendar = require("calendar")
local strings = require("strings")

local match = string.match

local retry = { PATIENCE_SECONDS = 300 }

local TOO_MANY_REQUESTS = 429
local LEAST_SECONDS, LONGEST_BACKOFF_SECONDS = 1, 60
local MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"

---@param date? string as HTTP writes one
---@return number? seconds since 1970
local function time_of(date)
  local day, name, year, hour, min, sec = match(date or "", "^%a+, (%d+) (%u%l%l) (%d+) (%d+):(%d+):(%d+) GMT$")
  local at = name and string.find(MONTHS, name, 1, true)
  if not at then return nil end
  local fields = { year = year, month = (at + 2) / 3, day = day, hour = hour, min = min, sec = sec }
  for field, digits in pairs(fields) do
    fields[field] = tonumber(digits)
  end
  return calendar.time(fields)
end

---@param text? string
---@return number?
local function amount_of(text) return text and string.find(text, "^%d+%.?%d*$") and tonumber(text) or nil end

---A date is measured against the server's own clock, which may not agree with ours.
---@param headers table<string, string>
---@return number? seconds that the server asks for
local function asked_wait(headers)
  local milliseconds, after = amount_of(headers["retry-after-ms"]), headers["retry-after"]
  if milliseconds then return milliseconds / 1000 end
  local later, now = time_of(after), time_of(headers.date)
  return later and now and later - now or amount_of(after)
end

---@class ports.Tries
---@field pauses number[] after each failure that comes with no advice
---@field patience number seconds that are left for waiting on a rate limit
---@field failures integer
---@field limits integer

---@param pauses number[]
---@param patience number
---@return ports.Tries
function retry.tries(pauses, patience) return { pauses = pauses, patience = patience, failures = 0, limits = 0 } end

---How long to pause after a failure that may pass. Chance has no part in it, so a replay makes as many tries.
---@param tries ports.Tries
---@param response? ports.Response none if the server was not reached
---@return number? seconds none if it is time to give up
---@return number? wanted the wait that was past all patience
function retry.pause(tries, response)
  local status, headers = response and response.status, response and response.headers or {}
  if status and status ~= TOO_MANY_REQUESTS and status < 500 then return nil end
  -- OpenAI gives an empty account the status of a rate limit.
  if response and strings.contains(response.body or "", '"insufficient_quota"') then return nil end
  local asked = asked_wait(headers)
  if not asked and status ~= TOO_MANY_REQUESTS then
    tries.failures = tries.failures + 1
    return tries.pauses[tries.failures]
  end
  local seconds = math.max(LEAST_SECONDS, asked or math.min(2 ^ tries.limits, LONGEST_BACKOFF_SECONDS))
  if seconds > tries.patience then return nil, seconds end
  tries.limits, tries.patience = tries.limits + 1, tries.patience - seconds
  return seconds
end

---Adds up to a quarter, so that callers who were turned away together do not come back together. The clock's finest
---digits serve as chance, which leaves the program's own random numbers alone.
---@param seconds number
---@param now number
---@return number
function retry.jittered(seconds, now) return seconds * (1 + now * 1000 % 1 / 4) end

return retry
