-- How Tiled draws a map, for the viewer. None of this is in what `world.tiled` gives, so no hash depends on a look.
local files = require("world.space.tiled.files")
local read = require("world.space.tiled.reading")

---A look is not checked as a world loads, so that a flaw in it cannot stop a run.
---@param value any
---@param default number
---@return number
local function number_or(value, default) return type(value) == "number" and value or default end

---@param tileset Tileset
---@param sheets table[] gains one for the tileset's image, or one for each tile that has its own
local function add_sheets(tileset, sheets)
  local written = tileset.written
  local offset = type(written.tileoffset) == "table" and written.tileoffset or {}
  local function add(image, sheet)
    sheet.image = files.beside(tileset.file, image)
    sheet.spacing = number_or(written.spacing, 0)
    sheet.shift = { x = number_or(offset.x, 0), y = number_or(offset.y, 0) }
    sheets[#sheets + 1] = sheet
  end
  if type(written.image) == "string" then
    add(written.image, {
      first = tileset.first,
      count = number_or(written.tilecount, 0),
      columns = number_or(written.columns, 1),
      left = number_or(written.margin, 0),
      top = number_or(written.margin, 0),
      width = number_or(written.tilewidth, 0),
      height = number_or(written.tileheight, 0),
    })
  end
  for _, tile in ipairs(written.tiles or {}) do
    if type(tile.image) == "string" then
      add(tile.image, {
        first = tileset.first + tile.id,
        count = 1,
        columns = 1,
        left = number_or(tile.x, 0),
        top = number_or(tile.y, 0),
        width = number_or(tile.width or tile.imagewidth, 0),
        height = number_or(tile.height or tile.imageheight, 0),
      })
    end
  end
end

---@param layer table as it was read
---@param map TiledMap
---@return table
local function layer_of(layer, map)
  local chunks, stamps = {}, {}
  for i, chunk in ipairs(layer.chunks or {}) do
    local tiles = table.concat(chunk.gids, ",")
    chunks[i] = { x = chunk.x - map.left, y = chunk.y - map.top, width = chunk.width, tiles = tiles }
  end
  for _, shape in ipairs(layer.shapes or {}) do
    if shape.shown_tile and #shape.outline.corners == 4 then
      local corners = {}
      for i, which in ipairs({ 1, 2, 4 }) do
        local corner = shape.outline.corners[which]
        corners[2 * i - 1], corners[2 * i] = corner.x - map.left, corner.y - map.top
      end
      stamps[#stamps + 1] = { tile = shape.shown_tile, corners = corners }
    end
  end
  return { opacity = layer.opacity, chunks = chunks, stamps = stamps }
end

---@param sources Modules
---@param map TiledMap
---@return table
return function(sources, map)
  local reading, sheets, layers = read(sources, map.file), {}, {}
  for _, tileset in ipairs(reading.tilesets) do
    add_sheets(tileset, sheets)
  end
  for _, layer in ipairs(reading.layers) do
    if layer.opacity > 0 then layers[#layers + 1] = layer_of(layer, map) end
  end
  return { cell = { width = reading.map.tilewidth, height = reading.map.tileheight }, sheets = sheets, layers = layers }
end
