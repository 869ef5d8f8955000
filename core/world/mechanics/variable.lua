-- A variable, as `w` holds it. Its values are kept apart from bodies, so that every read and write passes its policy.
local Body = require("world.values.body")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local numbers = require("numbers")
local plain = require("world.values.copy")

---@class Variable: Declaration
---@field scope string
---@field mechanics Mechanics
---@field guard { minding?: string, stale?: table<Variable, function> } what is running now
---@field encode? Encoder if it is exposed
local Variable = {}
Variable.__index = Variable

Variable.TYPES =
  { number = "number", boolean = "boolean", text = "string", vector = "list", list = "list", body = "any" }

---@param value any
---@param shape integer[]
---@param depth integer
---@return boolean
local function has_shape(value, shape, depth)
  if not shape[depth] then return type(value) == "number" end
  if type(value) ~= "table" or #value ~= shape[depth] then return false end
  for _, item in ipairs(value) do
    if not has_shape(item, shape, depth + 1) then return false end
  end
  return true
end

---@param value any
---@param place? Place
function Variable:check(value, place)
  local what = expect.title("variable", self)
  expect.value(
    what,
    value,
    self.type == "body" and value ~= false and "body" or Variable.TYPES[self.type],
    place,
    self.name
  )
  if self.shape and not has_shape(value, self.shape, 1) then
    faults.raise(
      what .. " must be numbers in the shape " .. table.concat(expect.shown(self.shape), " by "),
      place,
      self.name
    )
  end
end

---The line of world code that is running, or else the declaration.
---@return Place
function Variable:blamed()
  local place = faults.here()
  return place.file and place or self.place
end

---@param place? Place
function Variable:check_writable(place)
  local why = self.derive and "is derived" or not self.is_writable and "has no writer"
  if why then faults.raise('"' .. self.name .. '" ' .. why .. ", so it cannot be written", place, self.name) end
end

---A body's key is its place in the episode's order of arrival, which is how a persistent value finds it again.
---@param owner any
---@return string|integer
function Variable:key_of(owner)
  local scope = self.scope
  if scope == "world" then return 1 end
  if scope == "body" or scope == "pair" then
    if Body.is(owner) then return owner.id - self.mechanics.live.kept.first_id + 1 end
  elseif scope == "item" then
    if type(owner) == "table" and owner.item then return owner.id end
  elseif scope == "affordance" then
    if self.owners[owner or false] then return owner end
  elseif type(owner) == "number" and owner >= 1 and owner <= self.extent and math.floor(owner) == owner then
    return math.floor(owner)
  end
  local wanted = self.extent and "a " .. scope .. " from 1 to " .. expect.show(self.extent) or "its " .. scope
  local message = '"' .. self.name .. '" is asked for by ' .. wanted .. ", and got " .. expect.show(owner)
  return faults.raise(message, self:blamed()) --[[@as any]]
end

---@return table values by key; what has not been written is absent
function Variable:values()
  local kept = self.mechanics.live.kept
  return (self.lifetime == "persistent" and kept.lasting or kept).variables[self.name]
end

---@param owner? any
---@param other? Body the second of a pair
---@return any
function Variable:get(owner, other)
  local guard = self.guard
  if guard.minding and not self.is_readable then
    faults.raise('"' .. self.name .. '" is hidden from a ' .. guard.minding .. '. Add "agent" to its readable_by')
  end
  if guard.stale and guard.stale[self] then guard.stale[self]() end
  local value = self:values()[self:key_of(owner)]
  if self.scope == "pair" then value = (value or {})[self:key_of(other)] end
  if value == nil then value = self.initial end
  return type(value) == "table" and plain.clone(value) or value
end

---Writes with no regard to policy.
---@param owner any
---@param other any
---@param value any
function Variable:write(owner, other, value)
  if
    not (self.type == "number" and numbers.is_finite(value) or self.type == "boolean" and type(value) == "boolean")
  then
    self:check(value, self:blamed())
  end
  local values, key = self:values(), self:key_of(owner)
  if self.scope == "pair" then
    local second = self:key_of(other)
    values[key] = values[key] or {}
    values, key = values[key], second
  end
  values[key] = plain.clone(value)
end

---@return any owner, any other, any value
function Variable:arguments(...)
  local first, second, third = ...
  self:check_writable()
  if self.guard.minding then
    faults.raise("a " .. self.guard.minding .. ' may not write "' .. self.name .. '". Use a verb')
  end
  if self.scope == "world" then return nil, nil, first end
  if self.scope == "pair" then return first, second, third end
  return first, nil, second
end

---@param ... any its owner or owners, if it has any, and then the value
function Variable:set(...) self:write(self:arguments(...)) end

---@param ... any as for `set`
function Variable:add(...)
  local owner, other, amount = self:arguments(...)
  expect.value('what is added to "' .. self.name .. '"', amount, "number")
  self:write(owner, other, self:get(owner, other) + amount)
end

return Variable
