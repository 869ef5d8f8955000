-- How a body stands, as its habit and its verbs both ask it.
local rules = require("rules")

local FULL, HABIT = rules.body.full_grams, rules.habit

local needs = {}

---@param me Body
---@return boolean
function needs.is_full(me) return me.store >= FULL * HABIT.full_from end

---@param me Body
---@return boolean
function needs.is_starving(me) return me.store < FULL * HABIT.starving_below end

---A starving body is offered nothing but food, so that thinking cannot starve it.
---@param me Body
---@return boolean
function needs.is_at_leisure(me) return me.store >= FULL * HABIT.starving_below end

---Someone whom you have spoken to stays to answer.
---@param me Body
---@param w World
---@return boolean
function needs.is_listening(me, w)
  local speaker = w:addressed(me)
  return speaker ~= nil and speaker.player == true and needs.is_at_leisure(me)
end

---@param other Body
---@param me Body
---@return boolean
function needs.is_another(other, me) return other ~= me end

return needs
