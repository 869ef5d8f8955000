-- UTC as ISO 8601. It is worked out by hand because Luerl's `os.date` ignores its format.
local floor = math.floor

local clock = {}

local DAY_SECONDS = 86400

---@param year integer
---@return integer
local function leap_days(year) return (year % 4 == 0 and (year % 100 ~= 0 or year % 400 == 0)) and 1 or 0 end

---@param seconds number since 1970
---@return string
function clock.text(seconds)
  local days = floor(seconds / DAY_SECONDS)
  local time = floor(seconds - days * (DAY_SECONDS + 0.0))
  local year, month = 1970, 1
  while days >= 365 + leap_days(year) do
    days, year = days - 365 - leap_days(year), year + 1
  end
  local lengths = { 31, 28 + leap_days(year), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 }
  while days >= lengths[month] do
    days, month = days - lengths[month], month + 1
  end
  local hour, minute = floor(time / 3600), floor(time / 60) % 60
  return string.format("%04d-%02d-%02dT%02d:%02d:%02dZ", year, month, days + 1, hour, minute, time % 60)
end

---@return string
function clock.now() return clock.text(os.time()) end

return clock
