-- What a body senses, as the few numbers that change. src/protocol/observations/ makes an observation of them.
--
-- The sites come once in an episode: for each affordance, how many copies it has and where each is. A body's senses
-- are the number of its kind, its position, the meters that the host scales, its mask, and then those of parts.lua.
local actions = require("world.views.actions")
local contract = require("world.views.senses.contract")
local copy = require("world.values.copy")
local parts = require("world.views.senses.parts")

local senses = {}

local WORD_BITS, MOST_CELLS_REMEMBERED = 24, 65536

---@class Bit
---@field action Action
---@field value integer
---@field useful? function if that is all there is to ask

---@param run Run
---@param me Body
---@param bits Bit[]
---@return integer
local function sum(run, me, bits)
  local total = 0
  for i = 1, #bits do
    if actions.allows(run, me, bits[i].action) then total = total + bits[i].value end
  end
  return total
end

---A mask is a few whole numbers, with a bit for each action. Answers that cannot change are asked for once.
---@param run Run
---@param kind Kind
---@param first integer the action of its lowest bit
---@return Writer
local function mask_word(run, kind, first)
  local list, cells = actions.list(run.world), run.world.space.cells
  local takes_turns, map = kind.turns, run.world.space.drawn and run.world.space
  local is_small = cells and cells <= MOST_CELLS_REMEMBERED
  local all, settled, changing, by_cell, value = {}, {}, {}, {}, 1
  for i = first, math.min(first + WORD_BITS - 1, #list) do
    local verb, bit = run.world.verb_named[list[i].step.verb], { action = list[i], value = value }
    local is_plain = kind.has_verb[verb.name] and not (verb.when or verb.check or verb.names_things)
    bit.useful = is_plain and verb.useful
    local is_settled = not (verb.when or verb.check or verb.names_things)
      and not (verb.useful and not (verb.useful_by_cell and is_small))
    table.insert(is_settled and settled or changing, bit)
    all[#all + 1], value = bit, value * 2
  end
  return function(me, out, n)
    -- What is remembered by cell holds only for the map as it was drawn.
    if takes_turns or me._asked or map and map.terrain ~= map.drawn then
      out[n + 1] = sum(run, me, all)
      return n + 1
    end
    local cell = is_small and me._cell or 0
    local known = by_cell[cell]
    if not known then
      known = sum(run, me, settled)
      by_cell[cell] = known
    end
    for i = 1, #changing do
      local bit = changing[i]
      local useful = bit.useful
      if useful and useful(me, run.w) or not useful and actions.allows(run, me, bit.action) then
        known = known + bit.value
      end
    end
    out[n + 1] = known
    return n + 1
  end
end

---@param run Run
---@param found Contract
---@param kind_number integer
---@return Writer
local function compile(run, found, kind_number)
  local space, writers = run.world.space, {}
  local measured = space.is_linked and space
  local fields = measured and {} or copy.shallow(space.axes)
  for first = 1, #actions.list(run.world), WORD_BITS do
    writers[#writers + 1] = mask_word(run, run.world.kinds[kind_number], first)
  end
  for _, place in ipairs(found.kinds[kind_number].meters) do
    fields[#fields + 1] = found.meters[place].bounds and found.meters[place].name
  end
  for _, part in ipairs(parts) do
    part(run, found, writers, kind_number)
  end
  return function(me, out, n)
    local names = fields
    n = n + 1
    out[n] = kind_number
    if measured then
      for _, number in ipairs(measured:sense(me)) do
        n = n + 1
        out[n] = number
      end
    end
    for i = 1, #names do
      out[n + i] = me[names[i]]
    end
    n = n + #names
    for i = 1, #writers do
      n = writers[i](me, out, n)
    end
    return n
  end
end

---@param run Run
---@return table<string, Writer> writers by kind
function senses.writers(run)
  local found, writers = contract.of(run.world), {}
  for number, kind in ipairs(run.world.kinds) do
    writers[kind.name] = compile(run, found, number)
  end
  return writers
end

local NOWHERE = {}

---@param run Run
---@param out number[]
---@param n integer
---@return integer
function senses.sites(run, out, n)
  local mechanics, axes = run.world.mechanics, run.world.space.axes
  if contract.has_sites_in_sight(run.world.space) then return n end
  local affordances = mechanics and mechanics.design.affordances or NOWHERE
  local all, axis_count = run.kept.sites, #axes
  for a = 1, #affordances do
    local sites = all[affordances[a].name] or NOWHERE
    n = n + 1
    out[n] = #sites
    for s = 1, #sites do
      local site = sites[s]
      for i = 1, axis_count do
        out[n + i] = site[axes[i]]
      end
      n = n + axis_count
    end
  end
  return n
end

---What a policy is given. The host makes tokens of the senses, by the contract.
---@param run Run
---@param me Body
---@return table
function senses.observation(run, me)
  local numbers = {}
  run.senses = run.senses or senses.writers(run)
  run.senses[me.kind](me, numbers, senses.sites(run, numbers, 0))
  local use = me._use
  local ending = me._left and "left" or not me.alive and "died" or me._retired and "retired" or nil
  return {
    contract = contract.described(run.world),
    senses = numbers,
    mask = actions.mask(run, me),
    position = run.world.space:coordinates(me),
    used = use and use.tick == run.w.tick - 1 and use.name or nil,
    reward = copy.data(me._reward),
    done = ending ~= nil or run.outcome ~= nil,
    ending = ending,
  }
end

return senses
