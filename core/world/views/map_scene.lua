-- What an onlooker is shown of a world's places, objects, walls and ground.
local areas = require("world.space.areas")
local copy = require("world.values.copy")
local object_words = require("world.mechanics.object_words")

local concat = table.concat

local map_scene = {}

-- A cell's ground travels as one character, counted from "0" for plain floor. Any past the last look alike.
local PLAIN, MOST_GROUNDS = 48, 78

---@alias Sampler fun(space: Space, read: fun(cell: integer): any): any[]

---@param world Compiled
---@return Landmark[]
local function landmarks_of(world)
  local places = world.mechanics and world.mechanics.places
  return places and places.landmarks.list or {}
end

---@param world Compiled
---@return Declaration[]
function map_scene.grounds(world)
  local map = world.mechanics and world.mechanics.map
  return map and map.grounds or {}
end

---The places that are more than marks. They never change, and may be large, so they are sent once and in runs.
---@param world Compiled
---@return table[] places each after the one that it is in
function map_scene.places(world)
  local places, depths = {}, {}
  for _, place in ipairs(landmarks_of(world)) do
    depths[place] = place.parent and depths[place.parent] + 1 or 0
    if place.sort == "place" and not place.is_mark then
      local runs = areas.runs(world.space, place.points)
      places[#places + 1] =
        { name = place.name, label = place.label, colour = place.declared.colour, depth = depths[place], runs = runs }
    end
  end
  return places
end

---@param world Compiled
---@return Landmark[] marks the places that are no more than names on the map
function map_scene.marks(world)
  local marks = {}
  for _, landmark in ipairs(landmarks_of(world)) do
    if landmark.is_mark then marks[#marks + 1] = landmark end
  end
  return marks
end

---@param world Compiled
---@return table[] objects one for each location of each object and door
function map_scene.objects(world)
  local objects = {}
  for _, landmark in ipairs(landmarks_of(world)) do
    local state = landmark.object and not landmark.is_spread and object_words.state(landmark)
    for _, point in ipairs(state and landmark.points or {}) do
      objects[#objects + 1] = {
        sort = landmark.sort,
        name = landmark.name,
        at = world.space:coordinates(point),
        state = state,
        is_open = landmark.sort == "door" and landmark.object.open or nil,
        glyph = landmark.declared.glyph,
        colour = landmark.declared.colour,
      }
    end
  end
  return objects
end

---@param world Compiled
---@param terrain Terrain
---@param sampled Sampler
---@return { walls: string, grounds?: string } each row by row
function map_scene.terrain(world, terrain, sampled)
  local marks = {}
  for i, name in ipairs(copy.names(map_scene.grounds(world))) do
    marks[name] = string.char(PLAIN + math.min(i, MOST_GROUNDS))
  end
  local function wall(cell) return terrain.walls[cell] and "#" or " " end
  local function ground(cell) return terrain.grounds[cell] and marks[terrain.grounds[cell].name] or "0" end
  return { walls = concat(sampled(world.space, wall)), grounds = next(marks) and concat(sampled(world.space, ground)) }
end

-- A map's files are slow to read, and what they say holds for as long as its world does.
local tiles_of = setmetatable({}, { __mode = "k" })

---@param run Run
---@return table? tiles how Tiled draws the world's map, if it was made there
function map_scene.tiles(run)
  local world, map = run.world, run.world.design.space.map
  if type(map) ~= "table" or not run.sources.texts[map.file or false] then return nil end
  tiles_of[world] = tiles_of[world] or require("world.space.tiled.picture")(run.sources, map)
  return tiles_of[world]
end

return map_scene
