local scenario = require("scenario")

-- The share of neighbouring pairs that are alike, worked out from positions alone.
local function segregation(run)
  local at, alike, all, bodies = {}, 0, 0, run:bodies()
  for _, body in ipairs(bodies) do
    assert(not at[body.y * 100 + body.x], "two bodies share a cell")
    at[body.y * 100 + body.x] = body.kind
  end
  for _, body in ipairs(bodies) do
    for _, shift in ipairs({ 1, 99, 100, 101 }) do
      local other = at[body.y * 100 + body.x + shift]
      all, alike = all + (other and 1 or 0), alike + (other == body.kind and 1 or 0)
    end
  end
  return alike / all
end

scenario("segregation rises", function(s)
  local run = s:found("world.lua")
  assert(segregation(run) < 0.55)
  run:advance(20)
  assert(segregation(run) > 0.8 and run:measures().happy > 950)
end)
