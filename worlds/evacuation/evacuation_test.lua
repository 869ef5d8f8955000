local scenario = require("scenario")

local MEETING_ROOM, CORRIDOR = { 9, 2 }, { 13, 5 }

local function lit(s, at, params, seed)
  params.fires = 0
  local run = s:found("world.lua", { params = params, seed = seed })
  run:send("ignite", { at = at })
  return run
end

local function after(ticks, run)
  run:advance(ticks)
  return run:measures()
end

scenario("a locked exit costs lives", function(s)
  local open, locked = after(100, lit(s, CORRIDOR, {})), after(100, lit(s, CORRIDOR, { locked = true }))
  s:equal(locked.dead + locked.escaped + locked.inside, 60)
  s:less(open.dead + 10, locked.dead)
end)

scenario("an alarm gets people out sooner", function(s)
  local function escaped(alarm)
    local total = 0
    for seed = 1, 3 do
      total = total + after(40, lit(s, MEETING_ROOM, { alarm = alarm }, seed)).escaped
    end
    return total
  end
  s:less(escaped(false) + 5, escaped(true))
end)

scenario("a shut door keeps the smoke in its room", function(s)
  local function smoky(propped)
    return after(15, lit(s, MEETING_ROOM, { people = 0, alarm = false, propped = propped })).smoky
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

scenario("a model has Omar raise the alarm and get out", function(s)
  local run = s:found("world.lua", { from = "../../exemplars/evacuation.tape" })
  run:advance(60)
  s:less(0, run:summary().steps.planned_ticks.flee)
  s:equal({ run:body("Omar").has_shouted, run:body("Omar").is_out }, { true, true })
end)
