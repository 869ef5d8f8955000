-- Gives each place, object and door a full name that no other has: "cafe", "home 3", "bed in home 3".
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")

---@param siblings Landmark[] those in one place, or in none
---@param uses table<string, integer> how many in all the world go by each name
---@param ordered Landmark[] gains them, each followed by what is in it
local function give_names(siblings, uses, ordered)
  local counts, so_far = {}, {}
  for _, landmark in ipairs(siblings) do
    counts[landmark.own_name] = (counts[landmark.own_name] or 0) + 1
  end
  for _, landmark in ipairs(siblings) do
    local name, parent = landmark.own_name, landmark.parent
    local is_elsewhere_too = uses[name] > counts[name]
    so_far[name] = (so_far[name] or 0) + 1
    -- A lone door that is in no place is "door 1", since "door" stands for them all.
    local is_numbered = counts[name] > 1 or is_elsewhere_too and not parent
    landmark.label = is_numbered and string.format("%s %d", name, so_far[name]) or name
    landmark.name = is_elsewhere_too and parent and landmark.label .. " in " .. parent.name or landmark.label
    ordered[#ordered + 1] = landmark
    give_names(landmark.children, uses, ordered)
  end
end

---@param named table<string, Landmark[]>
---@param name string
---@param landmark Landmark
local function add_bearer(named, name, landmark)
  named[name] = named[name] or {}
  local bearers = named[name]
  if bearers[#bearers] ~= landmark then bearers[#bearers + 1] = landmark end
end

---@param landmark Landmark
---@param bearers Landmark[] of its full name
local function check_alone(landmark, bearers)
  if not bearers[2] then return end
  local other = bearers[1] == landmark and bearers[2] or bearers[1]
  local both = expect.title(landmark.sort, landmark.declared) .. " and " .. expect.title(other.sort, other.declared)
  faults.raise(
    '"' .. landmark.name .. '" would be the name of both ' .. both .. ". Rename one",
    landmark.declared.place
  )
end

---@param list Landmark[] with their parents and children
---@return Landmark[] ordered each after the place that it is in
---@return table<string, Landmark[]> named all that each name stands for
return function(list)
  local outermost, ordered, uses, named = {}, {}, {}, {}
  for _, landmark in ipairs(list) do
    if not landmark.parent then outermost[#outermost + 1] = landmark end
    for name in next, copy.set({ landmark.own_name, landmark.class }) do
      uses[name] = (uses[name] or 0) + 1
    end
  end
  give_names(outermost, uses, ordered)

  local is_full = copy.by_name(ordered)
  for _, landmark in ipairs(ordered) do
    for _, name in ipairs({ landmark.name, landmark.own_name, landmark.class }) do
      add_bearer(named, name, landmark)
    end
    -- "bed in home 3" finds it however deep in that home it is.
    local outer = landmark.parent
    while outer do
      local name = landmark.own_name .. " in " .. outer.name
      if not is_full[name] then add_bearer(named, name, landmark) end
      outer = outer.parent
    end
  end
  for _, landmark in ipairs(ordered) do
    check_alone(landmark, named[landmark.name])
  end
  return ordered, named
end
