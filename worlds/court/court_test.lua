local scenario = require("scenario")

local function act(run, anne, basil, ticks)
  for _ = 1, ticks or 1 do
    assert(run:propose("Basil", { { verb = basil } }).ok and run:propose("Anne", { { verb = anne } }).ok)
    run:advance(1)
  end
end

scenario("intrigue is paid for, but is neither observed nor told", function(s)
  local run = s:found("world.lua")
  act(run, "scheme", "scheme")
  local seen, told = run:observe("Anne"), run:reading("Anne").state
  assert(seen.reward.extrinsic == 0.07)
  assert(#seen.tokens == 2 and #seen.tokens[2].rows == 1 and seen.tokens[2].rows[1][2] == 0)
  assert(#told == 1 and told[1].name == "in_favour")
end)

scenario("a contested claim goes to the lower id, and stays there", function(s)
  local run = s:found("world.lua")
  act(run, "bow", "bow")
  act(run, "scheme", "bow")
  assert(run:reading("Anne").state[1].value == true and run:reading("Basil").state[1].value == false)
end)

scenario("trust falls only toward a schemer, only on that tick, and not below 0", function(s)
  local run = s:found("world.lua")
  act(run, "bow", "scheme")
  act(run, "bow", "bow")
  assert(run:measures().anne_trusts_basil == 0.25 and run:measures().basil_trusts_anne == 0.5)
  act(run, "bow", "scheme", 3)
  assert(run:measures().anne_trusts_basil == 0)
end)

scenario("only what is persistent outlives an episode", function(s)
  local run = s:found("world.lua")
  act(run, "bow", "scheme", 20)
  assert(run:observe("Anne").ending == "retired")
  run:advance(1)
  assert(run:measures().anne_trusts_basil == 0.5 and run:measures().anne_bows == 20)
  assert(not run:observe("Anne").done and run:reading("Anne").state[1].value == false)
  run:advance(100)
  assert(run:tick() == 62 and run:outcome() == "retired")
end)
