-- `world.tiled`: a map from the Tiled editor's JSON, as plain data in cells. src/protocol/tiled-layers.ts has unpacked
-- any layer that was in base64, and grid.lua makes a space of the result.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local files = require("world.space.tiled.files")
local numbers = require("numbers")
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
local FARTHEST_CELL = 1000000

-- stylua: ignore
local MAP = {
  width = "whole", height = "whole", tilewidth = "positive", tileheight = "positive", orientation = "string",
  infinite = "boolean?", layers = "list", tilesets = "list?",
}
-- stylua: ignore
local LAYER = {
  name = "string", type = "string", offsetx = "number?", offsety = "number?",
  layers = "list?", chunks = "list?", objects = "list?",
}
local CHUNK = { x = "integer?", y = "integer?", width = "whole", height = "whole" }
-- stylua: ignore
local OBJECT = {
  name = "string?", x = "number", y = "number", width = "size?", height = "size?", rotation = "number?",
  gid = "whole?", polygon = "list?", polyline = "list?",
}

---@class TiledReading
---@field sources Modules
---@field map table as it was written
---@field place Place
---@field tilesets Tileset[]
---@field tiles table<integer, TiledTile>
---@field layers table[] with their `chunks` or `shapes`, until the map's size is known

---@param reading TiledReading
---@param written table a tile layer
---@param what string
---@param shift Point in pixels
---@return table[] chunks each with `x`, `y`, `width` and `gids`
local function chunks_of(reading, written, what, shift)
  local chunks, place = {}, faults.narrow(reading.place, written.name)
  for i, chunk in ipairs(written.chunks or { written }) do
    files.check(what, chunk, CHUNK, place)
    if chunk.unreadable then faults.raise(what .. " cannot be read: " .. tostring(chunk.unreadable), place) end
    local gids = chunk.gids or chunk.data
    if type(gids) == "string" then
      local form = type(written.compression) == "string" and written.compression ~= "" and written.compression
      local why = " is in " .. (form or "base64") .. ", which only a host can unpack. "
      faults.raise(what .. why .. "In Tiled, set the map's Tile Layer Format to CSV", place)
    end
    expect.value(what .. ": data", gids, "table", place)
    if #gids ~= (chunk.width + 0.0) * chunk.height then
      local size = numbers.text(chunk.width) .. " by " .. numbers.text(chunk.height)
      faults.raise(what .. " is " .. size .. ", but has " .. numbers.text(#gids) .. " tiles. Save it again", place)
    end
    local x = floor((chunk.x or 0) + shift.x / reading.map.tilewidth + 0.5)
    local y = floor((chunk.y or 0) + shift.y / reading.map.tileheight + 0.5)
    chunks[i] = { x = x, y = y, width = floor(chunk.width), gids = gids, what = what }
  end
  return chunks
end

---@param reading TiledReading
---@param written any
---@param layer string what it is called in a message
---@param shift Point
---@return table? shape a TiledObject with an `outline` in place of its cells; nothing for a text, which is a caption
local function shape_of(reading, written, layer, shift)
  files.check(layer .. ": each object", written, { template = "string?" }, reading.place)
  local object = written.template
      and files.with_template(reading.sources, written, reading.place.file, reading.tilesets)
    or written
  local name = object.name ~= "" and object.name or nil
  local what = layer .. ", object " .. expect.show(name or object.id)
  files.check(what, object, OBJECT, reading.place)
  if object.text then return nil end
  local corners = object.polygon or object.polyline
  if corners and not corners[1] then faults.raise(what .. " has no corners. Delete it", reading.place, name) end
  for _, corner in ipairs(corners or {}) do
    files.check(what .. ": each corner", corner, { x = "number", y = "number" }, reading.place)
  end

  local gid, alignment = object.gid and files.unflipped(object.gid), nil
  for _, tileset in ipairs(gid and reading.tilesets or {}) do
    if tileset.first <= gid then alignment = tileset.alignment end
  end
  local tile, outline = reading.tiles[gid or false] or {}, shapes.outline(object, shift, reading.map, alignment)
  if max(-outline.left, -outline.top, outline.right, outline.bottom) > FARTHEST_CELL then
    faults.raise(what .. " reaches over a million cells from the map's corner. Move it", reading.place, name)
  end
  return {
    name = name,
    class = files.class_of(object) or tile.class,
    properties = files.properties_of(what, object, reading.place, tile.properties),
    outline = outline,
    what = what,
  }
end

---@param reading TiledReading
---@param list table[]
---@param group { names: string[], properties: table, x: number, y: number }
local function read_layers(reading, list, group)
  for _, written in ipairs(list) do
    files.check("each layer", written, LAYER, reading.place)
    local what = expect.title("layer", written)
    local inner = { x = group.x + (written.offsetx or 0), y = group.y + (written.offsety or 0) }
    inner.properties = files.properties_of(what, written, reading.place, group.properties)
    local layer = { name = written.name, groups = group.names, properties = inner.properties }
    if written.type == "group" then
      inner.names = copy.shallow(group.names)
      table.insert(inner.names, written.name)
      read_layers(reading, written.layers or {}, inner)
    elseif written.type == "tilelayer" then
      layer.chunks = chunks_of(reading, written, what, inner)
      table.insert(reading.layers, layer)
    elseif written.type == "objectgroup" then
      layer.shapes = {}
      for _, object in ipairs(written.objects or {}) do
        layer.shapes[#layer.shapes + 1] = shape_of(reading, object, what, inner)
      end
      table.insert(reading.layers, layer)
    elseif written.type ~= "imagelayer" then
      faults.raise(what .. ' is of the type "' .. written.type .. '", which cannot be read. Delete it', reading.place)
    end
  end
end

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
    object.x, object.y, object.outline, object.what = first.x, first.y, nil, nil
  end
  layer.chunks, layer.shapes = nil, nil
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
  local map, place = sources:data(file), { file = file, line = 1 }
  if type(map) ~= "table" or map.type ~= "map" then
    faults.raise('"' .. file .. '" is no Tiled map. In Tiled 1.2 or later, save one as a JSON map (.tmj)')
  end
  files.check("a Tiled map", map, MAP, place)
  if map.orientation ~= "orthogonal" then
    faults.raise("this map is " .. map.orientation .. ", and only an orthogonal one can be read", place, "orientation")
  end

  local reading = { sources = sources, map = map, place = place, layers = {} }
  reading.tilesets, reading.tiles = files.tilesets(sources, map, file)
  read_layers(reading, map.layers, { names = {}, properties = {}, x = 0, y = 0 })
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
