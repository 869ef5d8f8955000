-- The village's numbers. A misspelt or missing one is refused here, with its line.
local world = require("world")

-- stylua: ignore
local SECTIONS = {
  ground = {
    width = "count", height = "count", plants = "count", settle_ticks = "size", cells_per_person = "count",
    soil_share = "size", every_ticks = "count", soil_recovery = "size", soil_per_gram = "size",
  },
  plant = {
    founded_grams = "size", seedling_grams = "size", full_grams = "count", growth = "size", seeding_grams = "size",
    seeding_chance = "size", seeding_cells = "count", death_chance = "size",
  },
  body = {
    full_grams = "count", keep_grams = "size", sight_cells = "size", reach_cells = "size", turn_grams = "size",
    pace_grams = "size", pace_ticks = "count", mouthful_grams = "size", mouthful_ticks = "count",
    errand_ticks = "count",
  },
  dealing = { parcel_grams = "size", parcel_ticks = "count", span_ticks = "count" },
  habit = {
    forage_below = "size", full_from = "size", starving_below = "size", stubble_grams = "size", share_below = "size",
    share_grams = "size", rest_ticks = "count", rests_per_look = "count", linger_ticks = "size", linger_cells = "size",
  },
  you = { x = "integer", y = "integer", carrying = "size" },
}

local rules = world.data("configs/village/rules.json")
world.expect(
  "the rules",
  rules,
  { ground = "table", plant = "table", body = "table", dealing = "table", habit = "table", you = "table" }
)
for name, keys in pairs(SECTIONS) do
  world.expect(name, rules[name], keys)
end

return rules
