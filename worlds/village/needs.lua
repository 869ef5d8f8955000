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

---Someone whom you have spoken to stays to answer, and then for as long as you might take to type a reply,
---unless you walk off.
---@param me Body
---@param w World
---@return boolean
function needs.is_listening(me, w)
  local speaker = w:addressed(me)
  local owes = speaker ~= nil and speaker.player == true
  if owes then me.stays_until = w.tick + HABIT.linger_ticks end
  local stays = owes or w.tick < me.stays_until and w:distance(me, w:body("you") --[[@as Body]]) <= HABIT.linger_cells
  return stays and needs.is_at_leisure(me)
end

---@param other Body
---@param me Body
---@return boolean
function needs.is_another(other, me) return other ~= me end

return needs
