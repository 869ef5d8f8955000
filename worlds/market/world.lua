-- A grain market. Farmers sell harvests that they have yet to reap, and bakers buy them. No one sets the price.
local world = require("world")

local TOWN = [[
  FF......SSS......OO
  FF......SSS......OO
  FF......SSS......OO
  FF......SSS......OO
  FF......SSS......OO
  FF......SSS......OO
]]
local FARMERS = {
  { name = "Aldo", persona = "Aldo is a careful farmer who hates to break his word." },
  { name = "Bea", persona = "Bea is a farmer who always promises a little too much." },
  { name = "Cal", persona = "Cal is a farmer who holds out for a high price." },
  { name = "Dita", persona = "Dita is a farmer who would rather sell cheap than wait." },
  { name = "Emil", persona = "Emil is a farmer who copies the prices of the others." },
  { name = "Fay", persona = "Fay is a farmer who is saving up for a mill." },
}
local BAKERS = {
  { name = "Gil", persona = "Gil is a baker who haggles over every coin." },
  { name = "Hana", persona = "Hana is a baker who cannot bear a cold oven." },
  { name = "Ivo", persona = "Ivo is a baker who remembers who let him down." },
  { name = "Jude", persona = "Jude is a baker who buys when others will not." },
}
local SEASON_TICKS = 400

local market = world.new({
  name = "market",
  about = "Farmers reap grain on the left, bakers bake it on the right, and they trade in the square between. A "
    .. "baker pays now for grain that falls due later, and a farmer who is short pays back double. No one sets "
    .. "the price: watch it when a blight strikes.",
  what = "Farmers reap grain in the fields and bakers bake it at the ovens. They trade in the square. A baker pays at "
    .. "once, and the grain falls due later. A farmer who is short then pays back double. Each wants the most coins.",
  space = { type = "grid", map = TOWN, legend = { F = "fields", S = "square", O = "ovens" } },
  params = {
    farmers = { default = #FARMERS, type = "integer", min = 0, max = #FARMERS },
    bakers = { default = #BAKERS, type = "integer", min = 0, max = #BAKERS },
    term = { default = 80, type = "integer", min = 1, what = "ticks from a contract's signing to its falling due" },
    blights = { default = true, what = "whether every third season is blighted, starting with the second" },
    cap = { type = "integer", min = 1, what = "the highest lawful price" },
  },
  state = { contracts = {}, price = 10, bread = 20, takings = 0, blight = false, kept = 0, broken = 0 },
  measure_every = 20,
})

market:include({ "work.lua", "trade.lua", "traders.lua" })

market:law(
  function(params)
    return {
      { never = "offer", who = "defaulter", over = { sacks = 3 } },
      params.cap and { never = "offer", over = { price = params.cap } },
    }
  end
)

market:setup(function(w)
  for i = 1, w.params.farmers do
    w:spawn("farmer", FARMERS[i], { x = 8, y = i - 1 })
  end
  for i = 1, w.params.bakers do
    w:spawn("baker", BAKERS[i], { x = 10, y = i })
  end
end)

market:rule({
  name = "seasons",
  every = SEASON_TICKS,
  run = function(w)
    local blight = w.params.blights and (w.tick + 1) / SEASON_TICKS % 3 == 1
    if blight == w.state.blight then return end
    w.state.blight = blight
    w:event("season", { text = blight and "A blight has struck the fields" or "The blight has lifted", weight = 8 })
  end,
})

market:measure("price", function(w) return w.state.price end)
market:measure("bread", function(w) return w.state.bread end)
market:measure("kept", function(w) return w.state.kept end)
market:measure("broken", function(w) return w.state.broken end)
market:measure("farmers_coins", function(w) return w:sum("farmer", "coins") end)
market:measure("bakers_coins", function(w) return w:sum("baker", "coins") end)

market:labels({
  measures = {
    price = { label = "price of grain", unit = "coins a sack" },
    bread = { label = "price of bread", unit = "coins a sack" },
    kept = "contracts kept",
    broken = "contracts broken",
    farmers_coins = { label = "farmers' money", unit = "coins" },
    bakers_coins = { label = "bakers' money", unit = "coins" },
  },
  state = {
    grain = { unit = "sacks" },
    owes = { unit = "sacks", what = "sold, and not yet delivered" },
    offer = { values = { [false] = "none" } },
  },
})

return market
