-- The verbs of getting about and finding food.
local needs = require("needs")
local rules = require("rules")

local BODY, HABIT = rules.body, rules.habit
local HEADINGS = { { x = 0, y = -1 }, { x = 1, y = 0 }, { x = 0, y = 1 }, { x = -1, y = 0 } }
local TURN_CHANCE = 0.2
local LONGEST_WALK = 40

local ATE = {
  text = "{me} ate {mouthfuls} mouthfuls",
  weight = 1,
  to = "me",
  merge = true,
  when = function(_, _, step) return step.mouthfuls > 0 end,
}

local function never() return false end

---@param me Body
---@param w World
---@param target Point
local function pace(me, w, target)
  w:approach(me, target)
  me.store = me.store - BODY.pace_grams
end

---@param me Body
local function turn(me)
  me.facing, me.store = (me.facing - 1 + (math.random() < 0.5 and 1 or 3)) % 4 + 1, me.store - BODY.turn_grams
end

---@param me Body
---@param w World
local function look_round(me, w)
  turn(me)
  local others = w:near(me, BODY.sight_cells)
  local other = others[1] and others[math.random(#others)]
  if not other then return end
  local text = tostring(other) .. (other.hungry and " looked hungry" or " looked well fed")
  w:event("glance", { text = text, weight = 1, to = me, by = other, about = other })
end

---@param me Body
---@param w World
local function stroll(me, w)
  local ahead = { x = me.x + HEADINGS[me.facing].x, y = me.y + HEADINGS[me.facing].y }
  if not w:inside(ahead.x, ahead.y) or math.random() < TURN_CHANCE then return turn(me) end
  pace(me, w, ahead)
end

---The least that a plant must hold to be eaten from. Only the starving eat one to the root, which kills it.
---@param me Body
---@return number
local function worth_eating(me) return (needs.is_starving(me) and 0 or HABIT.stubble_grams) + BODY.mouthful_grams end

---@param me Body
---@param w World
---@param step Step
---@return boolean ate
local function bite(me, w, step)
  local x, y, grams = w.plant:peak(me, BODY.reach_cells)
  if grams < worth_eating(me) then return false end
  local left = grams - BODY.mouthful_grams
  w.plant:set(x, y, left < BODY.mouthful_grams and 0 or left)
  me.store, step.mouthfuls = me.store + BODY.mouthful_grams, step.mouthfuls + 1
  return true
end

local function start_meal(_, _, step) step.mouthfuls = 0 end

---@param village table
return function(village)
  village:verb({
    name = "forage",
    what = "find a plant and eat",
    ticks = BODY.errand_ticks,
    every = BODY.mouthful_ticks,
    interruptible = true,
    useful = function(me) return me.store < BODY.full_grams * HABIT.forage_below end,
    run = start_meal,
    each = function(me, w, step)
      if needs.is_full(me) or needs.is_listening(me, w) then return "done" end
      if bite(me, w, step) or w.tick % BODY.pace_ticks >= BODY.mouthful_ticks then return end
      local x, y, grams = w.plant:peak(me, BODY.sight_cells)
      if grams < worth_eating(me) then return stroll(me, w) end
      pace(me, w, { x = x, y = y })
    end,
    memory = ATE,
  })

  village:verb({
    name = "wander",
    what = "stroll about the valley",
    ticks = BODY.errand_ticks,
    every = BODY.pace_ticks,
    interruptible = true,
    useful = needs.is_at_leisure,
    each = function(me, w) return needs.is_listening(me, w) and "done" or stroll(me, w) end,
  })

  village:verb({
    name = "visit",
    what = "go and keep someone company",
    ticks = BODY.errand_ticks,
    every = BODY.pace_ticks,
    interruptible = true,
    args = { who = { type = "body", where = needs.is_another } },
    useful = needs.is_at_leisure,
    each = function(me, w, step)
      if needs.is_listening(me, w) then return "done" end
      if w:distance(me, step.who) > BODY.reach_cells then pace(me, w, step.who) end
    end,
    memory = { text = "{me} visited {who}", weight = 3, to = "named", merge = true },
  })

  village:verb({
    name = "rest",
    what = "rest a moment",
    ticks = HABIT.rest_ticks,
    interruptible = true,
    useful = needs.is_at_leisure,
  })

  -- The rest are too fine-grained to be worth a model's thought.
  village:verb({ name = "turn", what = "look round", useful = never, run = look_round })

  village:verb({
    name = "eat",
    what = "eat from a plant within reach",
    ticks = BODY.errand_ticks,
    every = BODY.mouthful_ticks,
    interruptible = true,
    useful = never,
    check = function(me, w)
      if needs.is_full(me) then return "the store is full" end
      if select(3, w.plant:peak(me, BODY.reach_cells)) < worth_eating(me) then
        return "no plant within reach is big enough"
      end
    end,
    run = start_meal,
    each = function(me, w, step) return (needs.is_full(me) or not bite(me, w, step)) and "done" or nil end,
    memory = ATE,
  })

  village:verb({
    name = "walk",
    what = "walk so many cells east and south",
    ticks = LONGEST_WALK * BODY.pace_ticks,
    every = BODY.pace_ticks,
    interruptible = true,
    args = {
      east = { type = "integer", min = -LONGEST_WALK, max = LONGEST_WALK },
      south = { type = "integer", min = -LONGEST_WALK, max = LONGEST_WALK },
    },
    useful = never,
    check = function(me, w, step)
      if not w:inside(me.x + step.east, me.y + step.south) then return "the valley ends before that" end
    end,
    run = function(me, _, step) step.goal = { x = me.x + step.east, y = me.y + step.south } end,
    each = function(me, w, step)
      if w:distance(me, step.goal) > 0 then pace(me, w, step.goal) end
      if w:distance(me, step.goal) == 0 then return "done" end
    end,
  })
end
