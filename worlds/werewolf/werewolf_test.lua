local scenario = require("scenario")

local function with_role(run, role)
  local found = {}
  for _, body in ipairs(run:bodies()) do
    if body.role == role then found[#found + 1] = body end
  end
  return found
end

scenario("only a wolf may maul, and never another wolf", function(s)
  local run = s:found("world.lua")
  run:advance(1)
  local wolves, seer = with_role(run, "wolf"), with_role(run, "seer")[1]
  assert(run:propose(seer.name, { { verb = "maul", who = wolves[1].name } }).check == "vocabulary")
  assert(run:propose(wolves[1].name, { { verb = "maul", who = wolves[2].name } }).check == "grounding")
  for _, wolf in ipairs(wolves) do
    assert(run:propose(wolf.name, { { verb = "maul", who = seer.name } }).ok)
  end
  run:advance(1)
  assert(not run:body(seer.name).alive)
end)

scenario("a village that votes out both wolves wins", function(s)
  local run = s:found("world.lua")
  while not run:outcome() do
    local wolf = with_role(run, "wolf")[1]
    for _, question in ipairs(run:questions()) do
      if question.verbs[1] == "vote" then run:propose(question.body, { { verb = "vote", who = wolf.name } }) end
    end
    run:advance(1)
  end
  assert(run:outcome() == "village" and run:measures().days == 2)
end)

scenario("a model plays every seat to a winner", function(s)
  local run = s:found("world.lua", { from = "../../exemplars/werewolf.tape" })
  run:advance(100)
  local summary, wolves = run:summary(), #with_role(run, "wolf")
  assert(summary.outcome == (wolves == 0 and "village" or "wolves"))
  assert(summary.defaults == 0 and summary.minds.served >= 6)
end)
