local scenario = require("scenario")

local function act(run, ...)
  for _, verb in ipairs({ ... }) do
    assert(run:propose("Vera", { { verb = verb } }).ok, verb)
    run:advance(1)
  end
end

scenario("a herb wilts even in the hand, and another grows", function(s)
  local run = s:found("world.lua")
  act(run, "GET")
  run:advance(10)
  assert(run:reading("Vera").view:find("You hold: herb") and run:measures().on_the_ground == 0)
  run:advance(1)
  assert(not run:reading("Vera").view:find("You hold"))
  run:advance(8)
  assert(run:measures().on_the_ground == 1)
end)

scenario("a tonic works for four ticks from the first, and the crash comes ten ticks on", function(s)
  local run = s:found("world.lua")
  act(run, "GET", "BREW", "GET", "USE_SLOT_0")
  assert(run:body("Vera").vigour == 51)
  run:advance(9)
  assert(run:body("Vera").vigour == 54)
  run:advance(1)
  assert(run:body("Vera").vigour == 48)
end)

scenario("a dropped tonic breaks, and a dropped herb lies there", function(s)
  local run = s:found("world.lua")
  act(run, "GET", "LEFT", "DROP_SLOT_0")
  assert(run:reading("Vera").view:find("herb %(makes a tonic%) here"))
  act(run, "GET", "BREW", "GET", "DROP_SLOT_0")
  assert(run:measures().on_the_ground == 0)
end)

for _, case in ipairs({ { "stack", 58 }, { "renew", 55 }, { "merge", 37 }, { "replace", 35 } }) do
  local policy, vigour = case[1], case[2]
  scenario("a second sip follows the policy " .. policy, function(s)
    local run = s:found("world.lua", { params = { level = policy } })
    act(run, "GET", "BREW", "GET", "USE_SLOT_0", "USE_SLOT_0")
    run:advance(5)
    assert(run:body("Vera").vigour == vigour, run:body("Vera").vigour)
  end)
end
