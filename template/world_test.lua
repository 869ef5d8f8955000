local scenario = require("scenario")

scenario("grazing gives energy", function(s)
  local run = s:found("world.lua", { seed = 1, params = { goats = 0 } })
  local before = run:body("Bramble").energy
  local verdict = run:propose("Bramble", { { verb = "graze" } })
  assert(verdict.ok, verdict.why)
  run:advance(5)
  s:less(before, run:body("Bramble").energy)
end)
