-- What a Tiled map means for a grid: its walls, its slow ground, and all that it names. A higher layer wins.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")

---@class Region A shape on a Tiled map that has a name or a class.
---@field name? string
---@field class? string
---@field points Point[]
---@field properties table<string, any>
---@field is_wall? boolean
---@field title string what a message calls it
---@field place Place

local NO_TILE = { properties = {} }

---@class Meaning What a tile or a shape does to the cells under it.
---@field wall? boolean
---@field ground? { name: string, cost: integer, place: Place, points: Point[] }

---@param tiled TiledMap
---@param met table<string, true> gains the name of each layer, class and property
---@param grounds table<string, table> gains each ground, by name
---@return fun(layer: TiledLayer, thing: TiledTile|TiledObject, what: string): Meaning
local function interpreter(tiled, met, grounds)
  local place, is_wall_name = { file = tiled.file, line = 1 }, copy.set(tiled.walls)
  return function(layer, thing, what)
    local names = copy.shallow(layer.groups)
    table.insert(names, layer.name)
    names[#names + 1] = thing.class
    local properties, meaning = copy.shallow(layer.properties), {}
    for key, value in next, thing.properties do
      properties[key] = value
    end
    for key, value in next, properties do
      met[key], names[#names + 1] = true, value == true and key or nil
    end
    for _, name in ipairs(names) do
      met[name], meaning.wall = true, meaning.wall or is_wall_name[name]
    end
    expect.value(what .. ": wall", properties.wall, "boolean?", place, "wall")
    expect.value(what .. ": walk_cost", properties.walk_cost, "count?", place, "walk_cost")
    if properties.wall ~= nil then meaning.wall = properties.wall end

    local cost = properties.walk_cost
    if not cost then return meaning end
    local own = thing.properties.walk_cost and (thing.class or thing.name or string.format("ground of cost %d", cost))
    local name = own or layer.name
    grounds[name] = grounds[name] or { name = name, cost = cost, place = place, points = {} }
    if grounds[name].cost ~= cost then
      faults.raise(
        what .. ': "' .. name .. '" has two walk costs. Give each ground a class of its own',
        place,
        "walk_cost"
      )
    end
    meaning.ground = grounds[name]
    return meaning
  end
end

---@param tiled TiledMap
---@param place Place where the world declares its space
---@return DrawnMap
return function(tiled, place)
  local width, met, grounds, ground_at = tiled.width, {}, {}, {}
  local map = { size = { width, tiled.height }, walls = {}, places = {}, marks = {}, regions = {}, costly = {} }
  local meaning_of = interpreter(tiled, met, grounds)
  local function apply(meaning, cell)
    if meaning.wall ~= nil then map.walls[cell] = meaning.wall or nil end
    ground_at[cell] = meaning.ground or ground_at[cell]
  end

  for _, layer in ipairs(tiled.layers) do
    local what, meanings = expect.title("layer", layer), {}
    meaning_of(layer, NO_TILE, what)
    for index, gid in ipairs(layer.tiles or {}) do
      if gid ~= 0 then
        local tile, cell = tiled.tiles[gid] or NO_TILE, index - 1
        meanings[tile] = meanings[tile] or meaning_of(layer, tile, what .. ", tile " .. expect.show(gid))
        apply(meanings[tile], cell)
        if tile.class then
          map.marks[tile.class] = map.marks[tile.class] or {}
          table.insert(map.marks[tile.class], { x = cell % width, y = math.floor(cell / width) })
        end
      end
    end
    for _, object in ipairs(layer.objects or {}) do
      local title = what .. ", object " .. expect.show(object.name or object.class or "")
      local meaning = meaning_of(layer, object, title)
      for _, point in ipairs(object.cells) do
        apply(meaning, point.y * width + point.x)
      end
      map.regions[#map.regions + 1] = (object.name or object.class)
        and {
          name = object.name,
          class = object.class,
          points = copy.clone(object.cells),
          properties = object.properties,
          is_wall = meaning.wall,
          title = title,
          place = { file = tiled.file, line = 1 },
        }
    end
  end

  for _, name in ipairs(tiled.walls) do
    expect.known("world.tiled: walls", "layer, class or property", name, met, place)
  end
  for cell, ground in next, ground_at do
    table.insert(ground.points, { x = cell % width, y = math.floor(cell / width) })
  end
  for i, name in ipairs(keys.sorted(grounds)) do
    map.costly[i] = grounds[name]
  end
  return map
end
