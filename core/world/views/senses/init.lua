-- What a body senses, as the few numbers that change. src/protocol/observations/ makes an observation of them.
--
-- The sites come once in an episode: for each affordance, how many copies it has and where each is. A body's senses
-- are the number of its kind, its position, the meters that the host scales, its mask, and then those of parts.lua.
local actions = require("world.views.actions")
local contract = require("world.views.senses.contract")
local mask_words = require("world.views.senses.mask")
local parts = require("world.views.senses.parts")
local plain = require("world.values.copy")

local senses = {}

---@param run Run
---@param found Contract
---@param kind_number integer
---@return Writer
local function compile(run, found, kind_number)
  local fields, writers = plain.shallow(run.world.space.axes), mask_words(run, run.world.kinds[kind_number])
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
    reward = plain.data(me._reward),
    done = ending ~= nil or run.outcome ~= nil,
    ending = ending,
  }
end

return senses
