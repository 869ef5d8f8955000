-- Gull Harbour at dusk. The ferry waits offshore for a light, and the keeper has neither oil nor lantern.
local people = require("people")
local quest = require("quest")
local shop = require("shop")
local world = require("world")

local SECOND = 20
local HOUR = 45 * SECOND

local map = world.tiled("harbour.tmj")

local harbour = world.new({
  name = "harbour",
  version = 2,
  what = "The place is Gull Harbour, a small fishing village.",
  params = { scripted = { default = true, what = "whether villagers answer from a script, for want of a model" } },
  space = { type = "grid", map = map },
  state = { stage = "stranger", shells = {} },
  hz = SECOND,
  clock = { day_ticks = 24 * HOUR, start_hour = 17 },
  moves = true,
  parts = { schedule = true, conversation = true },
  seam = { fresh_ticks = 45 * SECOND, horizon_ticks = 30 * SECOND },
  witness = { sighting_weight = 1, look_ticks = SECOND, forget_ticks = 6 * HOUR },
})

---@param class string
---@return { x: integer, y: integer }[] points of the map's objects of that class
local function marks(class)
  local points = {}
  for _, object in ipairs(map.layers[3].objects) do
    if object.class == class then table.insert(points, { x = object.x, y = object.y }) end
  end
  return points
end

harbour:verb({
  name = "go",
  args = { to = { type = "place" } },
  ticks = 30 * SECOND,
  every = 1,
  interruptible = true,
  each = function(me, w, step)
    if not w:walk(me, step.to) then return "done" end
  end,
})

harbour:kind({
  name = "traveller",
  sight = 50,
  verbs = { "go", "say" },
  state = { coins = 3, bag = { shell = 0, oil = 0, bun = 0, lantern = 0 } },
  tick = function(me, w)
    for i, shell in ipairs(w.state.shells) do
      if w:distance(me, shell) == 0 then
        me.bag.shell = me.bag.shell + 1
        table.remove(w.state.shells, i)
        return w:event("found", { text = "You found a pearly shell.", to = me })
      end
    end
  end,
})

people.declare(harbour)
quest.declare(harbour)
shop(harbour)

harbour:setup(function(w)
  w.state.shells = marks("shell")
  for _, name in ipairs({ "Maren", "Tobin", "Pip", "Odo" }) do
    people.spawn(w, name)
  end
end)

-- Version 1 had no Odo, and called the coins a purse. A save's bag gains its buns with no help.
harbour:migration({
  to = 2,
  run = function(save) save:rename_key("traveller", "purse", "coins") end,
  after = function(w) people.spawn(w, "Odo") end,
})

harbour:player(
  function(w) return w:spawn("traveller", { name = "you", called = "the traveller" }, marks("start")[1]) end
)

return harbour
