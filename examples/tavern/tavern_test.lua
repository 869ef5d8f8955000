local scenario = require("scenario")

scenario("the game moves the player, and everyone remembers a round", function(s)
  local run = s:found("world.lua")
  run:add_player()
  run:send("move", { dx = 1, dy = -1 })
  run:send("round")
  local you = run:body("you")
  assert(you.x == 6 and you.y == 4 and you.coins == 5)
  assert(run:memories("Osk")[1].text == "a traveller bought everyone a round")
end)

scenario("the regulars answer, and a save carries what was said", function(s)
  local run = s:found("world.lua", { from = "../../exemplars/tavern.tape" })
  run:script("evening.txt")
  local loaded, answered = s:load(run:save(), { world = "world.lua" }), {}
  for _, row in ipairs(loaded:memories("you")) do
    if row.kind == "heard" then answered[loaded:body(row.said_by).name] = true end
  end
  assert(answered.Marta and answered.Osk)
  assert(loaded:digest() == run:digest())
end)
