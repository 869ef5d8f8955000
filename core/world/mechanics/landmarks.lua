-- Works out a world's places, objects and doors from its declarations and its map: where each is, and what it is in.
local areas = require("world.space.areas")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local name_all = require("world.mechanics.landmark_names")
local nest = require("world.mechanics.nesting")

---@class Landmark A place, an object or a door.
---@field sort "place"|"object"|"door"
---@field name string in full, which no other has
---@field label string the same, without the place that it is in
---@field own_name string as it was written, which others may share
---@field class? string another name that it shares
---@field declared Declaration
---@field points Point[]
---@field cells table<any, true>
---@field parent? Landmark the place that it is in
---@field children Landmark[]
---@field number integer in the order of declaration
---@field size? integer how many points it has
---@field is_mark? boolean whether it is no more than a name in the map's legend
---@field is_spread? boolean whether it is an object with no position, which is at hand all over its place
---@field may_be_unknown? boolean whether it, or a place that it is in, must be learnt
---@field object? Object
---@field state? table<string, any> an object's, at first

---@class Landmarks
---@field list Landmark[] each after the place that it is in
---@field named table<string, Landmark[]> all that each name stands for
---@field innermost table<any, Landmark> places, by cell

local SORTS = { "door", "place", "object" }
-- The properties of a shape on a Tiled map that stand for keys of its declaration. The others are its state.
local PROPERTIES = { what = "string?", inside = "filled?", known = "boolean?" }
local OF_THE_GROUND = { wall = true, walk_cost = true }

---@param declared Declaration
---@param sort string
---@param region Region
---@return Declaration
local function with_properties(declared, sort, region)
  local merged = copy.shallow(declared)
  merged.state = copy.shallow(declared.state or {})
  for _, key in ipairs(keys.sorted(region.properties)) do
    local value = region.properties[key]
    if PROPERTIES[key] then
      expect.value(region.title .. ": " .. key, value, PROPERTIES[key], region.place)
      merged[key] = value
    elseif sort ~= "place" and not OF_THE_GROUND[key] then
      merged.state[key] = value
    end
  end
  return merged
end

---@class LandmarkSearch
---@field space Space
---@field list Landmark[]
---@field taken table<any, true> the map's names that a declaration has given a meaning
---@field doors table<any, true> by cell

