-- Which place each place, object and door is in.
local areas = require("world.space.areas")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")

---@param landmark Landmark
---@return string
local function title(landmark) return landmark.sort .. ' "' .. landmark.own_name .. '"' end

---@param inner? Landmark
---@param outer Landmark
---@return boolean
local function is_within(inner, outer)
  while inner and inner ~= outer do
    inner = inner.parent
  end
  return inner ~= nil
end

---Follows each `inside`. A place grows to take in the places that are said to be in it.
---@param space Space
---@param list Landmark[]
local function nest_as_declared(space, list)
  local places = {}
  for _, landmark in ipairs(list) do
    for name in next, landmark.sort == "place" and copy.set({ landmark.own_name, landmark.class }) or {} do
      places[name] = places[name] or {}
      table.insert(places[name], landmark)
    end
  end
  for i = 1, #list do
    local landmark = list[i]
    local inside, place = landmark.declared.inside, landmark.declared.place
    local outers = inside and expect.known(title(landmark) .. ": inside", "place", inside, places, place) or {}
    if landmark.sort == "object" and outers[1] and not landmark.points[1] then
      landmark.parent, landmark.is_spread = outers[1], true
      for o = 2, #outers do
        local twin = copy.shallow(landmark)
        twin.parent, twin.number, twin.children = outers[o], #list + 1, {}
        list[twin.number] = twin
      end
    elseif inside then
      for _, outer in ipairs(outers) do
        if not outers[2] or areas.covers(space, outer.cells, landmark.points) then landmark.parent = outer end
      end
      if not landmark.parent then
        faults.raise(
          title(landmark) .. ' lies in none of the places called "' .. inside .. '". Move it',
          place,
          "inside"
        )
      end
      if is_within(landmark.parent, landmark) then
        faults.raise(title(landmark) .. " is inside itself, by way of another or directly", place, "inside")
      end
    end
  end
  for _, landmark in ipairs(list) do
    local outer = landmark.sort == "place" and landmark.parent
    while outer do
      for _, point in ipairs(landmark.points) do
        local cell = space:cell_of(point)
        if not outer.cells[cell] then
          outer.cells[cell], outer.points[#outer.points + 1] = true, point
        end
      end
      outer = outer.parent
    end
  end
end

---@param a Landmark
---@param b Landmark
---@return boolean
local function is_smaller(a, b)
  if a.size ~= b.size then return a.size < b.size end
  return a.number > b.number
end

---Whatever has no `inside` is in the smallest place that covers it. A door, or an object in a wall, may
---be of a place beside it.
---@param space Space
---@param list Landmark[]
---@return table<any, Landmark> innermost by cell
local function nest_as_drawn(space, list)
  local places, over = {}, {}
  for _, landmark in ipairs(list) do
    landmark.size = #landmark.points
    if landmark.sort == "place" then places[#places + 1] = landmark end
  end
  table.sort(places, is_smaller)
  for _, place in ipairs(places) do
    for cell in next, place.cells do
      over[cell] = over[cell] or {}
      table.insert(over[cell], place)
    end
  end

  local function consider(landmark, point)
    for _, outer in ipairs(over[space:cell_of(point)] or {}) do
      if not landmark.parent or is_smaller(outer, landmark.parent) then
        local fits = landmark.sort ~= "place"
          or is_smaller(landmark, outer)
            and not is_within(outer, landmark)
            and areas.covers(space, outer.cells, landmark.points)
        if fits then landmark.parent = outer end
      end
    end
  end
  for _, landmark in ipairs(list) do
    local first = not landmark.parent and landmark.points[1]
    if first then consider(landmark, first) end
    local is_in_a_wall = first and (landmark.sort == "door" or landmark.sort == "object" and not space:holds(first))
    for _, side in ipairs(first and is_in_a_wall and areas.sides(space, first) or {}) do
      consider(landmark, side)
    end
  end

  local innermost = {}
  for cell, candidates in next, over do
    for _, place in ipairs(candidates) do
      if not innermost[cell] or is_within(place, innermost[cell]) then innermost[cell] = place end
    end
  end
  return innermost
end

---Gives each landmark its `parent`.
---@param space Space
---@param list Landmark[] gains an object for each further place that one is spread over
---@return table<any, Landmark> innermost places, by cell
return function(space, list)
  nest_as_declared(space, list)
  return nest_as_drawn(space, list)
end
