-- The geometry of carrying a run into a space that has grown, shrunk or gained walls.
local copy = require("world.values.copy")

local floor, max, min = math.floor, math.max, math.min

local resize = {}

local ENOUGH_ROOM = 400
local MOST_SAMPLES, FEWEST_WALLS, MOST_OFFSETS, WORST_MATCH = 1021, 6, 2500, 0.1
local NUMBER = "%d[%d.e+-]*"

---@param text string of a space
---@return string form the same for spaces that differ only in size
function resize.form_of(text) return (string.gsub(text, NUMBER, "N")) end

---@param text string of a grid
---@return integer[]
local function size_in(text)
  local size = {}
  string.gsub(text, NUMBER, function(extent) size[#size + 1] = floor(tonumber(extent) or 0) end)
  return size
end

---@param cells integer
---@param width integer
---@return integer stride one that does not keep to a single column
local function stride_of(cells, width)
  local stride = math.ceil(cells / MOST_SAMPLES)
  return stride % width == 0 and stride + 1 or stride
end

---@param space Shape one with a map
---@return string sample of its cells as they were drawn, with "#" for a wall
function resize.sample_walls(space)
  local marks = {}
  for cell = 0, space.cells - 1, stride_of(space.cells, space.width) do
    marks[#marks + 1] = space.drawn.walls[cell] and "#" or "."
  end
  return table.concat(marks)
end

---@param growth integer
---@param is_wide boolean whether there are too many to try
---@return integer[] offsets that an old map can have along an axis
local function offsets_within(growth, is_wide)
  if is_wide then return { 0, floor(growth / 2), growth } end
  local offsets = {}
  for offset = min(0, growth), max(0, growth) do
    offsets[#offsets + 1] = offset
  end
  return offsets
end

---Where an old map lies in this one. Nothing if it fits where it is `assumed` to, or has no one clear place.
---@param space Shape
---@param old_text string
---@param sample string of the old map
---@param assumed integer[]
---@return integer? x, integer? y
function resize.offset_of(space, old_text, sample, assumed)
  local size, walls, points, counts = size_in(old_text), space.drawn.walls, {}, { [true] = 0, [false] = 0 }
  local stride = stride_of(size[1] * size[2], size[1])
  for i = 1, #sample do
    local cell, is_wall = (i - 1) * stride, string.sub(sample, i, i) == "#"
    points[i], counts[is_wall] = { cell % size[1], floor(cell / size[1]), is_wall }, counts[is_wall] + 1
  end
  -- Walls and floor must each match, or a solid block would pass for any maze.
  local function misfits(dx, dy)
    local wrong = { [true] = 0, [false] = 0 }
    for _, point in ipairs(points) do
      local x, y, is_wall = point[1] + dx, point[2] + dy, point[3]
      local is_inside = x >= 0 and y >= 0 and x < space.width and y < space.height
      if is_inside and (walls[y * space.width + x] == true) ~= is_wall then
        wrong[is_wall] = wrong[is_wall] + 1
        if wrong[is_wall] > WORST_MATCH * counts[is_wall] then return nil end
      end
    end
    return wrong[true] + wrong[false]
  end
  if counts[true] < FEWEST_WALLS or misfits(assumed[1], assumed[2]) then return nil end

  local wider, taller = space.width - size[1], space.height - size[2]
  local is_wide = (math.abs(wider) + 1) * (math.abs(taller) + 1) > MOST_OFFSETS
  local fewest, best = math.huge, nil
  for _, dy in ipairs(offsets_within(taller, is_wide)) do
    for _, dx in ipairs(offsets_within(wider, is_wide)) do
      local count = misfits(dx, dy)
      if count and count < fewest then
        fewest, best = count, { dx, dy }
      elseif count == fewest and best and (best[1] ~= dx or best[2] ~= dy) then
        best = nil
      end
    end
  end
  return best and best[1], best and best[2]
end

---@param space Shape a grid
---@param old_text string of the grid that it was
---@param offset? number[] how far all that was in that has moved
---@return fun(cell: integer): integer? new_cell nothing for one that is now outside
function resize.cell_mapper(space, old_text, offset)
  local old_size = size_in(old_text)
  return function(cell)
    local new, stride = 0, 1
    for i = 1, #old_size do
      local value = cell % old_size[i] + (offset and offset[i] or 0)
      if not space:spans(i, value) then return nil end
      new, stride, cell = new + value * stride, stride * space.size[i], floor(cell / old_size[i])
    end
    return new
  end
end

---@param space Shape
---@param point Point
---@return boolean
function resize.is_inside(space, point)
  for i, axis in ipairs(space.axes) do
    if not space:spans(i, point[axis]) then return false end
  end
  return true
end

---@param space Shape
---@param start Point
---@return integer cells that can be walked to, up to a number that is enough
local function room_round(space, start)
  local queue, seen = { start }, { [space:cell_of(start)] = true }
  for _, point in ipairs(queue) do
    if queue[ENOUGH_ROOM] then return ENOUGH_ROOM end
    for _, exit in ipairs(space:exits(point)) do
      local cell = space:cell_of(exit.to)
      if not seen[cell] then
        seen[cell], queue[#queue + 1] = true, exit.to
      end
    end
  end
  return #queue
end

---The nearest point where a body can stand. Of several, it is the one with most room, so that none is walled in.
---@param space Shape
---@param from Point
---@return Point?
function resize.nearest_open(space, from)
  local centre = {}
  for i, axis in ipairs(space.axes) do
    local last = space.cells and space.size[i] - 1 or space.size[i] * (space.boundary == "wrap" and 0.999 or 1)
    centre[axis] = space:spans(i, from[axis]) and from[axis] or max(0, min(last, from[axis]))
  end
  if space:holds(centre) then return centre end
  for steps = 1, space.width + space.height do
    local best, most_room = nil, 0
    for dy = -steps, steps do
      local dx = steps - math.abs(dy)
      for x = centre.x - dx, centre.x + dx, max(1, 2 * dx) do
        local point = copy.shallow(centre)
        point.x, point.y = x, centre.y + dy
        local room = most_room < ENOUGH_ROOM and space:holds(point) and room_round(space, point) or 0
        if room > most_room then
          best, most_room = point, room
        end
      end
    end
    if best then return best end
  end
end

return resize
