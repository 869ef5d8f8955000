-- What the other mechanics do to a body's meters.
local expect = require("world.values.expect")
local keys = require("keys")
local numbers = require("numbers")

---@alias Amounts { name: string, amount: number }[]

local meters = {}

---@param world Compiled
---@param me Body
---@return Declaration[]
function meters.of(world, me) return world.kind_named[me.kind].meters end

---@param me Body
---@param meter Declaration
---@param value number
function meters.set(me, meter, value)
  me[meter.name] = value < meter.min and meter.min or value > meter.max and meter.max or value
end

---@param world Compiled
---@param me Body
function meters.clamp(world, me)
  local carried = world.kind_named[me.kind].meters
  for i = 1, #carried do
    local meter = carried[i]
    local value = me[meter.name]
    if value < meter.min or value > meter.max then meters.set(me, meter, value) end
  end
end

---@alias Charges { name: string, amount: number, min: number, max: number }[]

---@param kind Kind
---@param key "move"|"interact"
---@return Charges
function meters.charges(kind, key)
  local charges = {}
  for _, meter in ipairs(kind.meters) do
    local charge = { name = meter.name, amount = meter[key], min = meter.min, max = meter.max }
    charges[#charges + 1] = charge.amount ~= 0 and charge or nil
  end
  return charges
end

---@param me Body
---@param charges Charges
function meters.charge(me, charges)
  for i = 1, #charges do
    local charge = charges[i]
    local name = charge.name
    local value = me[name] - charge.amount
    if value < charge.min then
      value = charge.min
    elseif value > charge.max then
      value = charge.max
    end
    me[name] = value
  end
end

---@param kind Kind
---@param name string
---@return boolean
function meters.carried(kind, name)
  for _, meter in ipairs(kind.meters) do
    if meter.name == name then return true end
  end
  return false
end

---Checks a table such as `{ energy = 0.1 }`, and gives it a fixed order.
---@param world Compiled
---@param written? table
---@param what string
---@param place Place
---@return Amounts
function meters.amounts(world, written, what, place)
  local list = {}
  for i, name in ipairs(keys.sorted(written or {})) do
    expect.known(what, "meter", name, world.meter_named, place)
    list[i] = { name = name, amount = written and written[name] }
    expect.value(what .. ": " .. name, list[i].amount, "number", place, name)
  end
  return list
end

---@param amounts Amounts
---@param hidden table<string, true>
---@return string such as "energy 0.1, money 5"
function meters.text(amounts, hidden)
  local words = {}
  for _, each in ipairs(amounts) do
    if each.amount ~= 0 and not hidden[each.name] then
      words[#words + 1] = each.name .. " " .. numbers.text(each.amount, 4)
    end
  end
  return table.concat(words, ", ")
end

return meters
