local scenario = require("scenario")

local MEETING_ROOM, CORRIDOR = { 9, 2 }, { 13, 5 }

local function lit(s, at, params)
  params.fires = 0
  local run = s:found("world.lua", { params = params })
  run:send("ignite", { at = at })
  return run
end

local function dead(s, at, params)
  local run = lit(s, at, params)
  run:advance(120)
  return run:measures().dead
end

scenario("an alarm saves lives, and a locked exit costs them", function(s)
  local usual = dead(s, MEETING_ROOM, {})
  s:less(usual + 5, dead(s, MEETING_ROOM, { alarm = false }))
  s:less(usual + 5, dead(s, MEETING_ROOM, { locked = true }))
end)

scenario("a shut door keeps the smoke in its room", function(s)
  local function smoky(propped)
    local run = lit(s, MEETING_ROOM, { people = 0, alarm = false, propped = propped })
    run:advance(15)
    return run:measures().smoky
  end
  s:equal(smoky(false), 7 * 3)
  s:less(7 * 3 + 10, smoky(true))
end)

scenario("no two people ever share a cell", function(s)
  local run = lit(s, CORRIDOR, {})
  for _ = 1, 40 do
    run:advance(1)
    local taken = {}
    for _, person in ipairs(run:bodies()) do
      local cell = person.x .. "," .. person.y
      s:equal(taken[cell], nil)
      taken[cell] = person.name
    end
  end
  s:less(20, run:measures().escaped)
end)

scenario("people turn from the nearer exit when the fire is in the way", function(s)
  local function exit_taken(fire)
    local run = lit(s, fire, { people = 0, alarm = false })
    run:advance(4)
    assert(run:propose("Ines", { { verb = "flee" } }).ok)
    run:advance(30)
    assert(run:body("Ines").is_out)
    return run:body("Ines").x == 0 and "west" or "east"
  end
  s:equal(exit_taken({ 3, 6 }), "east")
  s:equal(exit_taken({ 23, 6 }), "west")
end)

scenario("whoever gets out is paid the breath that they have left, and the dead get nothing", function(s)
  local run = lit(s, { 24, 1 }, { people = 0, alarm = false })
  assert(run:propose("Pia", { { verb = "flee" } }).ok)
  assert(run:propose("Omar", { { verb = "stay" }, { verb = "stay" }, { verb = "stay" }, { verb = "stay" } }).ok)
  run:advance(10)
  local pia, omar = run:observe("Pia"), run:observe("Omar")
  s:equal({ pia.ending, pia.reward.so_far }, { "left", 1 })
  s:equal({ omar.ending, omar.reward.so_far }, { "died", 0 })
end)
