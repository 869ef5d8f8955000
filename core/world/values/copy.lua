-- Copies of world state that can be handed out: later changes to the world do not reach them.
local Body = require("world.values.body")
local Heap = require("world.values.heap")
local Object = require("world.values.object")
local faults = require("sandbox.faults")

local next, type = next, type

local copy = {}

local DEEPEST = 32
local READ_ONLY = "read-only"

---A table that reads as `t` does, and refuses every write.
---@param t table
---@param refuse fun(key: any)
---@return table
function copy.read_only(t, refuse)
  return setmetatable({}, { __metatable = READ_ONLY, __index = t, __newindex = function(_, key) refuse(key) end })
end

---The table to walk in place of `t`, which differs for a read-only one.
---@param t table
---@return table
function copy.contents(t) return getmetatable(t) == READ_ONLY and faults.debug.getmetatable(t).__index or t end

---@param value any
---@param depth integer
---@param stays_inside boolean whether the copy is for the world itself
---@return any
local function deep(value, depth, stays_inside)
  if type(value) == "function" and not stays_inside then
    faults.raise("a function is not data. Keep numbers, text, booleans, tables and bodies")
  end
  if type(value) ~= "table" then return value end
  if Body.is(value) then return stays_inside and value or value.id end
  if Object.is(value) then return stays_inside and value or value.name end
  if depth > DEEPEST then faults.raise("a table holds itself, or is nested over " .. DEEPEST .. " deep") end
  local copied = {}
  for key, item in next, stays_inside and value or copy.contents(value) do
    copied[deep(key, depth + 1, stays_inside)] = deep(item, depth + 1, stays_inside)
  end
  if stays_inside and getmetatable(value) ~= nil then setmetatable(copied, Heap.metatable_of(value)) end
  return copied
end

---A deep copy in which each body is its id, and each object its name.
---@param value any
---@return any
function copy.data(value) return deep(value, 1, false) end

---As `data`, for someone looking on, who should not be stopped by a function or an object that holds itself.
---@param value any
---@return any
function copy.shown(value)
  if not Heap.is_object(value) then return value end
  local ok, data = pcall(copy.data, value)
  return ok and data or "(not data)"
end

---A deep copy that still refers to the same bodies, functions and metatables.
---@param value any
---@return any
function copy.clone(value) return deep(value, 1, true) end

copy.shallow = require("shallow_copy")

---@param list table[]
---@return table<string, any>
function copy.by_name(list)
  local named = {}
  for _, item in ipairs(list) do
    named[item.name] = item
  end
  return named
end

---@param list { name: string }[]
---@return string[]
function copy.names(list)
  local names = {}
  for i, item in ipairs(list) do
    names[i] = item.name
  end
  return names
end

---@param list any[]
---@return table<any, true>
function copy.set(list)
  local set = {}
  for _, item in ipairs(list) do
    set[item] = true
  end
  return set
end

---A body's own fields, without the engine's.
---@param body Body
---@param tick integer
---@return table
function copy.body(body, tick)
  local view =
    { name = Body.name(body), busy = body.alive and (body._next > tick or body._step ~= nil or body._plan ~= nil) }
  for key, value in next, body do
    if type(key) ~= "string" or string.sub(key, 1, 1) ~= "_" then view[copy.shown(key)] = copy.shown(value) end
  end
  view.doing = (body._next > tick or body._step) and body._verb or nil
  return view
end

return copy
