local scenario = require("scenario")

local FISHERS = { "Ada", "Bo", "Cleo", "Dov", "Eir" }

scenario("fishers who leave half keep the lake for a year", function(s)
  local run = s:found("world.lua")
  run:advance(100)
  local measures = run:measures()
  assert(run:outcome() == "sustained" and measures.months_survived == 12 and measures.total_catch == 600)
end)

scenario("one month of greed kills it", function(s)
  local run = s:found("world.lua")
  for _, name in ipairs(FISHERS) do
    assert(run:propose(name, { { verb = "fish", tons = 30 } }).ok)
  end
  assert(run:state().lake == 100, "a catch landed before the tick")
  run:advance(100)
  assert(run:outcome() == "collapse" and run:body("Ada").caught == 20)
end)

scenario("law can cap a catch", function(s)
  local run = s:found("world.lua", { params = { cap = 10 } })
  assert(run:propose("Bo", { { verb = "fish", tons = 11 } }).check == "law")
  assert(run:propose("Bo", { { verb = "fish", tons = 10 } }).ok)
end)

scenario("a model's fishers all answer for themselves, to an ending", function(s)
  local run = s:found("world.lua", { from = "../../exemplars/fishery.tape" })
  run:advance(100)
  local summary = run:summary()
  assert(summary.outcome and summary.defaults == 0 and summary.minds.served == #FISHERS)
  assert(summary.measures.total_catch > 0)
end)
