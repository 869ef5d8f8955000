-- How a body comes to know a place or an object that is declared with `known = false`: it sees it, or is told.
--
-- The engine's own fields on a body:
--   _learnt    the full names of those that it has come to know
--   _surveyed  the cell that it last looked round from, until a wall near it changes
local Object = require("world.values.object")
local areas = require("world.space.areas")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local population = require("world.sim.population")

local MOST_CELLS_REMEMBERED = 65536

---@param me Body
---@param landmark? Landmark
---@return boolean
local function has_learnt(me, landmark)
  if not landmark then return true end
  if landmark.declared.known == false and not (me._learnt and me._learnt[landmark.name]) then return false end
  return has_learnt(me, landmark.parent)
end

---@param landmark? Landmark
---@return boolean
local function may_be_unknown(landmark)
  return landmark ~= nil and (landmark.declared.known == false or may_be_unknown(landmark.parent))
end

---@param mechanics Mechanics
---@param secrets Landmark[]
local function add_looking(mechanics, secrets)
  local places = mechanics.places --[[@as Places]]
  local run = mechanics.live
  local world = mechanics.world
  local space, remembered = world.space, {}
  local is_small = space.cells and space.cells <= MOST_CELLS_REMEMBERED

  local is_near = {}
  for i, secret in ipairs(space.cells and secrets or {}) do
    is_near[i] = areas.rough_test(space, secret.points)
  end

  -- What is near a cell does not depend on walls, so it holds for every lane.
  local function secrets_near(me, sight)
    if not space.cells then return secrets end
    remembered[sight] = remembered[sight] or {}
    local near = remembered[sight][me._cell]
    if near then return near end
    near = {}
    for i, secret in ipairs(secrets) do
      if is_near[i](me, sight) then near[#near + 1] = secret end
    end
    if is_small then remembered[sight][me._cell] = near end
    return near
  end

  local function look_round()
    for _, me in ipairs(population.living(run)) do
      if not space.cells or me._surveyed ~= me._cell then
        local sight = math.max(world.kind_named[me.kind].sight, space.reach)
        for _, secret in ipairs(secrets_near(me, sight)) do
          if not has_learnt(me, secret) and places:is_in_sight(me, secret, sight) then places:learn(me, secret.name) end
        end
        me._surveyed = space.cells and me._cell
      end
    end
  end
  mechanics:on("begun", look_round)
  mechanics:on("after", look_round)
  mechanics:on("rebuilt", function(point)
    -- A line of sight may pass a cell that lies a little beyond its length.
    for _, body in ipairs(space:near(point, run.farthest_sight + 2)) do
      if body._surveyed then body._surveyed = nil end
    end
  end)
end

---@param mechanics Mechanics
return function(mechanics)
  local places = mechanics.places --[[@as Places]]
  local secrets = {}
  for _, landmark in ipairs(places.landmarks.list) do
    landmark.may_be_unknown = may_be_unknown(landmark)
    -- To see a bed is to see the floor of its room, but a door or a shelf in the wall may be seen alone.
    local is_telling = landmark.declared.known == false
      or landmark.may_be_unknown and not areas.covers(mechanics.world.space, landmark.parent.cells, landmark.points)
    if is_telling then secrets[#secrets + 1] = landmark end
  end
  if secrets[1] then add_looking(mechanics, secrets) end

  local function named(method, me, name)
    expect.value(method .. ": the first argument", me, "body")
    return expect.known(method, "place or object", Object.name_of(name), places.landmarks.named)
  end
  mechanics:offer("knows_place", function(_, me, name)
    for _, landmark in ipairs(named("w:knows_place", me, name)) do
      if places:knows(me, landmark) then return true end
    end
    return false
  end)
  mechanics:offer("learn_place", function(_, me, name)
    named("w:learn_place", me, name)
    places:learn(me, Object.name_of(name))
  end)
  mechanics:offer("forget_place", function(_, me, name)
    for _, landmark in ipairs(named("w:forget_place", me, name)) do
      if landmark.declared.known ~= false then
        faults.raise('w:forget_place: "' .. landmark.name .. '" is not learnt. Declare it with known = false')
      end
      if me._learnt then me._learnt[landmark.name] = nil end
    end
    if me._surveyed then me._surveyed = nil end
  end)
  mechanics:offer("known_places", function(_, me)
    expect.value("w:known_places: its argument", me, "body")
    local known = {}
    for _, landmark in ipairs(places.landmarks.list) do
      if landmark.sort == "place" and places:knows(me, landmark) then known[#known + 1] = landmark end
    end
    return copy.names(known)
  end)
end
