-- The baseline for the tick: a village-shaped loop with no engine, no law and no rows.
-- Run it in the same VM and the same stretches as the village, and compare ticks per second.
--   local advance = yardstick(24, 16, 160, 24); advance(50)
local floor, min, max = math.floor, math.min, math.max
local DX, DY = { 1, 0, -1, 0 }, { 0, 1, 0, -1 }
local BUCKET, SIGHT, SOIL_EVERY = 4, 3, 10

return function(width, height, plant_count, body_count)
  local seed = 12345.0
  local function random()
    seed = (seed * 16807.0) % 2147483647.0
    return seed / 2147483647.0
  end

  local soil, plants, bodies, buckets = {}, {}, {}, {}
  local across, down = floor(width / BUCKET) + 1, floor(height / BUCKET) + 1
  local function bucket(x, y) return buckets[floor(y / BUCKET) * across + floor(x / BUCKET) + 1] end

  for cell = 1, width * height do
    soil[cell], plants[cell] = random(), false
  end
  for _ = 1, plant_count do
    plants[floor(random() * width * height) + 1] = { mass = 40 }
  end
  for i = 1, across * down do
    buckets[i] = {}
  end
  for id = 1, body_count do
    local x, y = floor(random() * width), floor(random() * height)
    bodies[id] = { id = id, x = x, y = y, facing = id % 4 + 1, store = 150, busy = 0, seen = {} }
    table.insert(bucket(x, y), bodies[id])
  end

  local tick, sightings = 0, 0

  local function look(me)
    for row = max(0, floor((me.y - SIGHT) / BUCKET)), min(down - 1, floor((me.y + SIGHT) / BUCKET)) do
      for col = max(0, floor((me.x - SIGHT) / BUCKET)), min(across - 1, floor((me.x + SIGHT) / BUCKET)) do
        local here = buckets[row * across + col + 1]
        for i = 1, #here do
          local other = here[i]
          local dx, dy = other.x - me.x, other.y - me.y
          if other ~= me and dx * dx + dy * dy <= SIGHT * SIGHT then
            if (me.seen[other.id] or -99) < tick - 60 then sightings = sightings + 1 end
            me.seen[other.id] = tick
          end
        end
      end
    end
  end

  local function turn(me) me.facing = me.facing % 4 + 1 end

  local function walk(me)
    local x, y = me.x + DX[me.facing], me.y + DY[me.facing]
    if x < 0 or y < 0 or x >= width or y >= height then return turn(me) end
    local from, to = bucket(me.x, me.y), bucket(x, y)
    me.x, me.y = x, y
    if from == to then return end
    for i = 1, #from do
      if from[i] == me then
        from[i] = from[#from]
        from[#from] = nil
        break
      end
    end
    to[#to + 1] = me
  end

  local verbs = {
    eat = {
      ticks = 2,
      run = function(me, plant)
        plant.mass, me.store = plant.mass - 0.5, me.store + 0.5
      end,
    },
    walk = { ticks = 4, run = walk },
    turn = { ticks = 1, run = turn },
    rest = { ticks = 1, run = function() end },
  }

  local function habit(me)
    look(me)
    if me.store >= 180 then return "rest" end
    local underfoot = plants[me.y * width + me.x + 1]
    if underfoot and underfoot.mass > 1 then return "eat", underfoot end
    for ahead = 1, SIGHT do
      local x, y = me.x + DX[me.facing] * ahead, me.y + DY[me.facing] * ahead
      local plant = x >= 0 and y >= 0 and x < width and y < height and plants[y * width + x + 1]
      if plant and plant.mass > 5 then return "walk" end
    end
    return random() < 0.5 and "turn" or "walk"
  end

  local function grow()
    for cell = tick % SOIL_EVERY + 1, width * height, SOIL_EVERY do
      local wet = soil[cell]
      local around = (soil[cell - 1] or wet)
        + (soil[cell + 1] or wet)
        + (soil[cell - width] or wet)
        + (soil[cell + width] or wet)
      wet = wet + (around * 0.25 - wet) * 0.1 + 0.002
      local plant = plants[cell]
      if plant then
        local growth = 0.02 * wet * (plant.mass + 1) * (1 - plant.mass / 60)
        plant.mass, wet = plant.mass + growth, wet - growth * 0.01
      end
      soil[cell] = wet
    end
  end

  return function(ticks)
    for _ = 1, ticks do
      tick = tick + 1
      grow()
      for i = 1, body_count do
        local me = bodies[i]
        me.store = me.store - 0.08
        if me.busy <= tick then
          local name, target = habit(me)
          verbs[name].run(me, target)
          me.busy = tick + verbs[name].ticks
        end
      end
    end
    return sightings
  end
end
