local scenario = require("scenario")

local function act(run, ida, otto, ticks)
  for _ = 1, ticks or 1 do
    assert(run:propose("Ida", { { verb = ida } }).ok and run:propose("Otto", { { verb = otto } }).ok)
    run:advance(1)
  end
  return run:body("Ida"), run:body("Otto")
end

local function at_the_tub(s)
  local run = s:found("world.lua")
  run:send("move_body", { who = "Ida", at = { 5, 1 } })
  run:send("move_body", { who = "Otto", at = { 5, 1 } })
  return run
end

scenario("a walk goes round the wall, by a shortest way", function(s)
  local run = s:found("world.lua")
  assert(run:propose("Ida", { { verb = "GO_TO", place = "tub" } }).ok)
  for _ = 1, 8 do
    assert(run:body("Ida").x ~= 5 or run:body("Ida").y ~= 1)
    run:advance(1)
    assert(run:body("Ida").x ~= 3 or run:body("Ida").y == 3)
  end
  assert(run:body("Ida").x == 5 and run:body("Ida").y == 1 and not run:body("Ida").busy)
end)

scenario("a wall stops a move, and masks it", function(s)
  local run = s:found("world.lua")
  assert(not run:observe("Ida").mask[1] and act(run, "UP", "WAIT").y == 1)
end)

scenario("a soak charges its entry once, each tick as it goes, and completes on the third", function(s)
  local run = at_the_tub(s)
  local ida = act(run, "INTERACT", "WAIT", 2)
  assert(ida.coins == 6 and ida.clean < 0.2)
  ida = act(run, "INTERACT", "WAIT")
  assert(ida.coins == 5 and ida.clean == 0.99 and ida.temper == 0)
end)

scenario("whoever has the seat keeps it, and leaving early starts the soak over", function(s)
  local run = at_the_tub(s)
  act(run, "WAIT", "INTERACT")
  local ida, otto = act(run, "INTERACT", "INTERACT")
  assert(ida.coins == 10 and ida.temper == 2 and otto.coins == 6)
  assert(select(2, act(run, "WAIT", "WAIT")).temper == 1)
  assert(select(2, act(run, "WAIT", "INTERACT")).coins == 3)
end)

scenario("both opening windows hold in a day of 48 ticks", function(s)
  local run = at_the_tub(s)
  for tick = 0, 49 do
    local hour = tick / 2 % 24
    assert(run:observe("Ida").mask[5] == (hour < 8 or hour >= 18 and hour < 22), hour)
    act(run, "WAIT", "WAIT")
  end
end)
