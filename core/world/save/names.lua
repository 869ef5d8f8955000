-- Every place where a run's state holds the name of something declared. Renaming, dropping, and finding the names that
-- a world no longer has all go by this one list.
local Heap = require("world.values.heap")
local copy = require("world.values.copy")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")

local find, gsub, match, next, type = string.find, string.gsub, string.match, next, type

---@alias Renamer fun(name: string, is_trace?: boolean): string A trace is a mention whose loss costs the save nothing.

---@class NameFamily
---@field each fun(loading: Loading, new_name: Renamer)
---@field declared fun(world: Compiled): table<string, any>

local names = {}

---No world can declare this, so each mechanic clears away what bears it.
names.DROPPED = "(dropped)"

local DROPPED, NONE = names.DROPPED, {}
-- Marks the state of a place or an object whose full name has gone to another.
local DISPLACED = "(displaced) "
local OBJECT = '^the object "(.*)"$'

---@param t? table whose keys are names
---@param new_name Renamer
---@param is_trace? boolean
local function rename_keys(t, new_name, is_trace)
  if not t then return end
  local moved = {}
  for name, value in next, t do
    local new = new_name(name, is_trace)
    if new ~= name then moved[#moved + 1] = { name, new, value } end
  end
  for _, move in ipairs(moved) do
    t[move[1]] = nil
  end
  table.sort(moved, function(a, b) return a[1] < b[1] end)
  for _, move in ipairs(moved) do
    if t[move[2]] ~= nil and not is_trace then
      faults.raise('the save has both "' .. move[1] .. '" and "' .. move[2] .. '". Drop or rename the second first')
    end
    if move[2] ~= DROPPED then t[move[2]] = move[3] end
  end
end

---@param records? table
---@param key string under which each holds a name
---@param new_name Renamer
---@param is_trace? boolean
local function rename_in(records, key, new_name, is_trace)
  for _, record in next, records or NONE do
    if type(record) == "table" and type(record[key]) == "string" then record[key] = new_name(record[key], is_trace) end
  end
end

---@param body Body
---@return Step[] steps those that it is in the middle of, or has yet to take
local function steps_of(body)
  local steps, step = { body._merged }, body._step
  steps[#steps + 1] = body._asked and body._asked.default
  for _, planned in ipairs(body._plan or NONE) do
    steps[#steps + 1] = planned
  end
  while step do
    steps[#steps + 1], step = step, step._course and step._course._step
  end
  return steps
end

---@param loading Loading
---@param key "place"|"activity"
---@param new_name Renamer
local function rename_in_days(loading, key, new_name)
  for _, body in ipairs(loading.bodies) do
    rename_in(body._usual, key, new_name, not body.alive)
    rename_in(body._notes, key, new_name, not body.alive)
    rename_in(body._lived, key, new_name, true)
    rename_in(body._today and body._today.blocks, key, new_name, true)
  end
end

---@param key string of a family of declarations
---@return fun(world: Compiled): table<string, any>
local function declared_as(key)
  return function(world) return copy.by_name(world.design[key]) end
end

---@type table<string, NameFamily>
local FAMILIES = {}
names.FAMILIES = FAMILIES

FAMILIES.kind = {
  declared = declared_as("kinds"),
  each = function(loading, new_name) rename_in(loading.bodies, "kind", new_name) end,
}
FAMILIES.field = {
  declared = declared_as("fields"),
  each = function(loading, new_name) rename_keys(loading.fields, new_name) end,
}
FAMILIES.effect = {
  declared = declared_as("effects"),
  each = function(loading, new_name) rename_in(loading.run.kept.effects, "name", new_name) end,
}
FAMILIES.delayed = {
  declared = declared_as("delayed"),
  each = function(loading, new_name) rename_in(loading.run.kept.pending, "name", new_name) end,
}
FAMILIES.query = {
  declared = declared_as("queries"),
  each = function(loading, new_name) rename_in(loading.run.kept.queries, "name", new_name) end,
}
FAMILIES.item = {
  declared = declared_as("items"),
  each = function(loading, new_name)
    local items = loading.run.kept.items or NONE
    rename_in(items.list, "item", new_name)
    rename_keys(items.rests_until, new_name, true)
    rename_keys(loading.old.tags, new_name, true)
    rename_keys(items.spawned, function(rule)
      local item, nth = match(rule, "^(.*)( %d+)$")
      item = new_name(item, true)
      return item == DROPPED and item or item .. nth
    end, true)
  end,
}
FAMILIES.variable = {
  declared = declared_as("variables"),
  each = function(loading, new_name)
    local kept = loading.run.kept
    for _, store in ipairs({ kept, kept.lasting }) do
      local all = store.variables
      rename_keys(all, function(name) return new_name(name, next(all[name]) == nil) end)
    end
    rename_keys(loading.old.variables, new_name, true)
  end,
}
FAMILIES.network = {
  declared = function(world)
    local declared = copy.by_name(world.design.networks)
    declared["(space)"] = true
    return declared
  end,
  each = function(loading, new_name) rename_keys(loading.run.kept.links, new_name) end,
}
FAMILIES.affordance = {
  declared = declared_as("affordances"),
  each = function(loading, new_name)
    local kept = loading.run.kept
    rename_keys(kept.sites, new_name)
    rename_keys(kept.forced, new_name)
    rename_keys(loading.old.sites, new_name, true)
    rename_in(kept.effects, "holder", new_name, true)
    for name, variable in next, loading.old.variables do
      local store = variable.is_persistent and kept.lasting or kept
      if find(variable.form, "^affordance ") then rename_keys(store.variables[name], new_name, true) end
    end
    for _, body in ipairs(loading.bodies) do
      rename_in(steps_of(body), "place", new_name, true)
    end
  end,
}
FAMILIES.ground = {
  declared = function(world)
    return copy.by_name(world.mechanics and world.mechanics.map and world.mechanics.map.grounds or NONE)
  end,
  each = function(loading, new_name)
    local grounds = (loading.run.kept.terrain or NONE).grounds or NONE
    for cell, name in next, grounds do
      local new = name and new_name(name)
      grounds[cell] = new ~= DROPPED and new
    end
  end,
}
FAMILIES.place = {
  declared = function(world)
    return world.mechanics and world.mechanics.places and world.mechanics.places.landmarks.named or NONE
  end,
  each = function(loading, new_name)
    rename_keys(loading.run.kept.objects, new_name)
    rename_keys(loading.old.landmarks, new_name, true)
    rename_in_days(loading, "place", new_name)
    for _, body in ipairs(loading.bodies) do
      rename_keys(body._learnt, new_name, true)
      rename_in(steps_of(body), "place", new_name, true)
    end
    for stand_in, name in next, loading.stand_ins do
      local object = match(name, OBJECT)
      if object then loading.stand_ins[stand_in] = 'the object "' .. new_name(object, true) .. '"' end
    end
  end,
}
FAMILIES.verb = {
  declared = function(world) return world.verb_named end,
  each = function(loading, new_name)
    rename_in_days(loading, "activity", new_name)
    rename_in(loading.bodies, "_verb", new_name, true)
    for _, body in ipairs(loading.bodies) do
      local steps, asked = steps_of(body), body._asked and body._asked.verbs or NONE
      rename_in(steps, "verb", new_name, true)
      for _, step in ipairs(steps) do
        rename_in({ step._course }, "_verb", new_name, true)
      end
      for i, verb in ipairs(asked) do
        asked[i] = new_name(verb, not body.alive)
      end
    end
  end,
}

---@param loading Loading
---@param family string
---@param old string
---@param new string
function names.rename(loading, family, old, new)
  local function whole(name) return name == old and new or name end
  -- A full name such as "bed in home 3" is made of the names that were declared.
  local pattern = " in " .. gsub(old, "%p", "%%%0")
  local function part(name)
    local renamed = " in " .. name .. " in "
    for _, ending in ipairs({ "( %d+ in )", "( in )" }) do
      renamed = gsub(renamed, pattern .. ending, function(rest) return " in " .. new .. rest end)
    end
    return find(renamed, DROPPED, 1, true) and DROPPED or string.sub(renamed, 5, -5)
  end
  FAMILIES[family].each(loading, family == "place" and part or whole)
  if family == "place" then rename_in(loading.old.landmarks, "own_name", whole) end
  if family == "verb" then
    local ticks = loading.run.counts.planned_ticks
    if ticks[old] and new ~= DROPPED then
      ticks[new], ticks[old] = (ticks[new] or 0) + ticks[old], nil
    end
  end
  rename_keys(loading.start and loading.start.totals[family], whole, true)
end

---@param landmarks table<string, { own_name: string }>
---@param is_matched table<string, any>
---@return table<string, string|false> by own name, the full name of the one with no match, or false for several
local function strays(landmarks, is_matched)
  local found = {}
  for name, landmark in next, landmarks do
    if not is_matched[name] then found[landmark.own_name] = found[landmark.own_name] == nil and name end
  end
  return found
end

---Full names are numbered, so a second chest makes "chest" into "chest 1". Each keeps its state, by where it stands.
---@param loading Loading
function names.follow_landmarks(loading)
  local space, old, new, name_at = loading.run.world.space, loading.old.landmarks, loading.new.landmarks, {}
  local function site_of(landmark)
    local site = landmark.own_name
    for _, axis in ipairs(space.axes) do
      local value = landmark.at[axis]
      site = site .. " " .. (type(value) == "number" and numbers.text(value) or tostring(value))
    end
    return site
  end
  for _, name in ipairs(keys.sorted(new)) do
    name_at[site_of(new[name])] = name
  end
  local now_called, is_taken = {}, {}
  for name, landmark in next, old do
    local site = site_of(landmark)
    now_called[name] = new[name] and site_of(new[name]) == site and name or name_at[site]
    is_taken[now_called[name] or false] = true
  end
  -- If all of a name but one have stayed, the one that is left has moved.
  local left, arrived = strays(old, now_called), strays(new, is_taken)
  for own_name, name in next, left do
    if name and arrived[own_name] then
      now_called[name], is_taken[arrived[own_name]] = arrived[own_name], true
    end
  end
  local renamed = {}
  for _, name in ipairs(keys.sorted(old)) do
    if now_called[name] and now_called[name] ~= name then
      table.insert(loading.patch.adjusted, '"' .. name .. '" is now called "' .. now_called[name] .. '"')
      renamed[name] = now_called[name]
    elseif not now_called[name] and is_taken[name] then
      renamed[name] = DISPLACED .. name
    end
  end
  if next(renamed) then FAMILIES.place.each(loading, function(name) return renamed[name] or name end) end
end

---Drops what bears a name that the world no longer has, and reports it. A body is too much to lose without a word.
---@param loading Loading
function names.drop_unknown(loading)
  for _, family in ipairs(keys.sorted(FAMILIES)) do
    local declared, unknown = FAMILIES[family].declared(loading.run.world), {}
    FAMILIES[family].each(loading, function(name, is_trace)
      if declared[name] or is_trace or name == DROPPED then return name end
      unknown[find(name, DISPLACED, 1, true) and string.sub(name, #DISPLACED + 1) or name] = true
      return DROPPED
    end)
    for _, name in ipairs(keys.sorted(unknown)) do
      local given = '("' .. family .. '", "' .. name .. '"'
      local advice = ", which this world lacks. Use save:rename"
        .. given
        .. ", …) or save:drop"
        .. given
        .. ") in a migration"
      if family == "kind" then faults.raise('the save has a body of kind "' .. name .. '"' .. advice) end
      table.insert(loading.patch.lost, "the save has the " .. family .. ' "' .. name .. '"' .. advice)
    end
  end
end

---@param loading Loading
---@return Heap
local function all_state(loading)
  local heap = Heap.new(loading.run)
  heap:add({ loading.run.w.state, loading.run.kept, loading.bodies })
  return heap
end

---Puts each object and renamed function in the place of its stand-in.
---@param loading Loading
function names.replace_stand_ins(loading)
  local real = {}
  for stand_in, name in next, copy.shallow(loading.stand_ins) do
    real[stand_in] = loading.run.constants:named(name)
    if real[stand_in] then loading.stand_ins[stand_in] = nil end
  end
  if not next(real) then return end
  local heap = all_state(loading)
  for _, object in ipairs(heap.objects) do
    for key, value in next, type(object) == "table" and heap.copies[object] or NONE do
      if real[key] then object[key] = nil end
      if real[key] or real[value] then object[real[key] or key] = real[value] or value end
    end
  end
end

---Refuses a save that still holds a function or an object that the world lacks.
---@param loading Loading
function names.check_stand_ins(loading)
  for _, object in ipairs(next(loading.stand_ins) and all_state(loading).objects or NONE) do
    local name = loading.stand_ins[object]
    if name then
      local advice = ", which this world lacks. Put it back, or in a migration replace what holds it"
      faults.raise("the save refers to " .. name .. advice)
    end
  end
end

return names
