-- What happens when a body interacts. It keeps a record in `_use`, for rewards and observations.
local charge = require("world.sim.charge")
local hours = require("world.mechanics.hours")
local meters = require("world.sim.meters")

---@class Use
---@field tick integer when the body last interacted
---@field name? string the affordance that it used then, if any
---@field completed? table<string, true> those that it finished with then
---@field streak integer interactions in a row that used that affordance
---@field tried table<string, true> all that it has used in this episode
---@field variety integer how many those are

local interact = {}

---@param mechanics Mechanics
---@param affordance Declaration
---@return boolean
function interact.is_open(mechanics, affordance)
  local forced = mechanics.live.kept.forced
  if forced and forced[affordance.name] ~= nil then return forced[affordance.name] end
  return not (mechanics.clock and affordance.hours) or hours.hold(affordance.hours, mechanics.clock.hour())
end

local NOTHING = {}

---@param mechanics Mechanics
---@param me Body
---@return Declaration[] affordances in declared order
function interact.underfoot(mechanics, me)
  if mechanics.world.space.cells then return mechanics.live.affordances_by_cell[me._cell] or NOTHING end
  local found = {}
  for _, affordance in ipairs(mechanics.deployed) do
    found[#found + 1] = mechanics.places:underfoot(me, affordance.name) and affordance
  end
  return found
end

---@param mechanics Mechanics
---@param affordance Declaration
---@param me Body
---@return boolean
function interact.admits(mechanics, affordance, me)
  return not affordance.barred[me.kind] and interact.is_open(mechanics, affordance)
end

---@param site Site
---@param me Body
---@return table?
function interact.seat_of(site, me)
  local seats = site.users or NOTHING
  for i = 1, #seats do
    if seats[i].body == me then return seats[i] end
  end
end

---@param me Body
---@param costs Amounts
---@param more Amounts
---@return boolean
local function can_pay(me, costs, more)
  for i = 1, #costs do
    if me[costs[i].name] < costs[i].amount then return false end
  end
  for i = 1, #more do
    local name, owed = more[i].name, more[i].amount
    for j = 1, #costs do
      if costs[j].name == name then owed = owed + costs[j].amount end
    end
    if me[name] < owed then return false end
  end
  return true
end

---@param affordance Declaration
---@param me Body
---@return number
local function multiplier(affordance, me)
  local k = 1
  for i = 1, #affordance.modulations do
    local modulation = affordance.modulations[i]
    local level, least = me[modulation.meter], modulation.min_multiplier
    if level and level < modulation.threshold then
      k = k * (least + (1 - least) * math.max(0, level) / modulation.threshold)
    end
  end
  return k
end

---@param me Body
---@param amounts Amounts
---@param k number
local function add(me, amounts, k)
  for i = 1, #amounts do
    local each = amounts[i]
    me[each.name] = me[each.name] + each.amount * k
  end
end

---Runs a hook, and scales by `k` the change that it made to each meter.
---@param world Compiled
---@param hook? Hook
---@param me Body
---@param name string
---@param k number
local function run_scaled(world, hook, me, name, k)
  if not hook then return end
  local list, before = world.kind_named[me.kind].meters, {}
  for i, meter in ipairs(list) do
    before[i] = me[meter.name]
  end
  hook(me, name)
  for i, meter in ipairs(k ~= 1 and list or {}) do
    me[meter.name] = before[i] + (me[meter.name] - before[i]) * k
  end
end

---@param mechanics Mechanics
---@param affordance Declaration
---@param site Site
---@param me Body
---@return boolean used, boolean? completed
local function use(mechanics, affordance, site, me)
  local world, name, is_long, seat = mechanics.world, affordance.name, affordance.ticks > 1, interact.seat_of(site, me)
  local is_first = not seat
  local has_room = seat or not affordance.capacity or #(site.users or NOTHING) < affordance.capacity
  local costs, costs_per_tick =
    is_first and affordance.costs or NOTHING, is_long and affordance.costs_per_tick or NOTHING
  if not (has_room and can_pay(me, costs, costs_per_tick)) then
    if seat then seat.ticks = affordance.ticks end
    run_scaled(world, affordance.on_failure, me, name, 1)
    meters.clamp(world, me)
    return false
  end

  if is_first and (is_long or affordance.capacity) then
    seat, site.users = { body = me, ticks = 0 }, site.users or {}
    table.insert(site.users, seat)
  end
  if seat then
    seat.ticks, seat.last = seat.ticks + 1, mechanics.live.w.tick
  end
  local k, completed = multiplier(affordance, me), not seat or seat.ticks >= affordance.ticks
  add(me, costs, -k)
  add(me, costs_per_tick, -k)
  if is_first then
    add(me, affordance.gains, k)
    run_scaled(world, affordance.on_start, me, name, k)
  end
  if is_long then
    add(me, affordance.gains_per_tick, k)
    run_scaled(world, affordance.on_tick, me, name, k)
    if completed then run_scaled(world, affordance.on_completion, me, name, k) end
  end
  meters.clamp(world, me)
  return true, completed
end

---@param mechanics Mechanics
---@param me Body
---@return string? used the last affordance that served
function interact.run(mechanics, me)
  local record, used, completed = me._use or { streak = 0, tried = {}, variety = 0 }, nil, {}
  charge(me, mechanics.world.kind_named[me.kind].charged.interact)
  local here = interact.underfoot(mechanics, me)
  for i = 1, #here do
    local affordance, served, finished = here[i], false, nil
    local site = me.alive
      and interact.admits(mechanics, affordance, me)
      and mechanics.places:underfoot(me, affordance.name)
    if site then
      served, finished = use(mechanics, affordance, site --[[@as Site]], me)
    end
    if served then
      used, completed[affordance.name] = affordance.name, finished or nil
      record.tried[used], record.variety = true, record.variety + (record.tried[used] and 0 or 1)
    end
  end
  record.streak = not used and 0 or used == record.name and record.streak + 1 or 1
  me._use, record.tick, record.name, record.completed = record, mechanics.live.w.tick, used, completed
  return used
end

---Frees the seats of those who have finished, and of those who did something else this tick.
---@param mechanics Mechanics
---@param seated Declaration[] the affordances that have seats
function interact.release_seats(mechanics, seated)
  local run = mechanics.live
  for _, affordance in ipairs(seated) do
    for _, site in ipairs(run.kept.sites[affordance.name]) do
      local seats, staying = site.users or NOTHING, nil
      for _, seat in ipairs(seats) do
        local is_unfinished = seat.ticks < affordance.ticks and seat.body.alive
        if is_unfinished and seat.last == run.w.tick then
          staying = staying or {}
          staying[#staying + 1] = seat
        elseif is_unfinished then
          run_scaled(mechanics.world, affordance.on_early_exit, seat.body, affordance.name, 1)
        end
      end
      site.users = staying
    end
  end
end

return interact
