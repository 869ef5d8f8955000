-- What a villager does with an empty mailbox: eat when hungry, share when full, and otherwise rest.
local needs = require("needs")
local rules = require("rules")

local FULL, HABIT = rules.body.full_grams, rules.habit

---@param me Body
---@param w World
---@return Body?
local function poorer_neighbour(me, w)
  for _, other in ipairs(w:near(me, rules.body.reach_cells)) do
    if other.store < FULL * HABIT.share_below then return other end
  end
end

---@param me Body
---@param w World
---@return string|Step
return function(me, w)
  if needs.is_listening(me, w) then return "rest" end

  -- A meal that has begun goes on until the store is full.
  local is_full = needs.is_full(me)
  me.hungry = not is_full and (me.hungry or me.store < FULL * HABIT.forage_below)
  if me.hungry then return "forage" end

  -- Only a full store shares, and only a little, so sharing is never the giver's ruin.
  local neighbour = is_full and not me.player and poorer_neighbour(me, w)
  if neighbour then return { verb = "hand", who = neighbour, grams = HABIT.share_grams } end

  me.rests = (me.rests + 1) % HABIT.rests_per_look
  return me.rests == 0 and "turn" or "rest"
end
