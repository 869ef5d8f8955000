-- The types of space, and the building of the one that a world names. All keep the contract of space.lua, so a world
-- can be moved from one to another without a change to anything else.
local Aspatial = require("world.space.aspatial")
local Plane = require("world.space.plane")
local Volume = require("world.space.volume")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local geometry = require("world.space.geometry")
local keys = require("keys")
local list_moves = require("world.space.moves")
local numbers = require("numbers")
local read_map = require("world.space.map")
local settings = require("settings")

local MOST_CELLS, MOST_AXES = 16000000, 100

---@param written table
---@param map? DrawnMap
---@param place Place
---@return number[]
local function size_of(written, map, place)
  local named = written.width or written.height or written.depth
  local ways = (named and 1 or 0) + (written.size and 1 or 0) + (map and 1 or 0)
  if ways ~= 1 or named and not (written.width and written.height) then
    faults.raise("space: give one of a width and a height, a size such as { 4, 4, 4 }, and a map", place, "space")
  end
  local size, cells = {}, 1.0
  for i, extent in ipairs(map and map.size or written.size or { written.width, written.height, written.depth }) do
    expect.value("space: each size", extent, written.type == "grid" and "count" or "positive", place, "size")
    size[i] = written.type == "grid" and math.floor(extent) or extent + 0.0
    cells = math.min(cells * extent, MOST_CELLS + 1)
  end
  if #size == 0 or #size > MOST_AXES then faults.raise("a space has from 1 to 100 axes", place, "size") end
  if written.type == "grid" and cells > MOST_CELLS then
    local message = "a grid has at most " .. numbers.text(MOST_CELLS) .. " cells. Make it smaller"
    faults.raise(message, place, written.size and "size" or "width")
  end
  return size
end

---@param written table
---@param place Place
---@return Space
local function new_cartesian(written, place)
  local boundary, metric = written.boundary or "clamp", written.metric or "euclidean"
  expect.known("space", "boundary", boundary, geometry.BOUNDARIES, place)
  expect.known("space", "metric", metric, geometry.METRICS, place)
  local map = (written.map or written.legend) and read_map(written, place)
  if written.opaque and not map then faults.raise("space: only walls are opaque. Draw a map", place, "opaque") end
  local size = size_of(written, map, place)
  local shape = {
    type = written.type,
    size = size,
    boundary = boundary,
    metric = metric,
    reach = written.type == "grid" and 0 or written.reach or 1,
    moves = list_moves(written, #size, place),
    walls = map and map.walls,
    opaque = written.opaque,
    places = map and map.places,
    marks = map and map.marks,
    regions = map and map.regions,
    costly = map and map.costly,
  }
  return #size == 2 and Plane.new(shape) or Volume.new(shape)
end

---@class SpaceType
---@field name string
---@field options? table<string, string> the keys that `space` may have beside `type`, and their rules
---@field build fun(written: table, place: Place): Space

---@type SpaceType[]
-- stylua: ignore
local BUILT_IN = {
  { name = "aspatial", build = Aspatial.new },
  { name = "grid", build = new_cartesian, options = {
    width = "count?", height = "count?", depth = "count?", size = "list?", boundary = "string?",
    metric = "string?", diagonals = "boolean?", map = "string|table?", legend = "table?", opaque = "boolean?",
  } },
  { name = "continuous", build = new_cartesian, options = {
    width = "positive?", height = "positive?", depth = "positive?", size = "list?",
    boundary = "string?", metric = "string?", step = "positive?", reach = "size?",
    headings = "count?", speeds = "count?",
  } },
  { name = "graph", build = function(written, place) return require("world.space.graph").new(written, place) end,
    options = { nodes = "list?", links = "list?", directed = "boolean?" } },
}

---@param declared Declaration what `world:space` was given
---@return SpaceType
local function type_of(declared)
  local what = expect.title("space", declared)
  for _, key in ipairs(keys.sorted(declared.options or {})) do
    local option, rule = what .. ", option " .. expect.show(key), declared.options[key]
    expect.value(option, rule, "string", declared.place)
    string.gsub(rule, "[^|?]+", function(name) expect.known(option, "rule", name, settings.TYPES, declared.place) end)
  end
  local function build(written) return require("world.space.graph.custom").new(written, declared) end
  return { name = declared.name, options = declared.options, build = build }
end

---@param written any
---@param place Place
---@param declared? Declaration[] the world's own types, which stand beside the built-in ones, or in place of them
---@return Space
return function(written, place, declared)
  local types = copy.by_name(BUILT_IN)
  for _, each in ipairs(declared or {}) do
    types[each.name] = type_of(each)
  end
  expect.value("space", written, "table", place, "space")
  -- With no type, the keys are held to a grid's, so that a misspelt `type` is named as such.
  local chosen = written.type == nil and types.grid or expect.known("space", "type", written.type, types, place)
  local rules = copy.shallow(chosen.options or {})
  rules.type = "string"
  expect.keys("space", written, rules, place)
  return chosen.build(written, place)
end
