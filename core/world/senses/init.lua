-- What a body senses, as the few numbers that change. src/lua/observing/ makes an observation of them.
--
-- The sites come once in an episode: for each affordance, how many copies it has and where each is. A body's senses
-- are the number of its kind, its position, its mask, and then each of world.senses.parts in turn.
local contract = require("world.senses.contract")
local mask_words = require("world.senses.mask")
local parts = require("world.senses.parts")

local senses = {}

---@param run Run
---@param found Contract
---@param kind_number integer
---@return Writer
local function compile(run, found, kind_number)
  local axes, writers = run.world.space.axes, mask_words(run, run.world.kinds[kind_number])
  for _, part in ipairs(parts) do
    writers[#writers + 1] = part(run, found, kind_number)
  end
  local axis_count, count = #axes, #writers
  return function(me, out, n)
    n = n + 1
    out[n] = kind_number
    for i = 1, axis_count do
      out[n + i] = me[axes[i]]
    end
    n = n + axis_count
    for i = 1, count do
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
  for a = 1, #affordances do
    local sites = run.kept.sites[affordances[a].name] or NOWHERE
    n = n + 1
    out[n] = #sites
    for s = 1, #sites do
      for i = 1, #axes do
        out[n + i] = sites[s][axes[i]]
      end
      n = n + #axes
    end
  end
  return n
end

---@param run Run
---@param me Body
---@return number[] numbers the sites, and then the body's senses
function senses.all(run, me)
  local out = {}
  run.senses = run.senses or senses.writers(run)
  run.senses[me.kind](me, out, senses.sites(run, out, 0))
  return out
end

return senses
