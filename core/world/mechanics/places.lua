-- Everything that has a name and a location (places, objects, doors and affordances), and the way to it.
local Object = require("world.values.object")
local areas = require("world.space.areas")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local find_landmarks = require("world.mechanics.landmarks")
local keys = require("keys")
local lay_out = require("world.mechanics.layout")

---@class Places
---@field named table<string, true> all that `points` takes
---@field landmarks Landmarks
---@field arms_length number how far off an object may be and still be at hand
---@field private mechanics Mechanics
---@field private mapped table<string, { points: Point[], cells: table<any, true> }> by each name of a landmark
local Places = {}
Places.__index = Places

local NOWHERE = {}

---@param name string
---@return Point[]
function Places:points(name)
  if not self.named[name] then expect.known("this world", "affordance or place", name, self.named) end
  return (self.mechanics.live.kept.sites or NOWHERE)[name] or (self.mapped[name] or NOWHERE).points or NOWHERE
end

---@param name string
---@return Point[] points those of a landmark on which a body could stand
function Places:open_points(name) return areas.open(self.mechanics.world.space, self.mapped[name].points) end

---@param at Point
---@return Landmark? place the innermost there
function Places:place_of(at)
  local space, landmarks = self.mechanics.world.space, self.landmarks
  if space.reach == 0 or not next(landmarks.innermost) then return landmarks.innermost[space:cell_of(at)] end
  local found
  for _, place in ipairs(landmarks.list) do
    if place.sort == "place" and (not found or place.parent == found) and self:underfoot(at, place.name) then
      found = place
    end
  end
  return found
end

---A landmark with `known = false` must have been learnt. Any other is known with the place that it is in.
---@param me Body
---@param landmark? Landmark
---@return boolean
function Places:knows(me, landmark)
  while landmark do
    local is_unlearnt = landmark.declared.known == false and not (me._learnt and me._learnt[landmark.name])
    if is_unlearnt and not self:underfoot(me, landmark.name) then return false end
    landmark = landmark.parent
  end
  return true
end

---To know a place is to know those that it is in.
---@param me Body
---@param name string
function Places:learn(me, name)
  for _, bearer in ipairs(self.landmarks.named[name]) do
    local landmark = bearer ---@type Landmark?
    while landmark do
      if landmark.declared.known == false then
        me._learnt = me._learnt or {}
        me._learnt[landmark.name] = true
      end
      landmark = landmark.parent
    end
  end
end

---A wall is nearest only if there is nothing else.
---@param me Point
---@param name string
---@param seer? Body if given, only what it can see counts, and only in places that it knows
---@return Point? nearest, number distance
function Places:nearest(me, name, seer)
  local space, points = self.mechanics.world.space, self:points(name)
  local distance, walls = space.distance, space.walls
  local best, least, wall, to_wall = nil, math.huge, nil, math.huge
  for i = 1, #points do
    local point = points[i]
    local gap = distance(me, point)
    if gap < least and (not seer or space:sees(seer, point) and self:knows(seer, self:place_of(point))) then
      if not (walls and walls[space:cell_of(point)]) then
        best, least = point, gap
      elseif gap < to_wall then
        wall, to_wall = point, gap
      end
    end
  end
  if best then return best, least end
  return wall, to_wall
end

---@param me Point
---@param name string
---@return Point?
function Places:underfoot(me, name)
  local space, points = self.mechanics.world.space, self:points(name)
  local mapped = space.reach == 0 and self.mapped[name]
  if mapped and mapped.points == points then return mapped.cells[space:cell_of(me)] and me or nil end
  local best, least, distance = nil, math.huge, space.distance
  for i = 1, #points do
    local gap = distance(me, points[i])
    if gap < least then
      best, least = points[i], gap
    end
  end
  return least <= space.reach and best or nil
end

---@param me Point
---@param landmark Landmark
---@param range number
---@return boolean is_seen whether any of it is that near, with nothing to hide it
function Places:is_in_sight(me, landmark, range)
  local space = self.mechanics.world.space
  for _, point in ipairs(landmark.points) do
    if space:sees(me, point, range) then return true end
  end
  return false
end

---@param me Point
---@param target string|Point
---@return Exit? exit none if it is there already, or if there is no way
function Places:way(me, target)
  local space = self.mechanics.world.space
  if type(target) ~= "table" then
    return space:route(me, self:points(target --[[@as string]]))
  end
  return space:route(me, Object.is(target) and self:points(target.name) or { space:point(target) })
end

---Whether a walk there is over. One to a closed door, or to anything else in a wall, ends beside it.
---@param me Point
---@param target string|Point
---@return boolean
function Places:has_reached(me, target)
  local space = self.mechanics.world.space
  local goal = Object.name_of(target)
  local is_named = type(goal) == "string"
  if is_named and self:underfoot(me, goal) then return true end
  local point = is_named and self:nearest(me, goal) or not is_named and space:point(goal)
  if not point then return false end
  return space.distance(me, point) <= (space:holds(point) and space.reach or self.arms_length)
end

