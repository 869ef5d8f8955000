-- Twenty-four people on a ground that can just feed them.
local world = require("world")

local ground = require("ground")
local people = require("people")
local rules = require("rules")

local village = world.new({
  name = "village",
  about = "People roam a valley that can only just feed them. They forage for plants, talk, share and remember, and "
    .. "die if their food runs out. Only a bandit may rob a stranger. One hand or take moves at most 10 grams.",
  what = "The place is a small valley where people live on the plants they find. Anyone whose store runs out dies.",
  params = {
    roll = { default = "24", what = "who lives here: 24, 3, or a JSON file of people" },
    people = { type = "integer", min = 0, max = 100000, what = "a roll of this many, on a ground scaled to feed it" },
    width = { type = "integer", min = 1, what = "the ground's width in cells" },
    height = { type = "integer", min = 1, what = "the ground's height in cells" },
    plants = { type = "integer", min = 0, what = "how many plants are founded" },
    settle = {
      default = rules.ground.settle_ticks,
      type = "integer",
      min = 0,
      what = "ticks of growth before anyone arrives",
    },
    carrying = {
      default = rules.you.carrying,
      min = 1,
      max = rules.body.full_grams,
      what = "the grams you arrive with",
    },
    law = { default = "configs/village/law.json", what = "a JSON file of clauses" },
  },
  space = ground.space,
})

ground.declare(village)
require("roaming")(village)
require("dealing")(village)
require("commands")(village)

village:kind({
  name = "person",
  sight = rules.body.sight_cells,
  state = { facing = 1, rests = 0, hungry = false, stays_until = 0 },
  hidden = { "facing", "rests", "hungry", "stays_until" },
  habit = require("habit"),
})

village:meter({
  name = "store",
  unit = "grams",
  initial = rules.body.full_grams,
  max = rules.body.full_grams,
  passive = rules.body.keep_grams,
  lethal_min = true,
})

village:law(function(params) return world.data(params.law) end)

village:setup(function(w)
  ground.sow(w)
  w:settle(w.params.settle)
  people.arrive(w)
end)

village:player(people.you)

village:measure("people", function(w) return #w:bodies("person") end)
village:measure("plants", function(w) return w.plant:count() end)
village:measure("plant_grams", function(w) return w.plant:sum() end)

village:labels({
  measures = { people = { what = "those still alive" }, plant_grams = { label = "food growing", unit = "grams" } },
  fields = { soil = { what = "how rich it is, from 0 to 1" }, plant = { unit = "grams" } },
  state = {
    store = { what = "the food that they carry" },
    facing = { values = { "north", "east", "south", "west" } },
    rests = { internal = true },
    stays_until = { internal = true },
  },
})

return village
