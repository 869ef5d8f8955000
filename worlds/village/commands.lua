-- What the village adds to the console.
local rules = require("rules")
local world = require("world")

local COMPASS = { north = { 0, -1 }, south = { 0, 1 }, east = { 1, 0 }, west = { -1, 0 } }
local USAGE = "NAME | X Y | north|south|east|west [CELLS]"

-- The most cells in one plan.
local LEG_CELLS = 20

---@param me Body
---@param x number
---@param y number
---@param most integer
---@return table[] steps
local function leg(me, x, y, most)
  local function limited(cells) return math.max(-most, math.min(most, cells)) end
  return { { verb = "walk", east = limited(x - me.x), south = limited(y - me.y) } }
end

---@param me Body
---@param w World
---@param other Body
---@return table
local function go_to_body(me, w, other)
  local distance = w:distance(me, other)
  if not other.alive then return { text = other.name .. " is gone." } end
  if distance <= rules.body.reach_cells then return { text = "You are beside " .. other.name .. "." } end
  return { steps = leg(me, other.x, other.y, math.max(1, math.min(LEG_CELLS, math.floor(distance / 2)))), again = true }
end

---@param me Body
---@param w World
---@param words string[]
---@return table
local function go(me, w, words)
  local first, second = words[1] or "", tonumber(words[2] or 1)
  local other, heading, x = w:body(first), COMPASS[string.lower(first)], tonumber(first)
  if other and #words == 1 then return go_to_body(me, w, other) end
  if heading and second and #words <= 2 then
    return { steps = { { verb = "walk", east = heading[1] * second, south = heading[2] * second } } }
  end
  if not (x and second and #words == 2) then return { text = "Write it as: go " .. USAGE } end
  if x == me.x and second == me.y then return {} end
  return { steps = leg(me, x, second, LEG_CELLS), again = true }
end

---@param village table
return function(village)
  village:command({ name = "go", usage = USAGE, what = "walk to someone, to a cell, or one way", run = go })
  village:command({
    name = "carry",
    what = "see what you are carrying",
    run = function(me) return "You are carrying " .. world.fixed(me.store, 1) .. " grams." end,
  })
end