---@param me Point
---@param target string|Point
---@return number? cost of the whole way, if there is one
function Places:way_cost(me, target)
  local cost, exit = 0, self:way(me, target)
  while exit do
    cost, me = cost + exit.cost, exit.to
    exit = self:way(me, target)
  end
  return self:has_reached(me, target) and cost or nil
end

---@param what string
---@param name any
---@param sort string "place", or "object" for doors too
---@param place? Place
---@return Landmark[] landmarks all of that sort that the name stands for
function Places:landmarks_named(what, name, sort, place)
  local function of_sort(bearers)
    local list = {}
    for _, landmark in ipairs(bearers or NOWHERE) do
      if (landmark.sort == "place") == (sort == "place") then list[#list + 1] = landmark end
    end
    return list[1] and list
  end
  local list, known = of_sort(self.landmarks.named[name or false]), {}
  for other, bearers in next, list and NOWHERE or self.landmarks.named do
    known[other] = of_sort(bearers)
  end
  return list or expect.known(what, sort, name, known, place)
end

---@param me Point
---@param landmarks Landmark[]
---@return Landmark? nearest in a straight line; of equals, the first
function Places:nearest_of(me, landmarks)
  local best, least = landmarks[1], math.huge
  for _, landmark in ipairs(landmarks[2] and landmarks or NOWHERE) do
    local _, gap = self:nearest(me, landmark.name)
    if gap < least then
      best, least = landmark, gap
    end
  end
  return best
end

---@param mechanics Mechanics
---@return Places
local function new(mechanics)
  local space, landmarks = mechanics.world.space, find_landmarks(mechanics)
  local places = { mechanics = mechanics, landmarks = landmarks, named = {}, mapped = {} }
  places.arms_length = areas.arms_length(space)
  for name, bearers in next, landmarks.named do
    local lists = {}
    for i, landmark in ipairs(bearers) do
      lists[i] = landmark.points
    end
    local whole = bearers[1] --[[@as table]]
    if bearers[2] then
      whole = { points = areas.joined(space, lists) }
      whole.cells = areas.cells(space, whole.points)
    end
    -- Routes there are remembered under this.
    local points = whole.points --[[@as table]]
    points.key = whole
    places.named[name], places.mapped[name] = true, whole
  end
  return setmetatable(places, Places)
end

---@param mechanics Mechanics
---@param places Places
local function add_methods(mechanics, places)
  local space = mechanics.world.space
  mechanics:offer("is_at", function(_, me, name) return places:underfoot(me, Object.name_of(name)) ~= nil end)
  mechanics:offer("nearest", function(_, me, name)
    local point = places:nearest(me, Object.name_of(name))
    return point and copy.clone(space:point(point))
  end)
  mechanics:offer("way", function(_, me, target)
    local exit = places:way(me, target)
    if exit and not exit.name then faults.raise("w:way names a move, and this exit has no name. Use w:walk") end
    return exit and exit.name
  end)
  mechanics:offer("way_cost", function(_, me, target) return places:way_cost(me, target) end)
  mechanics:offer("walk", function(_, me, target)
    local exit = places:way(me, target)
    if exit then space:walk(me, exit) end
    return exit ~= nil
  end)

  mechanics:offer("place_of", function(_, thing)
    expect.value("w:place_of: its argument", thing, "string|table")
    local name = Object.name_of(thing)
    if type(name) ~= "string" then return (places:place_of(space:point(thing)) or NOWHERE).name end
    local bearers = expect.known("w:place_of", "place or object", name, places.landmarks.named)
    if bearers[2] then faults.raise("w:place_of: " .. places.ambiguity(name, bearers)) end
    return (bearers[1].parent or NOWHERE).name
  end)
  mechanics:offer(
    "places_called",
    function(_, name) return copy.names(places:landmarks_named("w:places_called", name, "place")) end
  )
end

---@param name string
---@param bearers Landmark[] two or more
---@return string
function Places.ambiguity(name, bearers)
  return string.format('"%s" stands for %d, such as "%s". Name one in full', name, #bearers, bearers[1].name)
end

---@param mechanics Mechanics
return function(mechanics)
  local space, places = mechanics.world.space, new(mechanics)
  mechanics.places = places
  mechanics.problems:each(mechanics.design.affordances, function(affordance)
    if places.named[affordance.name] and affordance.at ~= affordance.name then
      faults.raise(
        'the map has a place "' .. affordance.name .. '". Rename one, or put it `at` that place',
        affordance.place
      )
    end
    places.named[affordance.name] = true
  end)
  if mechanics.design.affordances[1] then lay_out(mechanics) end
  add_methods(mechanics, places)

  mechanics:on("draw", function(draw)
    local legend = mechanics.world.design.space.legend or NOWHERE
    for _, mark in ipairs(keys.sorted(legend)) do
      local is_ground = not places.named[legend[mark]]
      for _, point in ipairs(is_ground and NOWHERE or space.places[legend[mark]]) do
        if space:holds(point) then draw(point, mark) end
      end
    end
  end)
end
