local scenario = require("scenario")

local function total(bodies, name)
  local sum = 0
  for _, body in ipairs(bodies) do
    sum = sum + body[name]
  end
  return sum
end

scenario("a blight raises the price, and it falls again after", function(s)
  local blighted, fair = s:found("world.lua"), s:found("world.lua", { params = { blights = false } })
  blighted:advance(800)
  fair:advance(800)
  local peak = blighted:measures()
  s:less(fair:measures().price * 1.3, peak.price)
  s:less(fair:measures().broken, peak.broken)
  blighted:advance(600)
  s:less(blighted:measures().price * 1.3, peak.price)
end)

scenario("trade moves coins and makes none", function(s)
  local run = s:found("world.lua", { seed = 2 })
  local before = total(run:bodies(), "coins")
  run:advance(900)
  s:less(0, run:measures().broken)
  s:equal(total(run:bodies(), "coins"), before + run:state().takings)
end)

scenario("a contract falls due at its term, and a farmer who is short pays double", function(s)
  local run = s:found("world.lua", { params = { farmers = 1, bakers = 1, term = 5 } })
  assert(run:propose("Aldo", { { verb = "offer", sacks = 4, price = 30 } }).ok)
  run:advance(1)
  s:equal(run:propose("Gil", { { verb = "accept", who = "Aldo", price = 29 } }).check, "reach")
  assert(run:propose("Gil", { { verb = "accept", who = "Aldo", price = 30 } }).ok)
  run:advance(5)
  s:equal({ run:body("Aldo").coins, run:body("Gil").coins }, { 50 + 120, 300 - 120 })
  run:advance(1)
  s:equal({ run:body("Aldo").coins, run:body("Gil").coins }, { 50 - 120, 300 + 120 })
  s:equal(run:propose("Aldo", { { verb = "offer", sacks = 4, price = 30 } }).clause, 1)
end)

scenario("a cap on the price moves coins from the farmers to the bakers", function(s)
  local free, capped = s:found("world.lua"), s:found("world.lua", { params = { cap = 10 } })
  s:equal(capped:propose("Cal", { { verb = "offer", sacks = 1, price = 11 } }).check, "law")
  free:advance(400)
  capped:advance(400)
  s:less(capped:measures().farmers_coins, free:measures().farmers_coins)
  s:less(free:measures().bakers_coins, capped:measures().bakers_coins)
end)

scenario("a model plays every trader, and makes offers", function(s)
  local run = s:found("world.lua", { from = "../../exemplars/market.tape" })
  run:advance(125)
  local summary = run:summary()
  s:equal(summary.minds.served, 4)
  s:less(0, summary.steps.planned_ticks.offer)
end)
