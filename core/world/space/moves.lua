-- The single steps that a space allows, in the order of their action ids.
local faults = require("sandbox.faults")
local maths = require("world.stdlib.maths")

local format = string.format

---@class Move
---@field name string
---@field what string
---@field delta number[] along each axis

-- stylua: ignore
local STRAIGHT = {
  { "UP", 2, -1, "north" }, { "DOWN", 2, 1, "south" }, { "LEFT", 1, -1, "west" }, { "RIGHT", 1, 1, "east" },
}
-- stylua: ignore
local DIAGONAL = {
  { "UP_LEFT", -1, -1, "north-west" }, { "UP_RIGHT", 1, -1, "north-east" },
  { "DOWN_LEFT", -1, 1, "south-west" }, { "DOWN_RIGHT", 1, 1, "south-east" },
}
local MOST_HEADINGS, MOST_SPEEDS = 32, 7

---@param written table
---@param axis_count integer
---@param place Place
local function check(written, axis_count, place)
  if written.diagonals and axis_count ~= 2 and axis_count ~= 3 then
    faults.raise("space: diagonals need two or three axes. Leave them out", place, "diagonals")
  end
  if (written.headings or written.speeds) and not (written.headings and axis_count == 2) then
    faults.raise("space: headings need two axes, and speeds need headings", place, "headings")
  end
  if (written.headings or 1) > MOST_HEADINGS or (written.speeds or 1) > MOST_SPEEDS then
    faults.raise(format("space: at most %d headings and %d speeds", MOST_HEADINGS, MOST_SPEEDS), place, "headings")
  end
end

---@param written table a space's declaration
---@param axis_count integer
---@param place Place
---@return Move[]
return function(written, axis_count, place)
  check(written, axis_count, place)
  local moves, step = {}, written.step or 1
  local function add(name, way, signs)
    local delta = {}
    for axis = 1, axis_count do
      delta[axis] = (signs[axis] or 0) * step
    end
    moves[#moves + 1] = { name = name, what = "step " .. way, delta = delta }
  end

  if written.headings then
    local speeds = written.speeds or 1
    for heading = 0, math.floor(written.headings) - 1 do
      local angle = 2 * math.pi * heading / written.headings
      for speed = 1, math.floor(speeds) do
        local way = format("%d degrees south of east", math.floor(360 * heading / written.headings + 0.5))
        local share = speed / speeds
        add(format("MOVE_%d_%d", heading, speed), way, { maths.cos(angle) * share, maths.sin(angle) * share })
      end
    end
  elseif axis_count == 2 or axis_count == 3 then
    for _, move in ipairs(STRAIGHT) do
      add(move[1], move[4], { [move[2]] = move[3] })
    end
    for _, move in ipairs(written.diagonals and DIAGONAL or {}) do
      add(move[1], move[4], { move[2], move[3] })
    end
    if axis_count == 3 then
      add("UP_Z", "up a floor", { [3] = -1 })
      add("DOWN_Z", "down a floor", { [3] = 1 })
    end
  else
    for axis = 1, axis_count do
      add(format("DIM%d_NEG", axis - 1), format("back along axis %d", axis - 1), { [axis] = -1 })
      add(format("DIM%d_POS", axis - 1), format("on along axis %d", axis - 1), { [axis] = 1 })
    end
  end
  return moves
end
