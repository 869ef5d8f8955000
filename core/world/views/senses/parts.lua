-- The parts of what a body senses. Each adds its writers for one kind, or none if the world has no use for it.
local contract = require("world.views.senses.contract")
local interact = require("world.mechanics.interact")
local population = require("world.sim.population")

---Appends numbers to `out`, which holds `n` already, and says how many it then holds.
---@alias Writer fun(me: Body, out: number[], n: integer): integer

---@alias Part fun(run: Run, found: Contract, writers: Writer[], kind_number: integer)

local MOST_REMEMBERED = 4096

---@param out number[]
---@param n integer
---@param row number[]
---@return integer
local function append(out, n, row)
  for i = 1, #row do
    out[n + i] = row[i]
  end
  return n + #row
end

---@param run Run
---@param sensed Sensed
---@param variable? Variable a meter is a field of its body
---@return Writer
local function encoded(run, sensed, variable)
  local name, width, declared, rows, count = sensed.name, sensed.width, sensed.declared, {}, 0
  local function row_of(value)
    local row, peers = {}, declared.encoding == "rank_scaled" and {} or nil
    for _, other in ipairs(peers and population.living(run) or {}) do
      peers[#peers + 1] = variable and variable:get(other) or other[name]
    end
    contract.encode(row, declared, value, peers)
    if peers or type(value) == "table" then return row end
    -- A logarithm or a sine that is the same on every Lua is slow, and most values come again.
    if count == MOST_REMEMBERED then
      rows, count = {}, 0
    end
    rows[value], count = row, count + 1
    return row
  end
  return function(owner, out, n)
    local value ---@type any
    if variable then
      value = variable:get(owner)
    else
      value = owner[name]
    end
    local row = rows[value] or row_of(value)
    if width > 1 then return append(out, n, row) end
    out[n + 1] = row[1]
    return n + 1
  end
end

---@param list { name: string }[]
---@return table<string, integer>
local function numbered(list)
  local numbers = {}
  for i, each in ipairs(list) do
    numbers[each.name] = i
  end
  return numbers
end

---@type Part
local function busy(run, found, writers)
  if not found.has_long_actions then return end
  writers[#writers + 1] = function(me, out, n)
    out[n + 1] = (me._step or me._next > run.w.tick) and 1 or 0
    return n + 1
  end
end

---@type Part
local function meters(run, found, writers, kind_number)
  for _, place in ipairs(found.kinds[kind_number].meters) do
    writers[#writers + 1] = not found.meters[place].bounds and encoded(run, found.meters[place]) or nil
  end
end

---For each affordance: 0, or 1 and the way to the nearest copy in sight.
---@type Part
local function sites_in_sight(run, found, writers)
  local space, mechanics = run.world.space, run.world.mechanics
  if not (found.affordances[1] and contract.has_sites_in_sight(space)) then return end
  ---@cast mechanics Mechanics
  writers[#writers + 1] = function(me, out, n)
    for _, affordance in ipairs(found.affordances) do
      local site = affordance.enabled and mechanics.places:nearest(me, affordance.name, me)
      out[n + 1] = site and 1 or 0
      n = site and append(out, n + 1, space:sense(me, site)) or n + 1
    end
    return n
  end
end

---For each affordance that is shut or in use by this body: its number, whether it is open, and the progress. Then 0.
---@type Part
local function affordances(run, found, writers)
  local mechanics, all, changing = run.world.mechanics, found.affordances, {} ---@cast mechanics Mechanics
  if not all[1] then return end
  local number_of = numbered(all)
  for _, affordance in ipairs(mechanics.deployed) do
    if affordance.ticks > 1 or affordance.hours and mechanics.clock then changing[#changing + 1] = affordance end
  end
  writers[#writers + 1] = function(me, out, n)
    local list = run.kept.forced and mechanics.deployed or changing
    for i = 1, #list do
      local affordance = list[i]
      local site = affordance.ticks > 1 and mechanics.places:nearest(me, affordance.name)
      local is_open, seat = interact.is_open(mechanics, affordance), site and interact.seat_of(site --[[@as Site]], me)
      if seat or not is_open then
        out[n + 1], out[n + 2] = number_of[affordance.name], is_open and 1 or 0
        out[n + 3] = seat and seat.ticks / affordance.ticks or 0
        n = n + 3
      end
    end
    out[n + 1] = 0
    return n + 1
  end
end

---For each of the nearest bodies in sight: its kind and its position. Then 0.
---@type Part
local function bodies(run, found, writers, kind_number)
  if found.bodies == 0 then return end
  local space, range, number_of = run.world.space, run.world.kinds[kind_number].sight, numbered(found.kinds)
  writers[#writers + 1] = function(me, out, n)
    local others = space:nearest_first(me, space:in_sight(me, range))
    for i = 1, math.min(#others, found.bodies) do
      out[n + 1] = number_of[others[i].kind]
      n = append(out, n + 1, space:sense(me, others[i]))
    end
    out[n + 1] = 0
    return n + 1
  end
end

---For each slot, and each of the nearest items in sight: 0, or its type, position, age and variables.
---@type Part
local function items(run, found, writers)
  if found.slots + found.items_in_sight == 0 then return end
  local mechanics, space, number_of = run.world.mechanics, run.world.space, numbered(found.items)
  ---@cast mechanics Mechanics
  local all, variables = mechanics.items, {} ---@cast all Items
  for i, each in ipairs(found.item_variables) do
    variables[i] = encoded(run, each, each.declared)
  end
  writers[#writers + 1] = function(me, out, n)
    local lying = {}
    for _, item in ipairs(all:on_ground()) do
      lying[#lying + 1] = space:sees(me, item) and item or nil
    end
    space:nearest_first(me, lying)
    for i = 1, found.slots + found.items_in_sight do
      local is_slot = i <= found.slots
      local item = is_slot and all.held(me, i) or not is_slot and lying[i - found.slots]
      n = n + 1
      out[n] = item and number_of[item.item] or 0
      if item then
        local life = all.named[item.item].ticks
        n = append(out, n, space:sense(me, is_slot and me or item)) + 1
        out[n] = life and item.age / life or 0
        for _, write in ipairs(variables) do
          n = write(item, out, n)
        end
      end
    end
    return n
  end
end

---@type Part
local function effects(run, found, writers)
  if not found.effects[1] then return end
  writers[#writers + 1] = function(me, out, n)
    for _, declared in ipairs(found.effects) do
      local is_there, intensity, left = 0, 0, 0
      for _, effect in ipairs(run.world.mechanics.effects_of(declared.scope == "body" and me or nil, declared.name)) do
        is_there, intensity, left = 1, intensity + effect.intensity, math.max(left, effect.ticks)
      end
      n = append(out, n, { is_there, intensity / (1 + math.abs(intensity)), math.min(1, left / declared.ticks) })
    end
    return n
  end
end

---@type Part
local function variables(run, found, writers)
  for _, each in ipairs(found.variables) do
    writers[#writers + 1] = encoded(run, each, each.declared)
  end
end

---@type Part
local function hour(run, _, writers)
  local clock = run.world.mechanics and run.world.mechanics.clock
  if not clock then return end
  writers[#writers + 1] = function(_, out, n)
    out[n + 1] = clock.hour()
    return n + 1
  end
end

return { busy, meters, sites_in_sight, affordances, bodies, items, effects, variables, hour }
