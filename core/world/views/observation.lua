-- What a policy is given. The host makes tokens of the senses, by the contract.
local actions = require("world.views.actions")
local contract = require("world.views.senses.contract")
local plain = require("world.values.copy")
local senses = require("world.views.senses")

---@param run Run
---@param me Body
---@return table
return function(run, me)
  local use = me._use
  local ending = me._left and "left" or not me.alive and "died" or me._retired and "retired" or nil
  return {
    contract = contract.described(run.world),
    senses = senses.all(run, me),
    mask = actions.mask(run, me),
    position = run.world.space:coordinates(me),
    used = use and use.tick == run.w.tick - 1 and use.name or nil,
    reward = plain.data(me._reward),
    done = ending ~= nil or run.outcome ~= nil,
    ending = ending,
  }
end
