-- A number on every cell. Each method takes a body, any table with x and y, or x and y themselves.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local geometry = require("world.space.geometry")
local is_shut_corner = require("world.space.walls").is_shut_corner

local floor, max, min, type = math.floor, math.max, math.min, type

local NO_WALLS = {}
local ROUND_UP = geometry.ROUND_UP

---@class Field
---@field name string
---@field cells number[] row by row
---@field width integer
---@field height integer
---@field declaration Declaration
local Field = {}
Field.__index = Field

-- World code holds a field, and must not get from it to the space, which leads to the whole run.
---@type table<Field, Shape>
local space_of = setmetatable({}, { __mode = "kv" })

---@param declaration Declaration
---@param space Space
---@return Field
function Field.new(declaration, space)
  if declaration.every and not declaration.update then
    faults.raise('field "' .. declaration.name .. '" has `every` but no `update`', declaration.place, "every")
  end
  if not space.cells or #space.axes ~= 2 then
    faults.raise("a field needs a grid of two axes to lie on. Use a variable or w.state", declaration.place)
  end
  local field = { name = declaration.name, cells = {}, width = space.width, height = space.height }
  field.declaration = declaration
  space_of[field] = space --[[@as Shape]]
  return setmetatable(field, Field)
end

---@param field Field
---@param x any
---@param y any
---@return integer
local function cell_of(field, x, y)
  local index = type(x) == "number" and type(y) == "number" and x >= 0 and x < field.width and y * field.width + x + 1
  if not field.cells[index] then
    local where = expect.show(x) .. ", " .. expect.show(y)
    faults.raise('field "' .. field.name .. '" has no cell at ' .. where .. ". Ask w:inside(x, y) first")
  end
  return index --[[@as integer]]
end

---@param field Field
---@param value any
---@param what string
local function not_a_number(field, value, what)
  expect.value(
    'field "' .. field.name .. '": ' .. what,
    value,
    "number",
    faults.here().file == nil and field.declaration.place or nil
  )
end

---@param x Point|integer
---@param y? integer
---@return number
function Field:at(x, y)
  if not y then
    local point = x --[[@as Point]]
    x, y = point.x, point.y
  end
  local width = self.width
  return x >= 0 and x < width and self.cells[y * width + x + 1] or self.cells[cell_of(self, x, y)]
end

---@param x Point|integer
---@param y number
---@param value? number
function Field:set(x, y, value)
  if value == nil and type(x) == "table" then
    local point = x --[[@as Point]]
    x, y, value = point.x, point.y, y
  end
  if type(value) ~= "number" then not_a_number(self, value, "a cell's value") end
  local cells, width = self.cells, self.width
  local index = x and y and x >= 0 and x < width and y * width + x + 1
  cells[cells[index] and index or cell_of(self, x, y)] = value
end

---@param x Point|integer
---@param y number
---@param amount? number
function Field:add(x, y, amount)
  if not amount then
    local point = x --[[@as Point]]
    x, y, amount = point.x, point.y, y
  end
  local index = cell_of(self, x, y)
  self.cells[index] = self.cells[index] + amount
end

---@return number
function Field:sum()
  local total, cells = 0, self.cells
  for i = 1, #cells do
    total = total + cells[i]
  end
  return total
end

---How many cells hold more than `least`.
---@param least? number 0 by default
---@return integer
function Field:count(least)
  local count, cells = 0, self.cells
  for i = 1, #cells do
    if cells[i] > (least or 0) then count = count + 1 end
  end
  return count
end

---The columns or rows within `reach` of one, each once. Where the space wraps, they may lie beyond its ends.
---@param centre integer
---@param reach number
---@param extent integer
---@param wraps boolean
---@return integer first, integer last
local function span(centre, reach, extent, wraps)
  if not wraps then return max(0, centre - reach), min(extent - 1, centre + reach) end
  if 2 * reach >= extent then return 0, extent - 1 end
  return centre - reach, centre + reach
end

---`peak` under any boundary and metric.
---@param field Field
---@param point Point
---@param radius number
---@return integer x, integer y, number value
local function peak_by_distance(field, point, radius)
  local space, cells, width, height = space_of[field], field.cells, field.width, field.height
  local left, right = span(point.x, floor(radius), width, space.boundary == "wrap")
  local top, bottom = span(point.y, floor(radius), height, space.boundary == "wrap")
  local cell, best_x, best_y, best = {}, point.x, point.y, nil
  for row = top, bottom do
    for column = left, right do
      local x, y = column % width, row % height
      local value = cells[y * width + x + 1]
      if not best or value > best or value == best and y * width + x < best_y * width + best_x then
        cell.x, cell.y = x, y
        if space.distance(point, cell) <= radius then
          best_x, best_y, best = x, y, value
        end
      end
    end
  end
  return best_x, best_y, best --[[@as number]]
