-- A world to start from: goats on a hillside.
local world = require("world")

local hill = world.new({
  name = "template",
  what = "Goats graze a hillside. One that runs out of energy dies.",
  space = { type = "grid", width = 12, height = 8 },
  params = { goats = 5 },
})

hill:field({
  name = "grass",
  colour = "yellowgreen",
  initial = 3,
  every = 50,
  update = function(grass) return math.min(grass + 1, 3) end,
})

hill:meter({ name = "energy", initial = 50, max = 100, passive = 0.2, lethal_min = true })

hill:verb({
  name = "graze",
  what = "eat the grass here",
  ticks = 5,
  check = function(me, w)
    if w.grass:at(me) < 1 then return "there is no grass here" end
  end,
  run = function(me, w)
    w.grass:add(me, -1)
    me.energy = me.energy + 4
  end,
})

hill:verb({
  name = "wander",
  what = "walk to a neighbouring cell",
  ticks = 3,
  run = function(me, w) w:wander(me) end,
})

hill:kind({
  name = "goat",
  count = function(params) return params.goats end,
  sight = 3,
  habit = function(me, w) return w.grass:at(me) >= 1 and "graze" or "wander" end,
})

hill:setup(function(w)
  -- With --live, a body that has a persona thinks with a language model.
  w:spawn("goat", { name = "Bramble", persona = "Bramble is an old goat with opinions about grass." })
end)

hill:measure("goats", function(w) return #w:bodies("goat") end)

return hill
