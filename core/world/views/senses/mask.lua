-- A mask as a few whole numbers, with a bit for each action. Answers that cannot change are asked for once.
local actions = require("world.views.actions")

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

---@param run Run
---@param kind Kind
---@param first integer the action of its lowest bit
---@return Writer
local function word(run, kind, first)
  local list, cells = actions.list(run.world), run.world.space.cells
  local takes_turns = kind.turns
  local is_small = cells and cells <= MOST_CELLS_REMEMBERED
  local all, settled, changing, by_cell, value = {}, {}, {}, {}, 1
  for i = first, math.min(first + WORD_BITS - 1, #list) do
    local verb, bit = run.world.verb_named[list[i].step.verb], { action = list[i], value = value }
    local is_plain = kind.has_verb[verb.name] and not (verb.when or verb.check)
    bit.useful = is_plain and verb.useful
    local is_settled = not (verb.when or verb.check or verb.useful and not (verb.useful_by_cell and is_small))
    table.insert(is_settled and settled or changing, bit)
    all[#all + 1], value = bit, value * 2
  end
  return function(me, out, n)
    if takes_turns or me._asked then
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
---@param kind Kind
---@return Writer[]
return function(run, kind)
  local words = {}
  for first = 1, #actions.list(run.world), WORD_BITS do
    words[#words + 1] = word(run, kind, first)
  end
  return words
end
