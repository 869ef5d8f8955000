-- An office on fire. Once alarmed, people leave by the way that is safest now, and one at a time through a door.
local world = require("world")

local PLAN = [[
  ###########################
  #......#.......#..........#
  #......#.......#..........#
  #......#.......#..........#
  ###D#######D#######D#######
  W.........................#
  #.........................E
  ####D########D#######D#####
  #........#.......#........#
  #........#.......#........#
  #........#.......#........#
  ###########################
]]
local STAFF = {
  {
    name = "Ines",
    x = 12,
    y = 9,
    heed = 0.02,
    persona = "Ines is the fire warden. She warns everyone before she leaves.",
  },
  { name = "Omar", x = 24, y = 1, heed = 0.005, persona = "Omar has a deadline, and takes every alarm for a drill." },
  { name = "Pia", x = 2, y = 2, heed = 1, persona = "Pia is new here, and runs at the first sign of danger." },
}
local DETECTOR_CELLS = 6

local office = world.new({
  name = "evacuation",
  about = "A fire breaks out in an office. People who smell smoke, or believe a shout or the alarm, make for the "
    .. "safer of two exits, and queue at the doors. Whoever runs out of breath dies.",
  what = "An office with an exit at each end of its corridor. Smoke and fire take your breath, and without it you die.",
  space = { type = "grid", map = PLAN, legend = { D = "door", W = "west_exit", E = "east_exit" }, opaque = true },
  params = {
    people = { default = 57, type = "integer", min = 0, max = 150, what = "how many, beside the three with names" },
    alarm = { default = true, what = "whether smoke sets off a bell that everyone hears" },
    propped = { default = false, what = "whether the fire doors are propped open" },
    locked = { default = false, what = "whether the east exit is locked" },
    fires = { default = 1, type = "integer", min = 0, max = 10, what = "how many break out, at random" },
  },
  state = { escaped = 0, dead = 0, ringing = false },
  hz = 5,
  measure_every = 5,
})

office:include({ "fire.lua", "crowd.lua" })

office:setup(function(w)
  for _, person in ipairs(STAFF) do
    local sitter = w:near(person, 0)[1]
    if sitter then w:place(sitter, w:empty_cell()) end
    w:spawn("person", person)
  end
  -- The routes spread from the exits before anything burns.
  w:settle(2 * w.width)
  for _ = 1, w.params.fires do
    w.fire:set(w:empty_cell(), 1)
  end
end)

office:input({
  name = "ignite",
  args = { at = { type = "point" } },
  run = function(w, args) w.fire:set(args.at, 1) end,
})

office:rule({
  name = "bell",
  run = function(w)
    if w.state.ringing or not w.params.alarm or w.smoke:count(0.1) < DETECTOR_CELLS then return end
    w.state.ringing = true
    w:event("bell", { text = "The fire alarm is ringing", weight = 9 })
  end,
})

-- The only pay is the breath that a person gets out with.
office:reward({ extrinsic = function(me) return me.is_out and me.breath or 0 end })
office:episode({ ticks = 300 })

office:measure("escaped", function(w) return w.state.escaped end)
office:measure("inside", function(w) return #w:bodies() end)
office:measure("dead", function(w) return w.state.dead end)
office:measure("burning", function(w) return w.fire:count() end)
office:measure("smoky", function(w) return w.smoke:count(0.3) end)

office:level({
  name = "neglected",
  what = "no alarm, doors propped open and one exit locked",
  params = { alarm = false, propped = true, locked = true },
})

office:labels({
  measures = {
    escaped = { unit = "people" },
    inside = { unit = "people" },
    dead = { unit = "people" },
    burning = { unit = "cells" },
    smoky = { unit = "cells" },
  },
  fields = {
    smoke = { what = "from 0 for clear air to 1" },
    door = "fire door",
    route = { label = "cost of getting out", what = "the steps to an exit, and more for fire and smoke on the way" },
  },
  state = {
    breath = { what = "smoke and fire take it, and at 0 they die" },
    heed = { label = "heeds a warning", what = "the chance of it in each tick" },
    is_out = "got out",
    way_out = "safest way",
  },
  outcomes = {
    left = "The office is empty: everyone has got out, or died.",
    died = "No one got out.",
    retired = "Time is up, and some are still inside.",
  },
})

return office
