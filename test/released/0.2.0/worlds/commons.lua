-- Herders and their goats. Goats are born, starve and stray, and a herder goes on mourning one that is dead.
local world = require("world")

local commons = world.new({
  name = "commons",
  what = "Herders share a small pasture.",
  space = { type = "grid", width = 6, height = 5 },
  params = { goats = 4, hunger = 0.6 },
  state = { born = 0, rains = {} },
  measure_every = 20,
})

commons:field({ name = "grass", initial = 2, every = 60, update = function(grass) return math.min(grass + 0.5, 2) end })

commons:verb({
  name = "graze",
  ticks = 3,
  check = function(me, w)
    if w.grass:at(me) < 1 then return "there is no grass here" end
  end,
  run = function(me, w)
    w.grass:add(me, -1)
    me.fat = me.fat + 3
  end,
})
commons:verb({ name = "wander", what = "walk on", ticks = 4, run = function(me, w) w:wander(me) end })
commons:verb({
  name = "churn",
  what = "make a cheese",
  ticks = 12,
  run = function(me) me.cheeses = me.cheeses + 1 end,
  memory = { text = "{me} made a cheese", weight = 4 },
})
commons:verb({
  name = "take",
  what = "take a cheese from someone",
  ticks = 5,
  args = { who = { type = "body", where = function(other, me) return other ~= me and other.kind == "herder" end } },
  run = function(me, _, step)
    step.who.cheeses = step.who.cheeses - 1
    me.cheeses = me.cheeses + 1
  end,
  memory = { text = "{me} took a cheese from {who}", weight = 7 },
})

commons:law({ { never = "take", unless = "thief" } })

commons:kind({
  name = "herder",
  sight = 2,
  verbs = { "wander", "churn", "take", "say" },
  state = { cheeses = 2, mourns = false },
  hidden = { "mourns" },
  habit = function() return "wander" end,
})

commons:kind({
  name = "goat",
  count = function(params) return params.goats end,
  verbs = { "graze", "wander" },
  state = { fat = 6 },
  habit = function(me, w) return w.grass:at(me) >= 1 and "graze" or "wander" end,
  tick = function(me, w)
    me.fat = me.fat - w.params.hunger
    if me.fat <= 0 then
      w:body("Ida").mourns = me
      w:kill(me)
    elseif math.random() < 0.002 then
      w:remove(me)
    end
  end,
})

commons:rule({
  every = 35,
  run = function(w)
    w.state.born = w.state.born + 1
    w:spawn("goat")
  end,
})

commons:input({
  name = "rain",
  args = { depth = { type = "number", min = 0, max = 5 } },
  run = function(w, args)
    table.insert(w.state.rains, { tick = w.tick, depth = args.depth })
    w.grass:add(w:body("Ida"), args.depth)
    w:event("rain", { text = "It rained on the café’s roof", data = { depth = args.depth } })
  end,
})

commons:setup(function(w)
  w:spawn("herder", { name = "Ida", x = 2, y = 2, persona = "Ida likes to talk about her goats." })
  w:spawn("herder", { name = "Ole", x = 3, y = 2, profile = "thief", persona = "Ole loves other people's cheese." })
end)

commons:measure("goats", function(w) return #w:bodies("goat") end)
commons:measure("grass", function(w) return w.grass:sum() end)
commons:measure("mourned", function(w) return w:body("Ida").mourns and w:body("Ida").mourns.id or 0 end)

return commons
