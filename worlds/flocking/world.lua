-- Boids: each bird steers toward its neighbours, away from the closest, and along with them all.
local world = require("world")

local SIZES = { small = { side = 100, birds = 200, sight = 5 }, large = { side = 150, birds = 400, sight = 15 } }
local COHERE, SEPARATE, MATCH, ELBOW_ROOM = 0.03, 0.015, 0.05, 1

local sky = world.new({
  name = "flocking",
  about = "Each bird steers toward its neighbours, away from the closest, and along with them all. No one leads, and "
    .. "yet flocks form.",
  params = { size = { default = "small", options = { "small", "large" } } },
  space = function(params)
    local side = SIZES[params.size].side
    return { type = "continuous", width = side, height = side, boundary = "wrap" }
  end,
})

local function fly(me, w)
  local count, to_x, to_y, along_x, along_y = w:survey(me, SIZES[w.params.size].sight, "vx", "vy")
  if count > 0 then
    local _, close_x, close_y = w:survey(me, ELBOW_ROOM)
    local vx = me.vx + (to_x * COHERE - close_x * SEPARATE + along_x * MATCH) / count
    local vy = me.vy + (to_y * COHERE - close_y * SEPARATE + along_y * MATCH) / count
    local speed = math.sqrt(vx * vx + vy * vy)
    me.vx, me.vy = vx / speed, vy / speed
  end
  w:move(me, me.vx, me.vy)
end

sky:kind({ name = "bird", order = "shuffled", state = { vx = 0, vy = 0 }, tick = fly })

sky:setup(function(w)
  for _ = 1, SIZES[w.params.size].birds do
    local heading = 2 * math.pi * math.random()
    w:spawn("bird", { vx = math.cos(heading), vy = math.sin(heading) })
  end
end)

-- The length of the mean velocity.
sky:measure("alignment", function(w)
  local vx, vy = w:sum("bird", "vx"), w:sum("bird", "vy")
  return math.sqrt(vx * vx + vy * vy) / #w:bodies("bird")
end)

sky:labels({
  measures = { alignment = { what = "near 0 for a crowd, and 1 for a single flock" } },
  state = { vx = "speed east", vy = "speed south" },
})

return sky
