-- Reads a snapshot back into a world that may have been edited since.
local Body = require("world.values.body")
local Heap = require("world.values.heap")
local args = require("world.sim.args")
local codec = require("codec")
local copy = require("world.values.copy")
local dead = require("world.sim.dead")
local faults = require("sandbox.faults")
local keys = require("keys")
local population = require("world.sim.population")
local snapshot = require("world.save.snapshot")
local state = require("world.sim.state")

local find, next, type = string.find, next, type

---Whether a table has just the keys of a node, with the same numbers, strings and booleans under them.
---@param t table
---@param node SavedNode
---@return boolean
local function is_like(t, node)
  local count = 0
  for _ in next, t do
    count = count + 1
  end
  local function holds(key, saved)
    if type(key) == "table" then return true end
    local value = rawget(t, key)
    return type(saved) == "table" and Heap.is_object(value) or value == saved or value ~= value and saved ~= saved
  end
  local is_alike = count == #node.list + #node.pairs / 2
  for i = 1, is_alike and #node.list or 0 do
    is_alike = is_alike and holds(i, node.list[i])
  end
  for i = 1, is_alike and #node.pairs or 0, 2 do
    is_alike = is_alike and holds(node.pairs[i], node.pairs[i + 1])
  end
  return is_alike
end

---What a saved constant is in this world: the one of its name or, if an edit has moved it, of its contents.
---@param constants Constants
---@param node SavedNode
---@return table|function?
local function constant_for(constants, node)
  local named = constants:named(node.constant)
  if node.opaque then return named end
  if type(named) ~= "table" then named = nil end
  -- A place in a list says little once the list has been edited.
  if named and (node.changed or not find(node.constant, "[", 1, true) or is_like(named, node)) then return named end
  local alike = {}
  for _, object in ipairs((node.list[1] ~= nil or node.pairs[1] ~= nil) and constants.heap.objects or {}) do
    if type(object) == "table" and is_like(object, node) then alike[#alike + 1] = object end
  end
  if not alike[2] and alike[1] and not node.changed then return alike[1] end
  -- Luerl has numbers for locals where the others have names, so a miss between them is no sign of an edit.
  if (find(node.constant, ":#", 1, true) ~= nil) ~= constants.are_nameless and find(node.constant, ":", 1, true) then
    faults.raise("this save refers to a constant that cannot be found on this Lua. Load it on the one that made it")
  end
end

---@param t table
---@param pieces string[]
local function unpack_cells(t, pieces)
  local count = 0
  for _, bytes in ipairs(pieces) do
    local piece = codec.decode(bytes)
    local values, repeats = piece[1], piece[2]
    for i = 1, #values do
      for _ = 0, repeats[i] or 0 do
        count = count + 1
        t[count] = values[i]
      end
    end
  end
end

---@param run Run
---@param nodes SavedNode[]
---@return table root
local function unflatten(run, nodes)
  local objects, queue, queued = {}, {}, 0
  local function object_of(index)
    if objects[index] then return objects[index] end
    local node = nodes[index]
    local constant = node.constant and constant_for(run.constants, node)
    if node.opaque and not constant then
      faults.raise("the save refers to " .. node.constant .. ", which this world lacks. Put it back")
    end
    objects[index] = constant or {}
    if not constant or node.changed then
      queued = queued + 1
      queue[queued] = index
    end
    return objects[index]
  end
  local function whole(value) return type(value) == "table" and object_of(value[1]) or value end

  object_of(1)
  for index, node in ipairs(nodes) do
    if node.changed then object_of(index) end
  end
  for _, index in ipairs(queue) do
    local node, t = nodes[index], objects[index]
    if node.changed then
      faults.debug.setmetatable(t, nil)
      -- A class keeps the methods that an edit has given it.
      for key, value in next, copy.shallow(t) do
        if type(key) ~= "string" or type(value) ~= "function" or node.removed and node.removed[key] then
          t[key] = nil
        end
      end
    end
    -- A list that is filled and then thinned nearly always has the length that it had.
    for i = 1, node.length or 0 do
      t[i] = false
    end
    for i = 1, node.length or 0 do
      t[i] = nil
    end
    if node.packed then unpack_cells(t, node.packed) end
    local list, paired = node.list, node.pairs
    for i = 1, #list do
      t[i] = whole(list[i])
    end
    for i = 1, #paired, 2 do
      t[whole(paired[i])] = whole(paired[i + 1])
    end
    if node.body then Body.mark(t, run.world.kind_named[t.kind]) end
    if node.metatable then setmetatable(t, whole(node.metatable)) end
  end
  return objects[1]
end

---Gives what an edit has declared since. What was declared before, and is absent, was cleared.
---@param saved table
---@param defaults table
---@param new_names any[]
local function add_new(saved, defaults, new_names)
  for _, name in ipairs(new_names) do
    if rawget(saved, name) == nil then saved[name] = copy.clone(defaults[name]) end
  end
end

---@param defaults table
---@param declared_before? any[]
---@return any[]
local function new_names_in(defaults, declared_before)
  local names = copy.shallow(defaults)
  for _, name in ipairs(declared_before or {}) do
    names[name] = nil
  end
  return (keys.split(names))
end

---Whether an edited world still has this step's verb, with arguments that the step can fill.
---@param world Compiled
---@param step Step
---@return boolean
local function still_fits(world, step)
  local verb = world.verb_named[step.verb]
  return verb ~= nil and args.refit(verb.args, step)
end

---Whether it can also go on with the step from where that has come to.
---@param world Compiled
---@param step Step
---@return boolean
local function can_go_on(world, step)
  if not still_fits(world, step) then return false end
  local verb, course = world.verb_named[step.verb], step._course
  if not course then return verb.each ~= nil end
  if course.goal then return verb.walk and true or false end
  if not course.outline then return verb.is_journey == true end
  if course.outline ~= verb.outline or course._verb and not world.verb_named[course._verb] then return false end
  return not course._step or can_go_on(world, course._step)
end

---@param run Run
---@param body Body
---@param new_names table<string, string[]> by kind
local function restore_body(run, body, new_names)
  local world = run.world
  local kind = world.kind_named[body.kind]
  if not kind then
    faults.raise('the save has a body of kind "' .. body.kind .. '", which this world lacks. Declare it')
  end
  add_new(body, kind.state, new_names[kind.name])
  for _, step in ipairs(body._plan or {}) do
    if step.verb and not still_fits(world, step) then body._plan = nil end
  end
  if body._step and not can_go_on(world, body._step) then body._step = nil end
  if body._merged and not (still_fits(world, body._merged) and world.verb_named[body._merged.verb].memory) then
    body._merged = nil
  end
  if not world.verb_named[body._verb or false] then body._verb = nil end
  run.has_planned = run.has_planned or body._plan ~= nil or body._verb ~= nil
  run.has_asked = run.has_asked or body._asked ~= nil
  world.space:enter(body, run.generator.uniform)
  population.enrol(run, body)
  if not body.alive then dead.count(run, body) end
end

---@param saved any
---@param world Compiled
local function check_fit(saved, world)
  if type(saved) ~= "table" or type(saved.version) ~= "number" or saved.version > snapshot.VERSION then
    faults.raise("this snapshot is in no format that this Moonvale knows. If a newer one made it, upgrade to open it")
  end
  if saved.world ~= world.name then
    faults.raise(
      'this is a save of "' .. tostring(saved.world) .. '", and cannot be loaded into "' .. world.name .. '"'
    )
  end
  if saved.space ~= world.space.text then
    faults.raise(
      "the save's space is "
        .. saved.space
        .. ", and the world's is "
        .. world.space.text
        .. ". Make them alike, or start from tick 0"
    )
  end
end

---@param run Run one whose state has been cleared
---@param bytes string
---@param is_unedited? boolean whether the world is known to be as it was, which format 1 cannot tell
return function(run, bytes, is_unedited)
  local saved, world = codec.decode(bytes), run.world
  check_fit(saved, world)
  for _, module in ipairs(saved.modules or {}) do
    -- An edit may have taken it away.
    faults.attempt(function() return run.sources:require(module) end)
  end

  local root = unflatten(run, saved.nodes)
  local declared = saved.declared or is_unedited and snapshot.declared_in(world) or { kinds = {} }
  state.restore(run, "digested", root)
  state.restore(run, "beside", saved)
  add_new(run.w.state, world.state, new_names_in(world.state, declared.state))
  local new_names = {}
  for _, kind in ipairs(world.kinds) do
    new_names[kind.name] = new_names_in(kind.state, declared.kinds[kind.name])
  end
  for _, body in ipairs(root.bodies) do
    restore_body(run, body, new_names)
  end
  for _, field in ipairs(world.fields) do
    field.cells = root.fields[field.name] or {}
    if not root.fields[field.name] then field:fill(run.w) end
  end
  if world.mechanics then world.mechanics:run("prepare") end
  run.generator.restore(root.generator[1], root.generator[2])
end
