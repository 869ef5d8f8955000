-- `os.date` and `os.time`, always in UTC. Luerl's ignore their arguments, and fengari's mishandle "!".
local floor, format, gsub, sub = math.floor, string.format, string.gsub, string.sub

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
  local days = floor(seconds / DAY_SECONDS)
  local function days_into(year, month)
    return days - floor(calendar.time({ year = year, month = month, day = 1 }) / DAY_SECONDS)
  end
  -- Months past the twelfth run on into later years. None has over 31 days, so this guess is never too late.
  local months = floor(days / 31)
  while days_into(1970, months + 2) >= 0 do
    months = months + 1
  end
  local time = floor(seconds - days * DAY_SECONDS)
  local date = { year = 1970 + floor(months / 12), month = months % 12 + 1, wday = (days + 4) % 7 + 1, isdst = false }
  date.day, date.yday = days_into(date.year, date.month) + 1, days_into(date.year, 1) + 1
  date.hour, date.min, date.sec = floor(time / 3600), floor(time / 60) % 60, time % 60
  return date
end

---@param seconds number since 1970
---@return string as ISO 8601
function calendar.text(seconds)
  local date = fields(seconds)
  return format("%04d-%02d-%02dT%02d:%02d:%02dZ", date.year, date.month, date.day, date.hour, date.min, date.sec)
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
