-- What a world lets a policy perceive. It depends on the declarations alone, and the host lays observations out by it.
local actions = require("world.views.actions")
local verbs = require("world.sim.verbs")

local ITEMS_IN_SIGHT = 4
local NOTHING = {}

---@class Sensed A meter or a variable.
---@field name string
---@field width integer how many numbers its value becomes
---@field declared any
---@field bounds? number[] those of a meter that is sent as it is, for the host to scale

---@class Contract
---@field meters Sensed[] those that some kind carries and does not hide
---@field kinds { name: string, meters: integer[] }[] each with the places in `meters` of those that it shows
---@field affordances Declaration[]
---@field bodies integer
---@field slots integer
---@field items_in_sight integer
---@field items Declaration[]
---@field item_variables Sensed[]
---@field effects Declaration[]
---@field variables Sensed[]
---@field has_clock boolean
---@field has_long_actions boolean whether a body can still be busy when it is next asked

local contract = {}

---@param row number[]
---@param declared Declaration a meter or an exposed variable
---@param value any
---@param peers? number[]
function contract.encode(row, declared, value, peers)
  if declared.type ~= "vector" or type(value) ~= "table" then return declared.encode(row, value, peers) end
  for _, each in ipairs(value) do
    contract.encode(row, declared, each)
  end
end

---@param declared Declaration
---@return Sensed
local function sensed(declared)
  local row = {}
  contract.encode(row, declared, declared.initial)
  return { name = declared.name, width = #row, declared = declared }
end

---@param world Compiled
---@param found Contract
local function add_meters(world, found)
  for k, kind in ipairs(world.kinds) do
    found.kinds[k] = { name = kind.name, meters = {} }
  end
  for _, meter in ipairs(world.meters) do
    local place = #found.meters + 1
    for k, kind in ipairs(world.kinds) do
      if kind.meter_named[meter.name] and not kind.hidden[meter.name] then
        found.meters[place] = meter.normalize and sensed(meter)
          or { name = meter.name, width = 1, declared = meter, bounds = { meter.min, meter.max } }
        table.insert(found.kinds[k].meters, place)
      end
    end
  end
end

---@param world Compiled
---@return Contract
function contract.of(world)
  local mechanics, vision = world.mechanics, world.design.world.vision or NOTHING
  local design = mechanics and mechanics.design or NOTHING
  local items = design.items and design.items[1] and mechanics and mechanics.items
  ---@type Contract
  local found = {
    meters = {},
    kinds = {},
    affordances = design.affordances or {},
    bodies = vision.bodies or 0,
    slots = items and items.slots or 0,
    items_in_sight = items and (vision.items or ITEMS_IN_SIGHT) or 0,
    items = design.items or {},
    item_variables = {},
    effects = {},
    variables = {},
    has_clock = world.design.has_clock,
    has_long_actions = false,
  }
  add_meters(world, found)
  for _, variable in ipairs(design.variables or NOTHING) do
    local list = variable.scope == "item" and found.item_variables or found.variables
    if variable.encode then list[#list + 1] = sensed(variable) end
  end
  for _, effect in ipairs(design.effects or NOTHING) do
    if effect.observable and (effect.scope == "body" or effect.scope == "world") then
      found.effects[#found.effects + 1] = effect
    end
  end
  for _, action in ipairs(actions.list(world)) do
    found.has_long_actions = found.has_long_actions or verbs.span(world.verb_named[action.step.verb], action.step) > 1
  end
  return found
end

---Whether each body is sent the affordances that it sees. In the open, the host is sent them all once, and picks.
---@param space Space
---@return boolean
function contract.has_sites_in_sight(space) return space.is_linked == true or space.opaque == true end

---@param list table[]
---@return { name: string, width?: integer, bounds?: number[] }[]
local function outlines(list)
  local outlined = {}
  for i, each in ipairs(list) do
    outlined[i] = { name = each.name, width = each.width, bounds = each.bounds }
  end
  return outlined
end

---@param world Compiled
---@return table contract as plain data, with the space that its positions lie in
function contract.described(world)
  local described, space = contract.of(world), world.space ---@type table, Space
  for _, key in ipairs({ "meters", "affordances", "items", "item_variables", "effects", "variables" }) do
    described[key] = outlines(described[key])
  end
  described.actions, described.tells_hour = #actions.list(world), world.design.world.clock ~= nil
  described.space, described.has_sites_in_sight = space:senses(), contract.has_sites_in_sight(space)
  return described
end

return contract
