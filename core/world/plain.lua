-- Copies of world state that can be handed out: later changes to the world do not reach them.
local Body = require("world.body")
local faults = require("sandbox.faults")

local next, type = next, type

local plain = {}

local DEEPEST = 32

---@param value any
---@param depth integer
---@param keep_bodies boolean
---@return any
local function copy(value, depth, keep_bodies)
  if type(value) == "function" then
    faults.raise("a function is not data. Keep numbers, text, booleans, tables and bodies")
  end
  if type(value) ~= "table" then return value end
  if Body.is(value) then return keep_bodies and value or value.id end
  if depth > DEEPEST then faults.raise("a table holds itself, or is nested over " .. DEEPEST .. " deep") end
  local copied = {}
  for key, item in next, value do
    copied[copy(key, depth + 1, keep_bodies)] = copy(item, depth + 1, keep_bodies)
  end
  return copied
end

---A deep copy in which each body is its id.
---@param value any
---@return any
function plain.data(value) return copy(value, 1, false) end

---A deep copy that still refers to the same bodies.
---@param value any
---@return any
function plain.clone(value) return copy(value, 1, true) end

plain.shallow = require("shallow_copy")

---@param list table[]
---@return table<string, any>
function plain.by_name(list)
  local named = {}
  for _, item in ipairs(list) do
    named[item.name] = item
  end
  return named
end

---A body's own fields, without the engine's.
---@param body Body
---@param tick integer
---@return table
function plain.body(body, tick)
  local view =
    { name = Body.name(body), busy = body.alive and (body._next > tick or body._step ~= nil or body._plan ~= nil) }
  for key, value in next, body do
    if type(key) ~= "string" or string.sub(key, 1, 1) ~= "_" then view[key] = plain.data(value) end
  end
  view.doing = (body._next > tick or body._step) and body._verb or nil
  return view
end

return plain
