-- Opening hours: `{ 9, 17 }`, or a list of such windows.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local numbers = require("numbers")

local hours = {}

---@param hour number
---@return number
local function of_the_day(hour) return hour - math.floor(hour / 24) * 24 end

---@param mechanics Mechanics
---@param written table
---@param what string
---@param place Place
---@return number[][] windows
function hours.compile(mechanics, written, what, place)
  local has_clock = mechanics.design.has_clock
  if not has_clock then faults.raise(what .. ": hours need a clock, in world.new or in a level", place, "hours") end
  local windows = {}
  for i, window in ipairs(type(written[1]) == "table" and written or { written }) do
    expect.value(what .. ": each window of hours", window, "list", place, "hours")
    if not (numbers.is_finite(window[1]) and numbers.is_finite(window[2])) or window[3] then
      faults.raise(what .. ": hours are a start and an end, as in { 9, 17 }", place, "hours")
    end
    windows[i] = { of_the_day(window[1]), of_the_day(window[2]) }
  end
  return windows
end

---@param windows number[][]
---@param hour number
---@param inclusive? boolean whether the hour that a window ends on is part of it
---@return boolean
function hours.hold(windows, hour, inclusive)
  for _, window in ipairs(windows) do
    local from, to = window[1], window[2]
    local started, unfinished = hour >= from, hour < to or inclusive and math.floor(hour) <= to
    if (from < to or inclusive and from == to) and started and unfinished then return true end
    if (from > to or not inclusive and from == to) and (started or unfinished) then return true end
  end
  return false
end

return hours
