-- The cells that a shape in one of Tiled's object layers covers: those whose middles lie in it.
local maths = require("world.stdlib.maths")

local abs, ceil, floor, max, min = math.abs, math.ceil, math.floor, math.max, math.min

local shapes = {}

-- How far across and down a tile its position is, by the tileset's `objectalignment`.
-- stylua: ignore
local ANCHORS = {
  topleft = { 0, 0 }, top = { 0.5, 0 }, topright = { 1, 0 }, left = { 0, 0.5 }, center = { 0.5, 0.5 },
  right = { 1, 0.5 }, bottomleft = { 0, 1 }, bottom = { 0.5, 1 }, bottomright = { 1, 1 },
}
local QUARTER_TURNS = { [0] = { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }
local SIDES_OF_AN_ELLIPSE = 64

---@param degrees number
---@return number cos, number sin exact for a right angle
local function turn(degrees)
  local exact = degrees == floor(degrees / 90) * 90 and QUARTER_TURNS[floor(degrees / 90) % 4]
  if exact then return exact[1], exact[2] end
  return maths.cos(degrees * math.pi / 180), maths.sin(degrees * math.pi / 180)
end

---@param object table
---@param alignment? string
---@return Point[] corners in pixels from its position, before it is turned
local function corners_of(object, alignment)
  if object.polygon or object.polyline then return object.polygon or object.polyline end
  local width, height, corners = object.width or 0, object.height or 0, {}
  for side = 1, object.ellipse and SIDES_OF_AN_ELLIPSE or 0 do
    local cos, sin = turn(360 * side / SIDES_OF_AN_ELLIPSE)
    corners[side] = { x = (1 + cos) * width / 2, y = (1 + sin) * height / 2 }
  end
  if object.ellipse then return corners end
  local anchor = object.gid and (ANCHORS[alignment or false] or ANCHORS.bottomleft) or ANCHORS.topleft
  local left, top = -anchor[1] * width, -anchor[2] * height
  local right, bottom = left + width, top + height
  return { { x = left, y = top }, { x = right, y = top }, { x = right, y = bottom }, { x = left, y = bottom } }
end

---@class Outline
---@field corners Point[] in cells
---@field is_line boolean
---@field left number with `top`, `right` and `bottom`, the box round it
---@field [string] number

---@param object table as Tiled writes it
---@param layer { x: number, y: number } how many pixels its layer is shifted by
---@param map { tilewidth: number, tileheight: number }
---@param alignment? string
---@return Outline
function shapes.outline(object, layer, map, alignment)
  local cos, sin = turn(object.rotation or 0)
  local outline = { corners = {}, is_line = object.polyline ~= nil }
  for i, corner in ipairs(corners_of(object, alignment)) do
    local x = (layer.x + object.x + corner.x * cos - corner.y * sin) / map.tilewidth
    local y = (layer.y + object.y + corner.x * sin + corner.y * cos) / map.tileheight
    outline.corners[i] = { x = x, y = y }
    outline.left, outline.right = min(outline.left or x, x), max(outline.right or x, x)
    outline.top, outline.bottom = min(outline.top or y, y), max(outline.bottom or y, y)
  end
  return outline
end

---@param outline Outline
---@param box Box only the cells in this are looked at
---@param add fun(x: integer, y: integer)
local function fill(outline, box, add)
  local corners = outline.corners
  for y = max(box.top, floor(outline.top)), min(box.bottom, floor(outline.bottom)) do
    local crossings, from = {}, corners[#corners]
    for _, to in ipairs(corners) do
      if (from.y <= y + 0.5) ~= (to.y <= y + 0.5) then
        crossings[#crossings + 1] = from.x + (y + 0.5 - from.y) * (to.x - from.x) / (to.y - from.y)
      end
      from = to
    end
    table.sort(crossings)
    for i = 1, #crossings, 2 do
      for x = max(box.left, ceil(crossings[i] - 0.5)), min(box.right, ceil(crossings[i + 1] - 0.5) - 1) do
        add(x, y)
      end
    end
  end
end

---@param corners Point[]
---@param add fun(x: integer, y: integer)
local function trace(corners, add)
  for i = 2, #corners do
    local from, to = corners[i - 1], corners[i]
    local steps = max(1, ceil(max(abs(to.x - from.x), abs(to.y - from.y))))
    for step = 0, steps do
      add(floor(from.x + (to.x - from.x) * step / steps), floor(from.y + (to.y - from.y) * step / steps))
    end
  end
end

---A point has the cell that it is on. A shape too thin to hold any cell's middle is taken for a line along itself.
---@param outline Outline
---@param box Box the map, as Tiled numbers its cells
---@return Point[] cells counted from the map's top left, without those that are off it
function shapes.cells(outline, box)
  local cells, taken = {}, {}
  local function add(x, y)
    local key = (y - box.top) * (box.right - box.left + 1) + x - box.left
    if x >= box.left and x <= box.right and y >= box.top and y <= box.bottom and not taken[key] then
      cells[#cells + 1], taken[key] = { x = x - box.left, y = y - box.top }, true
    end
  end
  if outline.is_line then
    trace(outline.corners, add)
    return cells
  end
  fill(outline, box, add)
  if cells[1] then return cells end
  local function span(low, high)
    local first, last = ceil(low - 0.5), ceil(high - 0.5) - 1
    if first <= last then return first, last end
    return floor((low + high) / 2), floor((low + high) / 2)
  end
  local left, right = span(outline.left, outline.right)
  local top, bottom = span(outline.top, outline.bottom)
  if left == right or top == bottom then
    trace({ { x = left, y = top }, { x = right, y = bottom } }, add)
  else
    trace(outline.corners, add)
  end
  return cells
end

return shapes
