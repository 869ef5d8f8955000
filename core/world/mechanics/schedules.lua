-- Turns a body's day into steps, with no call on a model. An appointment comes first, then today's schedule, then the
-- usual one, and only then the habit.
--
-- The engine's own fields on a body:
--   _usual  its blocks for any day, in order of hour     _today  those that its mind chose, and the tick that they end
--   _lived  the latest blocks that it began, with their ticks
local activity = require("world.sim.activity")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local settings = require("settings")
local times = require("world.values.times")

---@class Block
---@field hour number from which it holds, until the next
---@field activity? string a verb. An appointment may have none
---@field place string

---@class Schedules
---@field private mechanics Mechanics
---@field private run Run
local Schedules = {}
Schedules.__index = Schedules

local BLOCK = { hour = "size", activity = "name", place = "filled" }
local MOST_BLOCKS, MOST_LIVED = 48, 8
local NONE, ONE_TICK = {}, { ticks = 1 }

---@param a Block
---@param b Block
---@return boolean
local function is_earlier(a, b) return times.since_dawn(a.hour) < times.since_dawn(b.hour) end

---@param tick integer
---@return integer
function Schedules:next_dawn(tick)
  local calendar = self.mechanics.clock.calendar()
  local day, hour = times.day_and_hour(calendar, tick)
  return times.tick_at(calendar, hour < times.DAWN and day or day + 1, times.DAWN)
end

---@param blocks Block[]
---@param hour number
---@return Block?
local function latest_begun(blocks, hour)
  for i = #blocks, 1, -1 do
    if times.since_dawn(blocks[i].hour) <= times.since_dawn(hour) then return blocks[i] end
  end
end

---@param me Body
---@param hour number
---@return Block? block the last goes on until the first
function Schedules.usual_at(me, hour)
  local usual = me._usual or NONE
  return latest_begun(usual, hour) or usual[#usual]
end

---@param me Body
---@param tick integer
---@return Block? block where it would be then, appointments aside
function Schedules:block_at(me, tick)
  local hour = self.mechanics.clock.hour(self.run.w.tick - tick)
  local planned = me._today and tick < me._today.ends and latest_begun(me._today.blocks, hour)
  return planned or Schedules.usual_at(me, hour)
end

---A body sets out as soon as one more step of its block would make it late.
---@param me Body
---@param block? Block
---@return Note? note of overlapping ones, the latest to be agreed
---@private
function Schedules:appointment(me, block)
  local notes, world, tick = self.mechanics.notes, self.run.world, self.run.w.tick
  if not notes then return nil end
  local list = notes.of(me)
  for i = #list, 1, -1 do
    local note = list[i]
    if note.going and not notes.is_past(note, tick) then
      local spare = note.at - tick - (world.verb_named[block and block.activity or false] or ONE_TICK).ticks
      local is_soon = spare < world.seam.horizon_ticks
      if note.has_set_out or is_soon and spare < (self.mechanics.places:way_cost(me, note.place) or 0) then
        note.has_set_out = true
        return note
      end
    end
  end
end

---@param me Body
---@param block Block|Note
---@private
function Schedules:note_lived(me, block)
  me._lived = me._lived or {}
  local last = me._lived[#me._lived] or NONE
  if last.activity == block.activity and last.place == block.place then return end
  if me._lived[MOST_LIVED] then table.remove(me._lived, 1) end
  table.insert(me._lived, { tick = self.run.w.tick, activity = block.activity, place = block.place })
end

---@param me Body
---@return Step|boolean|nil step true to stand still, and nothing to leave it to the habit
function Schedules:step_for(me)
  local w = self.run.w
  local planned = self:block_at(me, w.tick)
  local block = self:appointment(me, planned) or planned
  if not block then return nil end
  if not w:is_at(me, block.place) then return { verb = "GO_TO", place = block.place } end
  if not block.activity or w:may(me, block.activity) then self:note_lived(me, block) end
  return block.activity and { verb = block.activity } or true
end

---@param blocks any[]
---@return string? mistake in their form
function Schedules.mistake_in(blocks)
  if blocks[MOST_BLOCKS + 1] then return string.format("a schedule has at most %d blocks", MOST_BLOCKS) end
  local is_taken = {}
  for i, block in ipairs(blocks) do
    local what = string.format("block %d", i)
    if type(block) ~= "table" then return what .. " must be a table" end
    local mistakes = settings.mistakes(what, block, BLOCK, expect.show)
    if mistakes then return mistakes[1].message end
    if block.hour >= 24 or is_taken[block.hour] then return what .. " needs an hour of its own, below 24" end
    is_taken[block.hour] = true
  end
end

---What a mind has chosen for the rest of the day.
---@param me Body
---@param blocks Block[]
function Schedules:set_today(me, blocks)
  me._today = { blocks = copy.clone(blocks), ends = self:next_dawn(self.run.w.tick) }
  table.sort(me._today.blocks, is_earlier)
end

---@param me Body
---@param blocks any
function Schedules:set_usual(me, blocks)
  expect.value("w:set_schedule: the blocks", blocks, "list")
  local mistake = Schedules.mistake_in(blocks)
  if mistake then faults.raise("w:set_schedule: " .. mistake) end
  for i, block in ipairs(blocks) do
    local what = string.format("w:set_schedule: block %d", i)
    activity.verb_named(self.run.world, what, block.activity)
    self.mechanics:place_named(what, block.place)
    self.mechanics.places:learn(me, block.place)
  end
  me._usual = copy.clone(blocks)
  table.sort(me._usual, is_earlier)
end

---A save may come from a world that had other places and verbs.
function Schedules:drop_what_is_gone()
  local places = self.mechanics.places --[[@as Places]]
  local verbs = activity.verbs(self.run.world)
  local function prune(blocks)
    for i = #(blocks or NONE), 1, -1 do
      local block = blocks[i]
      if not places.landmarks.named[block.place] or block.activity and not verbs[block.activity] then
        table.remove(blocks, i)
      end
    end
  end
  for _, me in next, self.run.by_id do
    prune(me._usual)
    prune(me._lived)
    prune(me._today and me._today.blocks)
    for _, note in ipairs(me._notes or NONE) do
      note.activity = verbs[note.activity or false] and note.activity
    end
  end
end

---@param mechanics Mechanics
local function check_needs(mechanics)
  local world, has_activity = mechanics.design.world, false
  for _, verb in ipairs(mechanics.world.verbs) do
    has_activity = has_activity or verb.activity ~= nil and next(verb.args or NONE) == nil
  end
  local lack = not world.clock and "a `clock`"
    or not (world.moves and mechanics.places and next(mechanics.places.named)) and "places, and moves = true"
    or not has_activity and "a verb with an `activity` and no arguments"
  if lack then faults.raise("parts: a schedule needs " .. lack, world.place, "parts") end
end

---@param mechanics Mechanics
return function(mechanics)
  check_needs(mechanics)
  local self = setmetatable({ mechanics = mechanics, run = mechanics.live }, Schedules)
  mechanics.schedules = self

  mechanics:on("prepare", function() self:drop_what_is_gone() end)
  mechanics:before_habit(function(me) return self:step_for(me) end)
  mechanics:offer_for_body("set_schedule", function(me, blocks) self:set_usual(me, blocks) end)
  mechanics:offer_for_body("schedule", function(me)
    local is_planned = me._today and mechanics.live.w.tick < me._today.ends
    return copy.clone(is_planned and me._today.blocks or me._usual or NONE)
  end)
end
