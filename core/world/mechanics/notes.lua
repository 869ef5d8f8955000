-- What a body holds to be so. A line that is `about` a note passes it on as data, since a small model that retells a
-- place and a time loses them. A body keeps its notes in `_notes`, oldest first.
local Body = require("world.values.body")
local activity = require("world.sim.activity")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local names = require("names")
local strings = require("strings")
local times = require("world.values.times")

---@class Note
---@field text string
---@field topic? string what a line calls it. One without is never passed on
---@field place? string
---@field at? integer the tick at which it begins
---@field ticks? integer how long it lasts
---@field activity? string the verb that is done there
---@field going? boolean whether its holder will be there; nil until it has decided
---@field reason? string
---@field is_undecidable? boolean whether its mind was asked if it would go, and gave no usable answer
---@field has_set_out? boolean
---@field since integer when its holder came by it
---@field from? integer who told of it
---@field origin? integer who first did
---@field overheard? boolean whether it was told to someone else
---@field conversation? integer in which it was told
---@field heard_by table<integer, true> those whom its holder knows to have heard it

---@class Notes
---@field private mechanics Mechanics
local Notes = {}
Notes.__index = Notes

local NONE = {}
local MOST_NOTES = 32
local GIVEN = {
  text = "filled",
  topic = "filled?",
  place = "filled?",
  at = "whole?",
  ticks = "count?",
  activity = "name?",
  going = "boolean?",
  reason = "string?",
}
local NOTE_WEIGHT = 7

---@param me Body
---@return Note[]
function Notes.of(me) return me._notes or NONE end

---@param me Body
---@return table[] copies without what is only the engine's
function Notes.shown(me)
  local list = {}
  for i, note in ipairs(Notes.of(me)) do
    list[i] = copy.shallow(note)
    list[i].heard_by, list[i].has_set_out, list[i].is_undecidable = nil, nil, nil
  end
  return list
end

---@param me Body
---@param topic any
---@return Note?
function Notes.about(me, topic)
  for _, note in ipairs(topic ~= nil and Notes.of(me) or NONE) do
    if note.topic == topic then return note end
  end
end

---@param note Note
---@param tick integer
---@return boolean
function Notes.is_past(note, tick) return note.at ~= nil and tick >= note.at + note.ticks end

---@param me Body
---@param note Note
---@return string? words such as "at the hall, tomorrow at 6 pm"
function Notes:details(me, note)
  local mechanics, details = self.mechanics, {}
  local tick = mechanics.live.w.tick
  details[1] = note.place and mechanics.surroundings:at(me, note.place)
  if note.at and mechanics.clock then
    local is_on = note.at <= tick and not Notes.is_past(note, tick)
    table.insert(details, is_on and "going on now" or times.date_words(mechanics.clock.calendar(), tick, note.at))
  end
  return details[1] and table.concat(details, ", ")
end

