local scenario = require("scenario")

-- The ticks at which a series peaks: it has risen by a fifth to get there, and falls by a tenth afterwards.
local function peaks(series)
  local found, low, top = {}, series[1], nil
  for tick, value in ipairs(series) do
    if value > (top and series[top] or 1.2 * low) then top = tick end
    if top and value < 0.9 * series[top] then
      found[#found + 1], top, low = top, nil, value
    end
    low = math.min(low, value)
  end
  return found
end

scenario("the populations cycle, the wolves behind the sheep", function(s)
  local run, sheep, wolves = s:found("world.lua", { params = { size = "large" } }), {}, {}
  for tick = 1, 100 do
    run:advance(1)
    local measures = run:measures()
    sheep[tick], wolves[tick] = measures.sheep, measures.wolves
  end
  sheep, wolves = peaks(sheep), peaks(wolves)
  assert(#sheep == 2 and #wolves == 2)
  assert(sheep[1] < wolves[1] and wolves[1] < sheep[2] and sheep[2] < wolves[2])
end)
