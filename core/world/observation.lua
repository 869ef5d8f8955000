-- What a policy is given. Each row of numbers starts with 1, or is all 0 while its subject is absent or out of sight.
-- The rows' number and length depend only on the declarations, so they are the same at every tick.
local actions = require("world.actions")
local maths = require("world.maths")
local plain = require("world.plain")
local population = require("world.population")
local using = require("world.mechanics.using")

local ITEMS_IN_SIGHT = 4

---@param row number[]
---@return number[]
local function blank(row)
  for i = 1, #row do
    row[i] = 0
  end
  return row
end

---The start of a row: 1, and the way from a body to a point as a share of the space.
---@param space Space
---@param me Body
---@param point Point
---@return number[]
local function toward(space, me, point)
  local row = { 1 }
  for i, gap in ipairs(space:offset(me, point)) do
    row[i + 1] = gap / space.size[i]
  end
  return row
end

---@param row number[]
---@param variable Variable
---@param value any
---@param peers? number[]
local function encode(row, variable, value, peers)
  if variable.type ~= "vector" or type(value) ~= "table" then return variable.encode(row, value, peers) end
  for _, each in ipairs(value) do
    encode(row, variable, each)
  end
end

---@param run Run
---@param read fun(body: Body): any
---@return number[]
local function peers_by(run, read)
  local values = {}
  for _, other in ipairs(population.living(run)) do
    values[#values + 1] = read(other)
  end
  return values
end

---@param space Space
---@param me Body
---@param list { id: integer }[]
---@return table[] list nearest first
local function by_distance(space, me, list)
  table.sort(list, function(a, b)
    local to_a, to_b = space.distance(me, a), space.distance(me, b)
    return to_a < to_b or to_a == to_b and a.id < b.id
  end)
  return list
end

local ROWS = {}

function ROWS.self(run, me, rows)
  local space = run.world.space
  rows[1] = { 1 }
  for i, axis in ipairs(space.axes) do
    rows[1][i + 1] = me[axis] / (space.cells and math.max(1, space.size[i] - 1) or space.size[i])
  end
end

function ROWS.meter(run, me, rows)
  local kind = run.world.kind_named[me.kind]
  for _, meter in ipairs(kind.meters) do
    local row, value = { 1 }, me[meter.name]
    if meter.normalize then
      meter.encode(row, value, peers_by(run, function(other) return other[meter.name] end))
    else
      row[2] = (value - meter.min) / (meter.max - meter.min)
    end
    rows[#rows + 1] = not kind.hidden[meter.name] and row or nil
  end
end

function ROWS.body(run, me, rows)
  local world, vision = run.world, run.world.design.world.vision
  local wanted, space = vision and vision.bodies or 0, world.space
  local others = wanted > 0 and by_distance(space, me, space:near(me, world.kind_named[me.kind].sight))
  for i = 1, wanted do
    local other = others and others[i]
    rows[i] = toward(space, me, other or me)
    for _, kind in ipairs(world.kinds) do
      table.insert(rows[i], other and other.kind == kind.name and 1 or 0)
    end
    if not other then blank(rows[i]) end
  end
end

function ROWS.affordance(run, me, rows, mechanics)
  local space = run.world.space
  for i, affordance in ipairs(mechanics and mechanics.design.affordances or {}) do
    local site, distance = mechanics.places:nearest(me, affordance.name, me)
    local seat, row = site and using.seat_of(site, me), toward(space, me, site or me)
    table.insert(row, distance <= space.reach and 1 or 0)
    table.insert(row, using.is_open(mechanics, affordance) and 1 or 0)
    table.insert(row, seat and seat.ticks / affordance.ticks or 0)
    rows[i] = site and affordance.enabled and row or blank(row)
  end
end

function ROWS.item(run, me, rows, mechanics)
  local items, space = mechanics and mechanics.items, run.world.space
  if not items or not mechanics.design.items[1] then return end
  local lying = {}
  for _, item in ipairs(items:on_ground()) do
    lying[#lying + 1] = mechanics:sees(me, item) and item or nil
  end
  by_distance(space, me, lying)
  for i = 1, items.slots + ((mechanics.design.world.vision or {}).items or ITEMS_IN_SIGHT) do
    local is_slot = i <= items.slots
    local item = is_slot and items.held(me, i) or not is_slot and lying[i - items.slots]
    local row, life = toward(space, me, not is_slot and item or me), item and items.named[item.item].ticks
    table.insert(row, is_slot and 1 or 0)
    table.insert(row, item and life and item.age / life or 0)
    for _, declared in ipairs(mechanics.design.items) do
      table.insert(row, item and item.item == declared.name and 1 or 0)
    end
    for _, variable in ipairs(mechanics.design.variables) do
      if variable.encode and variable.scope == "item" then
        encode(row, variable, not item and variable.initial or item and variable:get(item))
      end
    end
    rows[i] = item and row or blank(row)
  end
end

function ROWS.effect(run, me, rows, mechanics)
  for _, declared in ipairs(mechanics and mechanics.design.effects or {}) do
    if declared.observable and (declared.scope == "body" or declared.scope == "world") then
      local found, intensity, left = 0, 0, 0
      for _, effect in ipairs(run.w:effects(declared.scope == "body" and me or nil, declared.name)) do
        found, intensity, left = 1, intensity + effect.intensity, math.max(left, effect.ticks)
      end
      rows[#rows + 1] = { found, intensity / (1 + math.abs(intensity)), math.min(1, left / declared.ticks) }
    end
  end
end

function ROWS.variable(run, me, rows, mechanics)
  for _, variable in ipairs(mechanics and mechanics.design.variables or {}) do
    if variable.encode and variable.scope ~= "item" then
      local peers = variable.encoding == "rank_scaled" and peers_by(run, function(other) return variable:get(other) end)
      rows[#rows + 1] = { 1 }
      encode(rows[#rows], variable, variable:get(me), peers or nil)
    end
  end
end

function ROWS.clock(run, _, rows, mechanics)
  local angle = mechanics and mechanics.clock and 2 * math.pi * mechanics.clock.hour() / 24
  rows[1] = angle and { 1, maths.sin(angle), maths.cos(angle) } or run.world.design.has_clock and { 0, 0, 0 } or nil
end

local TYPES = { "self", "meter", "affordance", "body", "item", "effect", "variable", "clock" }

---@param run Run
---@param me Body
---@return table
return function(run, me)
  local tokens, use = {}, me._use
  for _, name in ipairs(TYPES) do
    local rows = {}
    ROWS[name](run, me, rows, run.world.mechanics)
    tokens[#tokens + 1] = rows[1] and { type = name, rows = rows }
  end
  local ending = me._left and "left" or not me.alive and "died" or me._retired and "retired" or nil
  return {
    tokens = tokens,
    contract = require("world.senses.contract").described(run.world),
    senses = require("world.senses").all(run, me),
    mask = actions.mask(run, me),
    position = run.world.space:coordinates(me),
    used = use and use.tick == run.w.tick - 1 and use.name or nil,
    reward = plain.data(me._reward),
    done = ending ~= nil or run.outcome ~= nil,
    ending = ending,
  }
end
