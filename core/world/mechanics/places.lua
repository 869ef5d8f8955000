-- Named places, whether drawn on a map or laid out for affordances, and the way to them.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local lay_out = require("world.mechanics.layout")

---@class Places
---@field named table<string, true>
---@field private mechanics Mechanics
local Places = {}
Places.__index = Places

---@param name string
---@return Point[]
function Places:points(name)
  local mechanics = self.mechanics
  if not self.named[name] then expect.known("this world", "affordance or place", name, self.named) end
  return (mechanics.live.kept.sites or {})[name] or (mechanics.world.space.places or {})[name] or {}
end

---@param me Point
---@param name string
---@param seer? Body if given, only what it can see counts
---@return Point? nearest, number distance
function Places:nearest(me, name, seer)
  local best, least, distance = nil, math.huge, self.mechanics.world.space.distance
  local points = self:points(name)
  for i = 1, #points do
    local point = points[i]
    local gap = distance(me, point)
    if gap < least and (not seer or self.mechanics.world.space:sees(seer, point)) then
      best, least = point, gap
    end
  end
  return best, least
end

---@param me Point
---@param name string
---@return Point?
function Places:underfoot(me, name)
  local point, distance = self:nearest(me, name)
  return distance <= self.mechanics.world.space.reach and point or nil
end

---@param me Point
---@param target string|Point
---@return Exit? exit none if it is there already, or if there is no way
function Places:way(me, target)
  local space = self.mechanics.world.space
  if type(target) == "table" then return space:route(me, { space:point(target) }) end
  return space:route(me, self:points(target --[[@as string]]))
end

---@param me Body
---@param name string
---@return string? whereabouts nothing if it is out of sight
function Places:told(me, name)
  local point, space = self:nearest(me, name, me), self.mechanics.world.space
  if not point then return nil end
  return space:is_underfoot(me, point) and name .. " is here" or name .. " is at " .. space:describe(point)
end

---@param mechanics Mechanics
return function(mechanics)
  local space = mechanics.world.space
  local drawn = keys.sorted(space.places or {})
  local places = setmetatable({ mechanics = mechanics, named = copy.set(drawn) }, Places)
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

  mechanics:offer("is_at", function(_, me, name) return places:underfoot(me, name) ~= nil end)
  mechanics:offer("nearest", function(_, me, name)
    local point = places:nearest(me, name)
    return point and copy.clone(space:point(point))
  end)
  mechanics:offer("way", function(_, me, target)
    local exit = places:way(me, target)
    if exit and not exit.name then faults.raise("w:way names a move, and this exit has no name. Use w:walk") end
    return exit and exit.name
  end)
  mechanics:offer("walk", function(_, me, target)
    local exit = places:way(me, target)
    if exit then space:place_at(me, exit.to) end
    return exit ~= nil
  end)

  mechanics:on("read", function(me, reading)
    local told = {}
    for _, name in ipairs(drawn) do
      told[#told + 1] = places:told(me, name)
    end
    if not space.is_one_room then mechanics.tell(reading, "You stand at " .. space:describe(me)) end
    mechanics.tell(reading, "", told)
  end)
  mechanics:on("draw", function(draw)
    local legend = mechanics.world.design.space.legend or {}
    for _, mark in ipairs(keys.sorted(legend)) do
      for _, point in ipairs(space.places[legend[mark]]) do
        draw(point, mark)
      end
    end
  end)
end
