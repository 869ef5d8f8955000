-- Objects and doors, and their state. `kept.objects` holds, by full name, the fields that a run has written.
local Body = require("world.values.body")
local Object = require("world.values.object")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")

local STATE = "boolean|number|string"
local NOTHING = {}

---@param landmark Landmark
---@param space Space
---@return table<string, any>
local function first_state(landmark, space)
  local declared, what = landmark.declared, landmark.sort .. ' "' .. landmark.own_name .. '"'
  local state, taken = copy.shallow(declared.state or NOTHING), copy.set(space.axes)
  for _, key in ipairs(keys.sorted(state)) do
    expect.value(what .. ": the name of a state", key, "name", declared.place, "state")
    expect.value(what .. ": " .. key, state[key], STATE, declared.place, key)
    if taken[key] or key == "name" then
      faults.raise(what .. ' has "' .. key .. '" already. Choose another name', declared.place, key)
    end
  end
  for _, key in ipairs(expect.list_of(declared.hidden)) do
    expect.known(what .. ": hidden", "state", key, copy.set(keys.sorted(state)), declared.place)
  end
  for key, usual in next, landmark.sort == "door" and { open = true, locked = false } or NOTHING do
    if state[key] == nil then state[key] = declared[key] end
    expect.value(what .. ": " .. key, state[key], "boolean?", declared.place, key)
    if state[key] == nil then state[key] = usual and not (declared.locked or state.locked) end
  end
  return state
end

---@param mechanics Mechanics
---@param landmark Landmark
---@return Object
local function new_object(mechanics, landmark)
  local run, name, first = mechanics.live, landmark.name, landmark.state --[[@as table]]
  local position = mechanics.world.space:point(landmark.points[1])

  local function read(_, key)
    if key == "name" then return name end
    local value = ((run.kept.objects or NOTHING)[name] or NOTHING)[key]
    if value == nil or first[key] == nil then value = first[key] end
    if value == nil then return position[key] end
    return value
  end
  local function write(_, key, value)
    if first[key] == nil then expect.known('"' .. name .. '"', "state", key, copy.set(keys.sorted(first))) end
    local is_latch = landmark.sort == "door" and (key == "open" or key == "locked")
    expect.value('"' .. name .. '": ' .. key, value, is_latch and "boolean" or STATE)
    local written = run.kept.objects or {}
    written[name] = written[name] or {}
    written[name][key], run.kept.objects = value, written
    if is_latch and key == "open" then mechanics.map.swing(landmark, value) end
  end
  return Object.new(read, write)
end

---@param mechanics Mechanics
---@param places Places
local function add_methods(mechanics, places)
  local function objects_in(landmarks, wanted, list)
    for _, landmark in ipairs(landmarks) do
      if landmark.object and (not wanted or wanted[landmark]) then list[#list + 1] = landmark.object end
      objects_in(landmark.children, wanted, list)
    end
    return list
  end

  mechanics:offer("object", function(_, name, near)
    local bearers = places:landmarks_named("w:object", name, "object")
    expect.value("w:object: the second argument", near, "table?")
    if bearers[2] and not near then
      faults.raise("w:object: " .. places.ambiguity(name, bearers) .. ", or give a point to take the nearest")
    end
    return places:nearest_of(near, bearers).object
  end)
  mechanics:offer("objects", function(_, name, inside)
    local bearers, list = name ~= nil and places:landmarks_named("w:objects", name, "object"), {}
    if inside ~= nil then
      return objects_in(places:landmarks_named("w:objects", inside, "place"), bearers and copy.set(bearers), list)
    end
    for _, landmark in ipairs(bearers or places.landmarks.list) do
      list[#list + 1] = landmark.object
    end
    return list
  end)
end

---@param mechanics Mechanics
---@param doors Landmark[]
local function add_door_verbs(mechanics, doors)
  local space = mechanics.world.space
  local places = mechanics.places --[[@as Places]]
  local function add(name, is_opening, done, check)
    local function is_movable(door) return door.open ~= is_opening end
    mechanics:add_verb({
      name = name,
      what = string.lower(name) .. " a door beside you",
      args = { door = { type = "object", among = copy.names(doors), where = is_movable } },
      check = check,
      run = function(_, _, step) step.door.open = is_opening end,
      -- The door's name would tell of a place that a witness may not know.
      memory = { text = "{me} " .. done .. " a door", weight = 1 },
    })
  end
  add(
    "OPEN",
    true,
    "opened",
    function(_, _, step) return step.door.locked and step.door.name .. " is locked" or nil end
  )
  add("CLOSE", false, "closed", function(_, _, step)
    for _, point in ipairs(places:points(step.door.name)) do
      local body = space:near(point, 0)[1]
      if body then return Body.label(body) .. " is in the way" end
    end
  end)
end

---@param mechanics Mechanics
return function(mechanics)
  local places = mechanics.places --[[@as Places]]
  local all = {}
  local doors = {}
  for _, landmark in ipairs(places.landmarks.list) do
    if landmark.sort ~= "place" then
      local state = mechanics.problems:try(function() return first_state(landmark, mechanics.world.space) end)
      landmark.state = state or {}
      landmark.object, all[#all + 1] = new_object(mechanics, landmark), landmark
      if landmark.sort == "door" then doors[#doors + 1] = landmark end
      -- The levels that are only checked have no run.
      if mechanics.live.opaque then mechanics.live.opaque[landmark.object] = 'the object "' .. landmark.name .. '"' end
    end
  end
  if not all[1] then return end
  add_methods(mechanics, places)
  if doors[1] and mechanics.design.world.moves then add_door_verbs(mechanics, doors) end

  mechanics:on("draw", function(draw)
    for _, landmark in ipairs(all) do
      local latch = landmark.sort == "door" and (landmark.object.open and "/" or "+")
      for _, point in ipairs(landmark.is_spread and NOTHING or landmark.points) do
        draw(point, latch or landmark.declared.glyph or landmark.own_name)
      end
    end
  end)
end
