-- A bathhouse with one tub: walls, named places, opening hours, and a soak that takes time and has one seat.
local world = require("world")

local house = world.new({
  name = "bathhouse",
  about = "Ida and Otto share one tub, which is open only at night and in the evening. A soak costs coins and takes "
    .. "time, and whoever is clean goes back to the door.",
  moves = true,
  clock = { day_ticks = 48 },
  space = {
    type = "grid",
    map = [[
      #######
      #D.#.T#
      #..#..#
      #.....#
      #######
    ]],
    legend = { D = "door", T = "tub" },
  },
})

house:meter({ name = "clean", initial = 0, max = 1, passive = 0.01 })
house:meter({ name = "coins", initial = 10, max = 100 })
house:meter({ name = "temper", initial = 0, max = 10 })

house:affordance({
  name = "SOAK",
  at = "tub",
  hours = { { 0, 8 }, { 18, 22 } },
  capacity = 1,
  ticks = 3,
  costs = { coins = 2 },
  costs_per_tick = { coins = 1 },
  gains_per_tick = { clean = 0.1 },
  on_completion = { set = { clean = 1 } },
  on_early_exit = { add = { temper = 1 } },
  on_failure = { add = { temper = 2 } },
})

house:verb({ name = "WAIT", what = "do nothing" })

house:kind({
  name = "bather",
  sight = 3,
  habit = function(me, w)
    if me.clean > 0.5 then return w:way(me, "door") end
    return w:way(me, "tub") or w:is_open("SOAK") and "INTERACT" or nil
  end,
})

house:setup(function(w)
  w:spawn("bather", { name = "Ida" }, w:nearest({ x = 0, y = 0 }, "door"))
  w:spawn("bather", { name = "Otto" }, w:nearest({ x = 0, y = 0 }, "door"))
end)

house:labels({
  state = {
    clean = { what = "from 0 for filthy to 1 for fresh from the tub" },
    temper = { what = "rises when a soak fails or is cut short" },
  },
})

return house
