-- Copies of the tables and locals that a world's code can reach, for finding out what has changed, or undoing it.
local Body = require("world.values.body")
local faults = require("sandbox.faults")
local shallow_copy = require("shallow_copy")

local debug, math_type = faults.debug, math.type or type
local getmetatable, next, rawequal, rawget, type = getmetatable, next, rawequal, rawget, type

---@class Heap
---@field sources Sources
---@field opaque table<any, string> what is never looked into
---@field objects (table|function)[] in the order found
---@field copies table<table|function, table> a table's contents, or a function's locals by their number
---@field metatables table<table, table>
local Heap = {}
Heap.__index = Heap

local NOTHING = {}
local MOST_LOCALS = 1000

---@param value any
---@return boolean
function Heap.is_object(value)
  local kind = type(value)
  return kind == "table" or kind == "function"
end

---Sees past `__metatable`. A body's is the engine's own, and counts as none.
---@param t table
---@return table?
function Heap.metatable_of(t)
  if getmetatable(t) == nil or Body.is(t) then return nil end
  return debug.getmetatable(t)
end

---The locals from outside a function that it uses. Luerl as it comes shows none.
---@param fn function
---@return any[] values which may have gaps
---@return string[] names
function Heap.locals_of(fn)
  local values, names = {}, {}
  for i = 1, debug.getupvalue and MOST_LOCALS or 0 do
    local name, value = debug.getupvalue(fn, i)
    if not name then break end
    values[i], names[i] = value, name
  end
  return values, names
end

---@param run Run
---@return Heap
function Heap.new(run)
  return setmetatable({ sources = run.sources, opaque = run.opaque, objects = {}, copies = {}, metatables = {} }, Heap)
end

---@param object table|function
---@return table
function Heap:contents_of(object)
  if type(object) == "table" then return shallow_copy(object) end
  return faults.definition(object, self.sources) and Heap.locals_of(object) or NOTHING
end

---Copies `root`, even if it is opaque, and all that it leads to and that has not been copied before.
---@param root any
function Heap:add(root)
  local objects, copies, opaque = self.objects, self.copies, self.opaque
  if not Heap.is_object(root) or copies[root] then return end
  local done = #objects
  local found = done + 1
  objects[found], copies[root] = root, self:contents_of(root)
  local function reach(value)
    if copies[value] or opaque[value] then return end
    found = found + 1
    objects[found], copies[value] = value, self:contents_of(value)
  end
  while done < found do
    done = done + 1
    local object = objects[done]
    for key, value in next, copies[object] do
      local key_type, value_type = type(key), type(value)
      if key_type == "table" or key_type == "function" then reach(key) end
      if value_type == "table" or value_type == "function" then reach(value) end
    end
    local metatable = type(object) == "table" and Heap.metatable_of(object)
    if metatable then
      self.metatables[object] = metatable
      reach(metatable)
    end
  end
end

---@param a any
---@param b any
---@return boolean
local function is_same(a, b)
  if type(a) ~= "number" or type(b) ~= "number" then return rawequal(a, b) end
  return a == b and math_type(a) == math_type(b) or a ~= a and b ~= b
end

---The keys of a table, or the numbers of a function's locals, that no longer hold what they did.
---@param object table|function
---@return any[]
function Heap:changes(object)
  local before, changed = self.copies[object], {}
  local now = type(object) == "table" and object or self:contents_of(object)
  for key, value in next, now do
    if not is_same(value, before[key]) then changed[#changed + 1] = key end
  end
  for key in next, before do
    if rawget(now, key) == nil then changed[#changed + 1] = key end
  end
  return changed
end

---@param object table|function
---@return boolean
function Heap:has_changed(object)
  if type(object) == "table" and not rawequal(Heap.metatable_of(object), self.metatables[object]) then return true end
  return self:changes(object)[1] ~= nil
end

---Puts back all that has changed.
function Heap:revert()
  for _, object in ipairs(self.objects) do
    local before = self.copies[object]
    for _, key in ipairs(self:changes(object)) do
      if type(object) == "function" then
        debug.setupvalue(object, key, before[key])
      elseif getmetatable(object) == nil or rawget(object, key) ~= nil then
        object[key] = before[key]
      else
        rawset(object, key, before[key])
      end
    end
  end
end

return Heap
