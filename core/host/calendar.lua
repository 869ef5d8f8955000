-- A script's `os.date` and `os.time`, always in UTC. Luerl's ignore their arguments, and fengari's mishandle "!".
local clock = require("tablua.clock")

local floor, format, gsub, match, sub = math.floor, string.format, string.gsub, string.match, string.sub

local calendar = {}

local DAY_SECONDS = 86400.0
local DAYS = { "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday" }
-- stylua: ignore
local MONTHS = {
  "January", "February", "March", "April", "May", "June",
  "July", "August", "September", "October", "November", "December",
}
local SHORTHANDS = { c = "%a %b %e %T %Y", D = "%m/%d/%y", F = "%Y-%m-%d", T = "%H:%M:%S", x = "%D", X = "%T" }

---@param date { year: integer, month: integer, day: integer, hour?: integer, min?: integer, sec?: integer }
---@return number seconds since 1970
function calendar.time(date)
  if not (date.year and date.month and date.day) then error("os.time needs a year, a month and a day", 0) end
  -- Years are counted from March, so that a leap day comes last.
  local year, month = date.year + floor((date.month - 3) / 12), (date.month - 3) % 12
  local leap_days = floor(year / 4) - floor(year / 100) + floor(year / 400)
  local days = year * 365 + leap_days + floor((153 * month + 2) / 5) + date.day - 719469
  return floor(days * DAY_SECONDS + (date.hour or 12) * 3600 + (date.min or 0) * 60 + (date.sec or 0))
end

---@param seconds number
---@return table
local function fields(seconds)
  if seconds < 0 then error("os.date takes a time from 1970 on", 0) end
  local texts = { match(clock.text(seconds), "^(%d+)-(%d+)-(%d+)T(%d+):(%d+):(%d+)") }
  local date = { isdst = false } ---@type table<string, any>
  for i, name in ipairs({ "year", "month", "day", "hour", "min", "sec" }) do
    date[name] = floor(tonumber(texts[i]) or 0)
  end
  date.wday = (floor(seconds / DAY_SECONDS) + 4) % 7 + 1
  date.yday = floor((seconds - calendar.time({ year = date.year, month = 1, day = 1, hour = 0 })) / DAY_SECONDS) + 1
  return date
end

---@param pattern string
---@param seconds number
---@return string|table
function calendar.date(pattern, seconds)
  local date, bare = fields(seconds), gsub(pattern, "^!", "")
  if bare == "*t" then return date end
  local day, month = DAYS[date.wday], MONTHS[date.month]
  local words = { A = day, a = sub(day, 1, 3), B = month, b = sub(month, 1, 3), z = "+0000", Z = "UTC", ["%"] = "%" }
  words.Y, words.j, words.e = format("%d", date.year), format("%03d", date.yday), format("%2d", date.day)
  words.p, words.w = date.hour < 12 and "AM" or "PM", format("%d", date.wday - 1)
  local padded = { y = date.year % 100, m = date.month, d = date.day, H = date.hour, M = date.min, S = date.sec }
  padded.I = (date.hour + 11) % 12 + 1
  return (
    gsub(bare, "%%(.)", function(letter)
      if SHORTHANDS[letter] then return calendar.date(SHORTHANDS[letter], seconds) end
      return words[letter] or format("%02d", padded[letter] or error("os.date has no %" .. letter, 0))
    end)
  )
end

return calendar
