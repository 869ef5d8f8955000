-- Sets of locations: the rectangles that a world writes, the patches that it draws, and the rooms that walls enclose.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")

local areas = {}

local RECTANGLE = { x = "whole", y = "whole", width = "count", height = "count" }
local SIDES = { { 0, -1 }, { 0, 1 }, { -1, 0 }, { 1, 0 } }

---@param space Space
---@param what string something that is made of cells
---@param place Place
---@param word? string
function areas.expect_grid(space, what, place, word)
  if not (space.cells and #space.axes == 2) then faults.raise(what .. " needs a grid of two axes", place, word) end
end

---@param space Space
---@param written table
---@param what string
---@param place Place
---@return Point[]
local function rectangle(space, written, what, place)
  areas.expect_grid(space, what .. ": a rectangle", place, "width")
  expect.keys(what .. ": a rectangle", written, RECTANGLE, place)
  local left, top = math.floor(written.x), math.floor(written.y)
  local right, bottom = left + math.floor(written.width) - 1, top + math.floor(written.height) - 1
  if right >= space.width or bottom >= space.height then
    faults.raise(what .. " reaches past the grid of " .. space.text .. ", whose cells count from 0", place, "at")
  end
  local points = {}
  for y = top, bottom do
    for x = left, right do
      points[#points + 1] = { x = x, y = y }
    end
  end
  return points
end

---@param written any
---@return boolean
local function is_rectangle(written) return type(written) == "table" and (written.width or written.height) ~= nil end

---@param space Space
---@param written table a location, a rectangle, or a list of those
---@param what string
---@param place Place
---@return Point[][] areas one for each
function areas.checked(space, written, what, place)
  local list = {}
  for _, each in ipairs(type(written[1]) == "table" and written or { written }) do
    if is_rectangle(each) then
      list[#list + 1] = rectangle(space, each, what, place)
    else
      for _, point in ipairs(space:checked_points(each, what, place)) do
        list[#list + 1] = { point }
      end
    end
  end
  return list
end

---On a grid of two axes, the cell of a point, be it a wall or not.
---@param space Space
---@param written table
---@param what string
---@return integer
function areas.checked_cell(space, written, what)
  local x, y = written.x or written[1], written.y or written[2]
  expect.value(what .. ": x", x, "integer")
  expect.value(what .. ": y", y, "integer")
  if x < 0 or y < 0 or x >= space.width or y >= space.height then
    local where = space:describe({ x = x, y = y })
    faults.raise(what .. ": " .. where .. " is outside the grid of " .. space.text .. ", whose cells count from 0")
  end
  return math.floor(y * space.width + x)
end

---@param space Space
---@param points Point[]
---@return table<any, true>
function areas.cells(space, points)
  local cells = {}
  for _, point in ipairs(points) do
    cells[space:cell_of(point)] = true
  end
  return cells
end

---@param space Space
---@param cells table<any, true>
---@param points Point[]
---@return boolean are_all_there false if there are none
function areas.covers(space, cells, points)
  for _, point in ipairs(points) do
    if not cells[space:cell_of(point)] then return false end
  end
  return points[1] ~= nil
end

---@param space Space
---@param lists Point[][]
---@return Point[] union each location once, in the order given
function areas.joined(space, lists)
  local union, count, taken = {}, 0, {}
  for _, points in ipairs(lists) do
    for _, point in ipairs(points) do
      local cell = space:cell_of(point)
      if not taken[cell] then
        count = count + 1
        union[count], taken[cell] = point, true
      end
    end
  end
  return union
end

---On a grid of two axes, the cells that share a side with a point's.
---@param space Space
---@param point Point
---@return Point[]
function areas.sides(space, point)
  local shape = space --[[@as Shape]]
  local list = {}
  for _, side in ipairs(SIDES) do
    local x, y = point.x + side[1], point.y + side[2]
    if shape.boundary == "wrap" then
      x, y = x % shape.width, y % shape.height
    end
    list[#list + 1] = shape:spans(1, x) and shape:spans(2, y) and { x = x, y = y } or nil
  end
  return list
end

---The seeds, and all that can be reached from them from side to side.
---@param space Space
---@param seeds Point[]
---@param admits fun(cell: integer): any
---@return Point[]
local function spread(space, seeds, admits)
  local found, taken = areas.joined(space, { seeds }), areas.cells(space, seeds)
  local count = #found
  for _, point in ipairs(found) do
    for _, side in ipairs(areas.sides(space, point)) do
      local cell = space:cell_of(side)
      if not taken[cell] and admits(cell) then
        count = count + 1
        found[count], taken[cell] = side, true
      end
    end
  end
  return found
end

---@param space Space
---@param points Point[]
---@return Point[][] patches of cells that share sides, in the order of their first. Off a grid, each point is one
function areas.patches(space, points)
  local left, patches, has_sides = areas.cells(space, points), {}, space.cells and #space.axes == 2
  for _, point in ipairs(points) do
    if left[space:cell_of(point)] then
      local patch = has_sides and spread(space, { point }, function(cell) return left[cell] end) or { point }
      for _, taken in ipairs(patch) do
        left[space:cell_of(taken)] = nil
      end
      patches[#patches + 1] = patch
    end
  end
  return patches
end

---@param space Space
---@param seeds Point[]
---@param doors table<integer, true> by cell
---@return Point[] room the floor round the seeds, as far as walls and doors
function areas.room(space, seeds, doors)
  local walls = space.walls or {}
  return spread(space, seeds, function(cell) return not (walls[cell] or doors[cell]) end)
end

---Where a declaration is: `at` some positions, or else wherever the map has the name that `at` gives, or its own.
---@param space Space
---@param declared Declaration
---@param what string
---@return Point[][] pieces one for each position, or for each patch of marks
---@return Region[] regions the shapes that have its own name or class, and whose properties are thus its own
function areas.found(space, declared, what)
  local at = declared.at or declared.name
  if type(at) == "table" then return areas.checked(space, at, what, declared.place), {} end
  local marks, regions, known = space.marks or space.places or {}, {}, {}
  for _, region in ipairs(space.regions or {}) do
    known[region.name or at], known[region.class or at] = true, true
    if region.name == at or region.class == at then regions[#regions + 1] = region end
  end
  if declared.at and not (marks[at] or regions[1]) then
    known[at] = nil
    for name in next, marks do
      known[name] = true
    end
    expect.known(what .. ": at", "name on the map", at, known, declared.place)
  end
  local pieces = areas.patches(space, marks[at] or {})
  if at == declared.name then return pieces, regions end
  for _, region in ipairs(regions) do
    pieces[#pieces + 1] = region.points
  end
  return pieces, {}
end

---@param space Space
---@param points Point[]
---@return Point[] open those where a body could stand
function areas.open(space, points)
  local open = {}
  for _, point in ipairs(points) do
    if space:holds(point) then open[#open + 1] = point end
  end
  return open
end

---On a grid, a quick test that is false only where all the points are out of range.
---@param space Space
---@param points Point[]
---@return fun(from: Point, range: number): boolean
function areas.rough_test(space, points)
  local anchor, radius = points[math.ceil(#points / 2)], 0
  for _, point in ipairs(points) do
    radius = math.max(radius, space.distance(anchor, point))
  end
  return function(from, range) return space.distance(from, anchor) <= math.ceil(radius + range) + 1 end
end

---How far off a thing may be and still be at hand: on a grid, one move.
---@param space Space
---@return number
function areas.arms_length(space)
  local length = space.reach
  for _, move in ipairs(space.cells and space.moves or {}) do
    length = math.max(length, space.distance(space:point({}), space:point(move.delta)))
  end
  return length
end

---Few numbers that stand for many points, for a viewer.
---@param space Space
---@param points Point[]
---@return { at: number[], length: integer }[] runs each a location, and how many lie in a row to the east from it
function areas.runs(space, points)
  local cells, runs = areas.cells(space, points), {}
  for _, point in ipairs(points) do
    local cell, length = space:cell_of(point), 1
    if not (space.cells and point.x > 0 and cells[cell - 1]) then
      while space.cells and point.x + length < space.width and cells[cell + length] do
        length = length + 1
      end
      runs[#runs + 1] = { at = space:coordinates(point), length = length }
    end
  end
  return runs
end

return areas