---@param search LandmarkSearch
---@param sort string
---@param declared Declaration
---@param points Point[]
---@param name? string
---@return Landmark
local function add(search, sort, declared, points, name)
  local landmark = { sort = sort, declared = declared, points = points, children = {}, number = #search.list + 1 }
  landmark.own_name, landmark.class = name or declared.name, declared.name
  for _, point in ipairs(sort == "door" and points or {}) do
    search.doors[search.space:cell_of(point)] = true
  end
  search.list[landmark.number] = landmark
  return landmark
end

---@param search LandmarkSearch
---@param declared Declaration
---@param pieces Point[][]
local function add_places(search, declared, pieces)
  local space, what, place = search.space, expect.title("place", declared), declared.place
  local names, filled = type(declared.separate) == "table" and declared.separate or {}, {}
  if not declared.separate then pieces = { areas.joined(space, pieces) } end
  if type(declared.separate) == "table" and #names ~= #pieces then
    local counts = string.format(" has %d separate parts, and names for %d", #pieces, #names)
    faults.raise(what .. counts .. ". Give one for each, from the top left", place, "separate")
  end
  if declared.fill then areas.expect_grid(space, what .. ": fill", place, "fill") end
  for i, points in ipairs(pieces) do
    expect.value(what .. ": each name in `separate`", names[i], "filled?", place, "separate")
    local rival = declared.fill and filled[space:cell_of(points[1])]
    if rival then
      local both = space:describe(rival) .. " and " .. space:describe(points[1])
      faults.raise(what .. ": " .. both .. " are in one room. Put a wall or a door between them", place, "fill")
    end
    points = declared.fill and areas.room(space, points, search.doors) or points
    for _, point in ipairs(declared.fill and points or {}) do
      filled[space:cell_of(point)] = points[1]
    end
    add(search, "place", declared, points, names[i])
  end
end

---@param search LandmarkSearch
---@param sort string
---@param declared Declaration
local function add_declared(search, sort, declared)
  local space, what, place = search.space, expect.title(sort, declared), declared.place
  if sort == "door" then areas.expect_grid(space, what, place) end
  if space.is_one_room and (sort == "place" or declared.at) then
    faults.raise(what .. ": an aspatial world has no places or positions. Give the world a space", place)
  end
  local pieces, regions = areas.found(space, declared, what)
  for _, region in ipairs(regions) do
    local points = declared.fill and areas.room(space, region.points, search.doors) or region.points
    add(search, sort, with_properties(declared, sort, region), points, region.name)
  end
  if sort == "place" and pieces[1] then return add_places(search, declared, pieces) end
  if type(declared.separate) == "table" or (declared.fill or declared.separate) and not regions[1] then
    faults.raise(what .. " has no marks to fill or separate. Draw some, or give it `at`", place)
  end
  for _, points in ipairs(pieces) do
    add(search, sort, declared, points)
  end
  if not (pieces[1] or regions[1]) then add(search, sort, declared, {}) end
end

---What the map names, and no declaration speaks of. A shape with no class is a place, unless it is a wall.
---@param search LandmarkSearch
---@param sort string
---@param place Place
local function add_undeclared(search, sort, place)
  local space = search.space
  for _, region in ipairs(space.regions or {}) do
    local name, class = region.name or sort, region.class or not region.is_wall and "place"
    if class == sort and not (search.taken[name] or search.taken[region.class or name]) then
      add(search, sort, with_properties({ name = name, place = region.place }, sort, region), region.points)
    end
  end
  for _, name in ipairs(keys.sorted(sort == "place" and space.places or {})) do
    if not search.taken[name] then
      add(search, sort, { name = name, place = place }, space.places[name]).is_mark = true
    end
  end
end

---@param space Space
---@param landmark Landmark
local function settle(space, landmark)
  if landmark.is_spread then landmark.points = areas.open(space, landmark.parent.points) end
  if space.is_one_room then landmark.points = { space:point({}) } end
  if not landmark.points[1] then
    local ways = landmark.sort == "place" and "put a place `inside` it" or "put it `inside` a place"
    local advice = "Name it on the map"
      .. (landmark.sort == "door" and ", or give it `at`" or ", give it `at`, or " .. ways)
    faults.raise(expect.title(landmark.sort, landmark.declared) .. " is nowhere. " .. advice, landmark.declared.place)
  end
  if landmark.is_spread then landmark.cells = areas.cells(space, landmark.points) end
  if landmark.parent then table.insert(landmark.parent.children, landmark) end
end

---@param mechanics Mechanics
---@return Landmarks
return function(mechanics)
  local space, design = mechanics.world.space, mechanics.design
  local search = { space = space, list = {}, taken = {}, doors = {} }
  for _, family in ipairs({ "doors", "places", "objects", "grounds" }) do
    for _, declared in ipairs(design[family]) do
      if (declared.at or declared.name) == declared.name then search.taken[declared.name] = true end
    end
  end
  -- Doors come first, since rooms end at them.
  for _, sort in ipairs(SORTS) do
    mechanics.problems:each(design[sort .. "s"], function(declared) add_declared(search, sort, declared) end)
    add_undeclared(search, sort, design.world.place)
  end

  local list = search.list
  for _, landmark in ipairs(list) do
    landmark.points = areas.joined(space, { landmark.points })
    landmark.cells = areas.cells(space, landmark.points)
  end
  local innermost = nest(space, list)
  for _, landmark in ipairs(list) do
    settle(space, landmark)
  end
  local ordered, named = name_all(list)
  return { list = ordered, named = named, innermost = innermost }
end
