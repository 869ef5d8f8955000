-- Makes a snapshot's nodes into tables again, with the constants that this world has in place of those that it names.
local Body = require("world.values.body")
local Heap = require("world.values.heap")
local codec = require("codec")
local copy = require("world.values.copy")
local faults = require("sandbox.faults")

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
---@return table<table, string> stand_ins for each object, and each function that this world lacks, with its name
return function(run, nodes)
  local objects, stand_ins, queue, queued = {}, {}, {}, 0
  local function object_of(index)
    if objects[index] then return objects[index] end
    local node = nodes[index]
    -- A patch may have given an object's name to another, so it is looked for once the names are settled.
    local constant = node.constant and not find(node.constant, '^the object "') and constant_for(run.constants, node)
    objects[index] = constant or {}
    if node.opaque and not constant then
      stand_ins[objects[index]] = node.constant
    elseif not constant or node.changed then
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
      -- It keeps the keys that an edit has given it.
      for key in next, copy.shallow(t) do
        if type(key) ~= "string" or node.removed and node.removed[key] then t[key] = nil end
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
    if node.body then Body.mark(t) end
    if node.metatable then setmetatable(t, whole(node.metatable)) end
  end
  return objects[1], stand_ins
end
