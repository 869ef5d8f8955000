-- The day. It has 24 hours however many ticks it takes, and each episode starts at `start_hour` of day 1.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local times = require("world.values.times")

---@class Clock
---@field hour fun(ticks_ago?: integer): number from 0 up to 24
---@field calendar fun(): Calendar

---@param mechanics Mechanics
return function(mechanics)
  local declared, run = mechanics.design.world, mechanics.live
  mechanics.clock = { hour = function() return 0 end } ---@diagnostic disable-line: missing-fields
  expect.keys("clock", declared.clock, { day_ticks = "count", start_hour = "size?" }, declared.place)
  local day_ticks, start_hour = declared.clock.day_ticks, declared.clock.start_hour or 0
  if start_hour >= 24 then faults.raise("clock: start_hour must be below 24", declared.place, "start_hour") end
  local head_start = math.ceil(start_hour * day_ticks / 24)

  local function hour(ticks_ago)
    local elapsed = head_start + mechanics:age() - (ticks_ago or 0)
    return elapsed % day_ticks * 24 / day_ticks
  end
  local function calendar() return { day_ticks = day_ticks, first_midnight = run.kept.began - head_start } end

  mechanics.clock = { hour = hour, calendar = calendar }
  mechanics:offer("hour", function() return hour() end)
  mechanics:offer("is_night", function() return hour() < 6 or hour() >= 18 end)
  mechanics:offer("day", function(w) return (times.day_and_hour(calendar(), w.tick)) end)
  mechanics:offer("tick_at", function(_, day, at_hour)
    expect.value("w:tick_at: the day", day, "count")
    expect.value("w:tick_at: the hour", at_hour, "size")
    return times.tick_at(calendar(), day, at_hour)
  end)
  mechanics:on("read", function(_, reading)
    reading.calendar = calendar()
    mechanics.tell(reading, "It is " .. times.now_words(reading.calendar, run.w.tick))
  end)
end
