-- The day. It has 24 hours however many ticks it takes, and each episode starts at midnight.
local expect = require("world.values.expect")

---@class Clock
---@field hour fun(ticks_ago?: integer): number from 0 up to 24

---@param mechanics Mechanics
return function(mechanics)
  local declared = mechanics.design.world
  mechanics.clock = { hour = function() return 0 end }
  expect.keys("clock", declared.clock, { day_ticks = "count" }, declared.place)
  local day_ticks = declared.clock.day_ticks

  local function hour(ticks_ago) return (mechanics:age() - (ticks_ago or 0)) % day_ticks * 24 / day_ticks end

  mechanics.clock.hour = hour
  mechanics:offer("hour", function() return hour() end)
  mechanics:offer("is_night", function() return hour() < 6 or hour() >= 18 end)
  mechanics:on(
    "read",
    function(_, reading) mechanics.tell(reading, string.format("It is hour %d", math.floor(hour()))) end
  )
end