---@param me Body
---@param note Note
---@return string words its text, with the place and the time as the engine has them
function Notes:in_words(me, note)
  local details = self:details(me, note)
  -- A small model that reads of itself by name passes that on as gossip.
  local text, name = strings.ended(note.text), Body.label(me) .. " "
  if strings.starts(text, name) then text = name .. "(you) " .. string.sub(text, #name + 1) end
  return text .. (details and " It is " .. details .. "." or "")
end

---Hearsay that is over, or that the body will do nothing about, goes before what it means to do.
---@param list Note[]
---@param tick integer
local function forget_one(list, tick)
  for i, note in ipairs(list) do
    if Notes.is_past(note, tick) or note.from and not note.going then return table.remove(list, i) end
  end
  table.remove(list, 1)
end

---Words are never the same twice, so a note taken from them is known by its place and time.
---@param me Body
---@param note Note|table
---@return Note?
function Notes:at_same_time(me, note)
  for _, held in ipairs(note.place and note.at and Notes.of(me) or NONE) do
    if held.place == note.place and held.at == note.at then return held end
  end
end

---@param me Body
---@param note table which becomes the body's own, unless it has one that says the same
---@return Note held
function Notes:add(me, note)
  local run, clock = self.mechanics.live, self.mechanics.clock
  for _, held in ipairs(Notes.of(me)) do
    if held.text == note.text and held.place == note.place and held.at == note.at then return held end
  end
  local topic, number = note.topic, 1
  while Notes.about(me, note.topic) do
    number = number + 1
    note.topic = string.format("%s (%d)", topic, number)
  end
  note.since, note.heard_by = run.w.tick, note.origin and { [note.origin] = true } or {}
  note.ticks = note.at and (note.ticks or clock and math.ceil(clock.calendar().day_ticks / 24) or 1)
  if note.place then self.mechanics.places:learn(me, note.place) end
  me._notes = me._notes or {}
  if me._notes[MOST_NOTES] then forget_one(me._notes, run.w.tick) end
  table.insert(me._notes, note)
  return note
end

---Each hearer holds what the line is about, and knows who else has heard it.
---@param spoken Spoken
---@param is_carried boolean false where each hearer has only the words
function Notes:pass_on(spoken, is_carried)
  local told, hearers = Notes.about(spoken.speaker, spoken.step.about), {}
  if not told then return end
  spoken.data.about = told.topic
  for _, body in ipairs(spoken.audience) do
    hearers[#hearers + 1] = not activity.is_asleep(self.mechanics.live, body) and body or nil
  end
  for _, hearer in ipairs(hearers) do
    local held = hearer == spoken.speaker and told
      or is_carried
        and self:add(hearer, {
          text = told.text,
          topic = told.topic,
          place = told.place,
          at = told.at,
          ticks = told.ticks,
          activity = told.activity,
          from = spoken.speaker.id,
          origin = told.origin or spoken.speaker.id,
          overheard = spoken.listener and hearer ~= spoken.listener or nil,
          conversation = spoken.data.conversation,
        })
    if held then
      for _, other in ipairs(hearers) do
        held.heard_by[other.id] = true
      end
    end
  end
end

---@param me Body
---@param given table
function Notes:give(me, given)
  local mechanics, what = self.mechanics, "w:give_note"
  expect.keys(what, given, GIVEN)
  if given.place then mechanics:place_named(what, given.place) end
  if given.activity then activity.verb_named(mechanics.world, what, given.activity) end
  if given.ticks and not given.at then faults.raise(what .. ": `ticks` needs `at`, the tick at which it begins") end
  if given.going ~= nil or given.activity then
    local key = given.activity and "`activity`" or "`going`"
    if not (given.place and given.at) then faults.raise(what .. ": " .. key .. " needs `place` and `at`") end
    if not mechanics.schedules then faults.raise(what .. ": " .. key .. " needs parts = { schedule = true }") end
  end
  local held = self:add(me, copy.shallow(given))
  if given.going ~= nil then
    held.going, held.reason = given.going, given.reason
  end
  -- As a row too, it can come to mind after it has left the prompts.
  mechanics.live.w:event("note", { text = given.text, by = me, to = me, weight = NOTE_WEIGHT })
end

---@param w World
---@param words string
---@return Body[]
local function who_knows(w, words)
  expect.value("w:who_knows: the words", words, "filled")
  local wanted, knowers = names.folded(words), {}
  for _, me in ipairs(w:bodies()) do
    local knows = false
    for _, note in ipairs(Notes.of(me)) do
      knows = knows or strings.contains(names.folded(note.text .. "\n" .. (note.topic or "")), wanted)
    end
    knowers[#knowers + 1] = knows and me or nil
  end
  return knowers
end

---@param mechanics Mechanics
return function(mechanics)
  local self = setmetatable({ mechanics = mechanics }, Notes)
  mechanics.notes = self
  local is_carried = mechanics.world.parts.notes ~= "words"

  mechanics:on("prepare", function()
    -- A save may come from a world that had other places.
    local named = mechanics.places and mechanics.places.landmarks.named or NONE
    for _, me in next, mechanics.live.by_id do
      for _, note in ipairs(Notes.of(me)) do
        if note.place and not named[note.place] then
          note.place, note.going = nil, nil
        end
      end
    end
  end)
  mechanics:on("spoken", function(spoken) self:pass_on(spoken, is_carried) end)
  mechanics:offer_for_body("give_note", function(me, note) self:give(me, note) end)
  mechanics:offer_for_body("notes", Notes.shown)
  mechanics:offer("who_knows", who_knows)
  mechanics:offer_for_body("drop_note", function(me, topic_or_text)
    expect.value("w:drop_note: the topic or text", topic_or_text, "string")
    local list = Notes.of(me)
    for i = #list, 1, -1 do
      if list[i].topic == topic_or_text or list[i].text == topic_or_text then table.remove(list, i) end
    end
  end)
end
