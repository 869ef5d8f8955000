local scenario = require("scenario")

local function cases(s, params)
  local run = s:found("world.lua", { params = params })
  run:advance(2000)
  s:equal(run:outcome(), "over")
  return run:measures().cases
end

scenario("a sure infection goes one hop a day round a ring", function(s)
  local params = { people = 40, contacts = 2, rewire = 0, first_cases = 1, contagion = 1, recovery = 1 }
  local run = s:found("world.lua", { params = params })
  run:advance(7)
  s:equal(run:measures(), { sick = 2, cases = 15 })
end)

scenario("with no contagion, only the first cases fall sick", function(s) s:equal(cases(s, { contagion = 0 }), 5) end)

scenario(
  "contacts far away turn small outbreaks into an epidemic",
  function(s) s:less(3 * cases(s, { people = 1000, rewire = 0 }), cases(s, { people = 1000, rewire = 0.5 })) end
)
