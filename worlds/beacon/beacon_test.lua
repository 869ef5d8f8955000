local scenario = require("scenario")

-- Each level, with its axes and its actions: the moves, and INTERACT.
for _, case in ipairs({
  { "torus", 2, 5 },
  { "cube", 3, 11 },
  { "six", 6, 13 },
  { "line", 1, 3 },
  { "plain", 2, 33 },
  { "room", 0, 1 },
}) do
  scenario("the seeker finds the beacon on the level " .. case[1], function(s)
    local run = s:found("world.lua", { params = { level = case[1] } })
    assert(#run:observe(1).position == case[2] and #run:observe(1).mask == case[3])
    run:advance(25)
    assert(run:body(1).light == 1)
  end)
end

local function in_the_corner(s, level)
  local run = s:found("world.lua", { params = { level = level } })
  run:send("move_affordance", { what = "BEACON", at = { 4, 0 } })
  run:send("move_body", { who = 1, at = { 0, 0 } })
  return run
end

scenario(
  "an edge masks a move, unless the space wraps",
  function(s) assert(not in_the_corner(s, nil):observe(1).mask[3] and in_the_corner(s, "torus"):observe(1).mask[3]) end
)

scenario("getting nearer pays, the short way round, and so does arriving, once", function(s)
  local run = in_the_corner(s, "torus")
  run:advance(1)
  assert(run:body(1).x == 4 and math.abs(run:observe(1).reward.total - 0.05) < 1e-9)
  run:advance(1)
  assert(run:observe(1).reward.total == 1)
  run:propose(1, { { verb = "RIGHT" } })
  run:advance(1)
  assert(run:observe(1).reward.shaping.completion == 0 and run:observe(1).reward.total < 0)
end)

scenario("a continuous move goes its step once", function(s)
  local run = in_the_corner(s, "plain")
  run:propose(1, { { verb = "MOVE_0_2" } })
  run:advance(1)
  assert(run:body(1).x == 1 and run:body(1).y == 0)
end)
