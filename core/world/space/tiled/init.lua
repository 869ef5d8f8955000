-- `world.tiled`: a map from the Tiled editor's JSON, as plain data in cells. src/protocol/tiled-layers.ts has unpacked
-- any layer that was in base64, and grid.lua makes a space of the result.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local files = require("world.space.tiled.files")
local numbers = require("numbers")
local read = require("world.space.tiled.reading")
local shapes = require("world.space.tiled.shapes")

local floor, max, min = math.floor, math.max, math.min

---@class TiledObject
---@field name? string
---@field class? string
---@field x integer with `y`, the first of its cells
---@field y integer
---@field cells Point[]
---@field properties table<string, any>

---@class TiledLayer
---@field name string
---@field groups string[] those that it is in, outermost first
---@field properties table<string, any> with those of its groups
---@field tiles? integer[] row by row, with 0 for none
---@field objects? TiledObject[]

---@class TiledMap
---@field file string
---@field width integer
---@field height integer
---@field left integer with `top`, what Tiled calls the cell 0,0
---@field top integer
---@field properties table<string, any>
---@field layers TiledLayer[] from the lowest up
---@field tiles table<integer, TiledTile>
---@field walls string[] the layers, classes and properties that stand for walls

---@alias Box { left: integer, top: integer, right: integer, bottom: integer }

-- Over all the layers. src/protocol/tiled-layers.ts has the same limit.
local MOST_TILES = 4000000

---@param reading TiledReading
---@param layer table
---@param visit fun(x: integer, y: integer, gid: integer) for each tile that is there
local function each_tile(reading, layer, visit)
  for _, chunk in ipairs(layer.chunks or {}) do
    local gids, width = chunk.gids, chunk.width
    for i = 0, #gids - 1 do
      local gid = gids[i + 1]
      if gid ~= 0 then
        if not (numbers.is_whole(gid) and gid > 0) then
          expect.value(chunk.what .. ": a tile", gid, "whole", reading.place)
        end
        visit(chunk.x + i % width, chunk.y + floor(i / width), files.unflipped(gid))
      end
    end
  end
end

---An infinite map is as large as all that is on it.
---@param reading TiledReading
---@return Box
local function box_of(reading)
  local map, box = reading.map, {}
  if not map.infinite then
    return { left = 0, top = 0, right = floor(map.width) - 1, bottom = floor(map.height) - 1 }
  end
  local function include(x, y)
    box.left, box.right = min(box.left or x, x), max(box.right or x, x)
    box.top, box.bottom = min(box.top or y, y), max(box.bottom or y, y)
  end
  for _, layer in ipairs(reading.layers) do
    each_tile(reading, layer, include)
    for _, shape in ipairs(layer.shapes or {}) do
      local outline = shape.outline
      local left, top = floor(outline.left), floor(outline.top)
      include(left, top)
      if outline.is_line then include(floor(outline.right), floor(outline.bottom)) end
      include(max(left, math.ceil(outline.right) - 1), max(top, math.ceil(outline.bottom) - 1))
    end
  end
  return box.left and box or { left = 0, top = 0, right = -1, bottom = -1 }
end

---@param reading TiledReading
---@param layer table becomes a TiledLayer
---@param box Box
local function lay(reading, layer, box)
  local width = box.right - box.left + 1
  layer.tiles, layer.objects = layer.chunks and {}, layer.shapes
  for cell = 1, layer.tiles and width * (box.bottom - box.top + 1) or 0 do
    layer.tiles[cell] = 0
  end
  each_tile(reading, layer, function(x, y, gid)
    local is_on_map = x >= box.left and x <= box.right and y >= box.top and y <= box.bottom
    if is_on_map then layer.tiles[(y - box.top) * width + x - box.left + 1] = gid end
  end)
  for _, object in ipairs(layer.objects or {}) do
    object.cells = shapes.cells(object.outline, box)
    local first = object.cells[1]
    if not first then
      faults.raise(object.what .. " lies off the map. Move it, or delete it", reading.place, object.name)
    end
    object.x, object.y, object.outline, object.what, object.shown_tile = first.x, first.y, nil, nil, nil
  end
  layer.chunks, layer.shapes, layer.opacity = nil, nil, nil
end

---@param sources Modules
---@param file any
---@param options? { walls?: string|string[] }
---@return TiledMap
return function(sources, file, options)
  expect.value("world.tiled: the file", file, "string")
  expect.keys("world.tiled", options or {}, { walls = "names?" })
  if string.find(string.lower(file), "%.tmx$") then
    faults.raise('"' .. file .. '" is XML, which cannot be read. In Tiled, save or export it as a JSON map (.tmj)')
  end
  local reading = read(sources, file)
  local map, place = reading.map, reading.place
  local box, tile_layers = box_of(reading), 0
  local width, height = box.right - box.left + 1, box.bottom - box.top + 1
  for _, layer in ipairs(reading.layers) do
    if layer.chunks then tile_layers = tile_layers + 1 end
  end
  if width < 1 or height < 1 then faults.raise("this map is empty. Draw something on it", place) end
  if (width + 0.0) * height * max(1, tile_layers) > MOST_TILES then
    faults.raise("this map's layers have over 4 million cells in all. Make it smaller, or merge some", place)
  end
  for _, layer in ipairs(reading.layers) do
    lay(reading, layer, box)
  end
  return {
    file = file,
    width = width,
    height = height,
    left = box.left,
    top = box.top,
    properties = files.properties_of("the map", map, place),
    layers = reading.layers,
    tiles = reading.tiles,
    walls = expect.list_of(options and options.walls),
  }
end
