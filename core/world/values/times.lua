-- Ticks as days and hours, and as a person would say them.
local floor, format = math.floor, string.format

---@class Calendar It is plain data, so a reading can carry one.
---@field day_ticks integer
---@field first_midnight integer the tick at which day 1 began, which may be before the run did

local times = {}

---A schedule runs from this hour to the same of the next day, so that its last block can last the night.
times.DAWN = 5

-- Each lasts until its hour.
local PARTS_OF_DAY = { { times.DAWN, "night" }, { 12, "morning" }, { 17, "afternoon" }, { 24, "evening" } }

---@param calendar Calendar
---@param tick integer
---@return integer day from 1
---@return number hour from 0 up to 24
function times.day_and_hour(calendar, tick)
  local elapsed = tick - calendar.first_midnight
  return floor(elapsed / calendar.day_ticks) + 1, elapsed % calendar.day_ticks * 24 / calendar.day_ticks
end

---@param calendar Calendar
---@param day integer
---@param hour number
---@return integer tick the first that is not before then
function times.tick_at(calendar, day, hour)
  return calendar.first_midnight + (day - 1) * calendar.day_ticks + math.ceil(hour * calendar.day_ticks / 24)
end

---@param hour number
---@return number hours
function times.since_dawn(hour) return (hour - times.DAWN) % 24 end

---@param hour number
---@return string words such as "9 am", "noon" or "6:30 pm"
function times.hour_words(hour)
  local minutes = floor(hour * 60 + 1e-6)
  if minutes % 720 == 0 then return minutes == 720 and "noon" or "midnight" end
  local past = minutes % 60 > 0 and format(":%02d", minutes % 60) or ""
  return format("%d%s %s", (floor(minutes / 60) + 11) % 12 + 1, past, minutes < 720 and "am" or "pm")
end

---@param days integer from today
---@return string
local function day_words(days)
  local near = ({ "yesterday", "today", "tomorrow" })[days + 2]
  return near or days > 0 and format("in %d days", days) or format("%d days ago", -days)
end

---@param hour number
---@return string
local function part_of_day(hour)
  local at = 1
  while hour >= PARTS_OF_DAY[at][1] do
    at = at + 1
  end
  return PARTS_OF_DAY[at][2]
end

---To the hour, so that the prompts of one conversation begin alike.
---@param calendar Calendar
---@param now integer
---@return string words such as "the morning of day 2, 9 am"
function times.now_words(calendar, now)
  local day, hour = times.day_and_hour(calendar, now)
  return format(
    "the %s of day %d, %s",
    hour < times.DAWN and "small hours" or part_of_day(hour),
    day,
    times.hour_words(floor(hour))
  )
end

---@param calendar Calendar
---@param now integer
---@param tick integer
---@return string words such as "tomorrow at 6 pm"
function times.date_words(calendar, now, tick)
  local day, hour = times.day_and_hour(calendar, tick)
  return day_words(day - times.day_and_hour(calendar, now)) .. " at " .. times.hour_words(hour)
end

---@param calendar Calendar
---@param now integer
---@param tick integer not after `now`
---@return string words such as "this morning" or "yesterday evening"
function times.past_words(calendar, now, tick)
  local day, hour = times.day_and_hour(calendar, tick)
  local days = day - times.day_and_hour(calendar, now)
  if days < -1 then return day_words(days) end
  local part = part_of_day(hour)
  if part == "night" then return days == 0 and "in the night" or "the night before last" end
  return (days == 0 and "this " or "yesterday ") .. part
end

return times