end

---The cell within `radius` that holds the most; of equals, the first row by row.
---@param point Point
---@param radius number
---@return integer x, integer y, number value
function Field:peak(point, radius)
  local space = space_of[self]
  if space.boundary == "wrap" or space.metric ~= "euclidean" then return peak_by_distance(self, point, radius) end
  local x0, y0, width, cells, reach = point.x, point.y, self.width, self.cells, floor(radius)
  local best_x, best_y, best, limit = x0, y0, nil, radius * ROUND_UP * radius
  local left, right = x0 < reach and 0 or x0 - reach, x0 + reach >= width and width - 1 or x0 + reach
  for y = y0 < reach and 0 or y0 - reach, y0 + reach >= self.height and self.height - 1 or y0 + reach do
    local row, room = y * width + 1, limit - (y - y0) * (y - y0)
    for x = left, right do
      local value = cells[row + x]
      if (not best or value > best) and (x - x0) * (x - x0) <= room then
        best_x, best_y, best = x, y, value
      end
    end
  end
  return best_x, best_y, best --[[@as number]]
end

---What the cells one move away hold, each once and walls left out. A wall, or a cell walled in, gets its own value.
---@param x Point|integer
---@param y? integer
---@return number least, number most, number mean
function Field:around(x, y)
  if not y then
    local point = x --[[@as Point]]
    x, y = point.x, point.y
  end
  local space, cells, width, height, own = space_of[self], self.cells, self.width, self.height, cell_of(self, x, y)
  local walls, moves, wraps = space.walls or NO_WALLS, space.moves, space.boundary == "wrap"
  ---@cast x integer
  local corners = space.corners
  -- Round a grid this narrow, two moves can end on one cell, or where they began.
  local counted = wraps and (width < 3 or height < 3) and { [own - 1] = true }
  local least, most, sum, count = nil, nil, 0, 0
  for i = 1, walls[own - 1] and 0 or #moves do
    local delta = moves[i].delta
    local to_x, to_y = x + delta[1], y + delta[2]
    if wraps then
      to_x, to_y = to_x % width, to_y % height
    end
    local cell = to_y * width + to_x
    local value = to_x >= 0 and to_x < width and not walls[cell] and cells[cell + 1]
    if
      value and not (corners and is_shut_corner(space, x, y, x + delta[1], y + delta[2]) or counted and counted[cell])
    then
      if counted then counted[cell] = true end
      if not least or value < least then least = value end
      if not most or value > most then most = value end
      sum, count = sum + value, count + 1
    end
  end
  return least or cells[own], most or cells[own], count > 0 and sum / count or cells[own]
end

---@param w World
function Field:fill(w)
  local initial, width = self.declaration.initial, self.width
  for i = 0, width * self.height - 1 do
    local value = initial
    if type(initial) == "function" then value = initial(w, i % width, floor(i / width)) end
    if type(value) ~= "number" then not_a_number(self, value, "what `initial` returns") end
    self.cells[i + 1] = value
  end
end

---Updates this tick's share of the cells, so that no tick pays for the whole field.
---@param w World
---@param tick integer
function Field:update(w, tick)
  local update, every, cells, width = self.declaration.update, self.declaration.every or 1, self.cells, self.width
  local first = tick % every
  local x, y = first % width, floor(first / width)
  for i = first + 1, update and #cells or 0, every do
    local old = cells[i]
    local value = update(old, w, x, y)
    x = x + every
    while x >= width do
      x, y = x - width, y + 1
    end
    if value ~= old and type(value) ~= "number" then not_a_number(self, value, "what `update` returns") end
    cells[i] = value
  end
end

---Updates fields for a number of ticks, with nothing else going on.
---@param fields Field[]
---@param w World
---@param ticks integer
function Field.settle(fields, w, ticks)
  local tick = 0
  local function pass()
    if tick > ticks - 1 then return nil end
    for i = 1, #fields do
      fields[i]:update(w, tick)
    end
    return true
  end
  -- Lua enters its interpreter afresh to call an iterator, and only then can V8 swap in optimised WebAssembly.
  for _ in pass do
    tick = tick + 1
  end
end

return Field
