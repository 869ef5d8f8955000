local scenario = require("scenario")

scenario("headings align", function(s)
  local run = s:found("world.lua")
  assert(run:measures().alignment < 0.15)
  run:advance(1200)
  assert(run:measures().alignment > 0.6)
end)
