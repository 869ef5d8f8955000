-- A grid drawn as text: "#" is a wall, "." and " " are floor, and the legend names the rest.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")

local find, format, gsub, match, sub = string.find, string.format, string.gsub, string.match, string.sub

---@class DrawnMap
---@field size integer[]
---@field walls table<integer, true> by cell
---@field places table<string, Point[]>
---@field marks? table<string, Point[]> names that mean nothing until they are declared: the classes of Tiled's tiles
---@field regions? Region[]
---@field costly? { name: string, cost: integer, points: Point[], place: Place }[] the grounds that it has itself

local WALL, FLOOR = "#", { ["."] = true, [" "] = true }

---The lines of a drawing, without the blank ones around it or the indentation that they share.
---@param text string
---@return string[]
local function rows_of(text)
  local rows, indent, at = {}, #text, 1
  text = gsub(text, "%s+$", "") .. "\n"
  while at <= #text do
    local stop = find(text, "\n", at, true) --[[@as integer]]
    local row = gsub(sub(text, at, stop - 1), "%s+$", "")
    if row ~= "" then indent = math.min(indent, #match(row, "^%s*")) end
    if row ~= "" or rows[1] then rows[#rows + 1] = row end
    at = stop + 1
  end
  for i, row in ipairs(rows) do
    rows[i] = sub(row, indent + 1)
  end
  return rows
end

---@param written table a space's declaration
---@param place Place
---@return DrawnMap
return function(written, place)
  local is_file = type(written.map) == "string" and (find(written.map, "%.tm[jx]$") or find(written.map, "%.json$"))
  if is_file and not written.legend or type(written.map) == "table" and written.map.tilewidth then
    faults.raise('space: read a Tiled map with world.tiled, as in map = world.tiled("town.tmj")', place, "map")
  end
  if type(written.map) == "table" and written.map.layers then
    if written.legend then
      faults.raise("space: a Tiled map has its own names. Leave out the legend", place, "legend")
    end
    return require("world.space.tiled.grid")(written.map, place)
  end
  expect.value("space: map", written.map, "names", place, "legend")
  local rows, legend = rows_of(table.concat(expect.list_of(written.map), "\n")), written.legend or {}
  if not rows[1] then faults.raise("space: the map is empty. Draw it with # and .", place, "map") end
  local width = 0
  for _, row in ipairs(rows) do
    width = math.max(width, #row)
  end

  local map, floors = { size = { width, #rows }, walls = {}, places = {} }, 0
  for y, row in ipairs(rows) do
    for x = 1, width do
      local mark = x <= #row and sub(row, x, x) or " "
      local name = legend[mark]
      if name then
        expect.value("space: a name in the legend", name, "filled", place, "legend")
        map.places[name] = map.places[name] or {}
        table.insert(map.places[name], { x = x - 1, y = y - 1 })
      elseif mark == WALL then
        map.walls[(y - 1) * width + x - 1] = true
      elseif not FLOOR[mark] then
        local code = string.byte(mark)
        local what = code > 32 and code < 127 and '"' .. mark .. '". Add it to the legend' or "a mark that is not ASCII"
        faults.raise(format("space: row %d of the map has %s", y, what), place, "map")
      end
      if name or mark ~= WALL then floors = floors + 1 end
    end
  end
  if floors == 0 then faults.raise("space: the map is all wall. Draw some floor with .", place, "map") end
  for _, mark in ipairs(keys.sorted(legend)) do
    if not map.places[legend[mark]] then
      faults.raise("space: the map has no " .. expect.show(mark) .. ". Draw one, or drop it", place, "legend")
    end
  end
  return map
end
