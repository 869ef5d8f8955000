local scenario = require("scenario")

scenario("standing still lasts 99 ticks", function(s)
  local run = s:found("world.lua", { params = { habit = "still" } })
  run:advance(1000)
  assert(run:tick() == 99 and run:outcome() == "died")
  assert(run:observe("Agent1").reward.total == 0)
end)

scenario("a routine of sleep, work, cooking and the doctor retires, with and without opening hours", function(s)
  for _, level in ipairs({ "L1_full_observability", "L3_temporal_mechanics" }) do
    local run = s:found("world.lua", { params = { level = level } })
    run:advance(2000)
    local seen = run:observe("Agent1")
    assert(run:tick() == 1000 and seen.ending == "retired" and seen.reward.retirement == 1, level)
  end
end)

scenario("an agent that dies stops there, and gets no bonus when the others retire", function(s)
  local run = s:found("world.lua", { params = { agents = 2 } })
  for _ = 1, 100 do
    run:propose("Agent2", { { verb = "WAIT" } })
    run:advance(1)
  end
  local fallen = run:observe("Agent2").reward.so_far
  run:advance(1000)
  assert(run:observe("Agent1").ending == "retired" and run:observe("Agent2").ending == "died")
  assert(run:observe("Agent2").reward.so_far == fallen)
end)

scenario("partial vision keeps far places out of the observation and the prompt", function(s)
  local run = s:found("world.lua", { params = { level = "L2_partial_observability", layout = "declared" } })
  run:send("move_body", { who = "Agent1", at = { 0, 0 } })
  local rows, view = run:observe("Agent1").tokens[3].rows, run:reading("Agent1").view
  assert(rows[1][1] == 1 and view:find("EAT is 4 cells off", 1, true))
  assert(rows[3][1] == 0 and rows[3][2] == 0 and not view:find("WORK"))
  assert(run:propose("Agent1", { { verb = "GO_TO", place = "WORK" } }).check == "reach")
end)

scenario("law binds an agent at the place that it names", function(s)
  local law = { { never = "INTERACT", at = "WORK" } }
  local run = s:found("world.lua", { params = { layout = "declared" }, law = law })
  run:send("move_body", { who = "Agent1", at = { 4, 4 } })
  assert(run:propose("Agent1", { { verb = "INTERACT" } }).clause == 1)
  run:advance(200)
  assert(run:body("Agent1").money == 0)
end)
