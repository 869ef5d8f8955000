-- A tavern for a game to embed. The game moves the player; the regulars have habits and personas.
local world = require("world")

local SECOND = 60
local STEP = { type = "integer", min = -1, max = 1 }

local tavern = world.new({
  name = "tavern",
  what = "The place is a warm tavern on a wet night.",
  space = { type = "grid", width = 10, height = 6 },
  params = { guests = { default = 0, type = "integer", min = 0, what = "how many others are in tonight" } },
  hz = SECOND,
  seam = { horizon_ticks = 15 * SECOND, fresh_ticks = 30 * SECOND },
  witness = { look_ticks = SECOND, forget_ticks = 60 * SECOND },
})

tavern:verb({
  name = "drink",
  what = "have a drink",
  ticks = 4 * SECOND,
  interruptible = true,
  run = function(me) me.drinks = me.drinks + 1 end,
})

tavern:verb({
  name = "mingle",
  what = "move about the room",
  ticks = 2 * SECOND,
  interruptible = true,
  run = function(me, w) w:move(me, math.random(-1, 1), math.random(-1, 1)) end,
})

tavern:kind({
  name = "patron",
  sight = 12,
  state = { drinks = 0, coins = 10 },
  habit = function() return math.random() < 0.3 and "drink" or "mingle" end,
})

tavern:input({
  name = "move",
  args = { dx = STEP, dy = STEP },
  run = function(w, move) w:move(w:body("you"), move.dx, move.dy) end,
})

tavern:input({
  name = "round",
  run = function(w)
    local you = w:body("you")
    if you.coins < 5 then return w:event("broke", { text = "A round costs 5 coins", to = you }) end
    you.coins = you.coins - 5
    w:event("round", { text = "a traveller bought everyone a round", by = you, weight = 7 })
  end,
})

tavern:setup(function(w)
  w:spawn("patron", { name = "Marta", x = 1, y = 1, persona = "Marta keeps the tavern and hears everything." })
  w:spawn("patron", { name = "Osk", x = 7, y = 4, persona = "Osk is an old sailor who distrusts the weather." })
  for _ = 1, w.params.guests do
    w:spawn("patron", { persona = "A guest who came in out of the rain." })
  end
end)

tavern:player(function(w) return w:spawn("patron", { name = "you", called = "a traveller", x = 5, y = 5 }) end)

return tavern
