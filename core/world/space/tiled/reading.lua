-- A Tiled map's layers, checked and taken out of their groups, before they are laid on a grid or drawn.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local files = require("world.space.tiled.files")
local numbers = require("numbers")
local shapes = require("world.space.tiled.shapes")

local floor, max = math.floor, math.max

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
---@field layers table[] with their `opacity`, and `chunks` or `shapes`, until the map's size is known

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
    shown_tile = object.visible ~= false and object.gid or nil,
  }
end

---@param reading TiledReading
---@param list table[]
---@param group { names: string[], properties: table, x: number, y: number, opacity: number }
local function read_layers(reading, list, group)
  for _, written in ipairs(list) do
    files.check("each layer", written, LAYER, reading.place)
    local what = expect.title("layer", written)
    local inner = { x = group.x + (written.offsetx or 0), y = group.y + (written.offsety or 0) }
    inner.properties = files.properties_of(what, written, reading.place, group.properties)
    inner.opacity = written.visible == false and 0 or group.opacity * (tonumber(written.opacity) or 1)
    local layer = { name = written.name, groups = group.names, properties = inner.properties, opacity = inner.opacity }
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

---@param sources Modules
---@param file string
---@return TiledReading
return function(sources, file)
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
  read_layers(reading, map.layers, { names = {}, properties = {}, x = 0, y = 0, opacity = 1 })
  return reading
end
