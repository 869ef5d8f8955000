-- What an onlooker is shown of a character's day, thoughts and ties, and of how news has travelled. It only reads.
local Body = require("world.values.body")
local activity = require("world.sim.activity")
local copy = require("world.values.copy")
local digest = require("world.values.digest")
local keys = require("keys")
local population = require("world.sim.population")
local times = require("world.values.times")

local life = {}

local NONE = {}
-- As in mechanics/schedules.lua.
local MOST_LIVED = 8

---@param run Run
---@return Mechanics|table
local function mechanics_of(run) return run.world.mechanics or NONE end

---@param run Run
---@param me Body
---@return table? day from dawn to dawn, as a schedule runs
local function day_of(run, me)
  local mechanics, tick = mechanics_of(run), run.w.tick
  if not mechanics.schedules then return nil end
  local calendar, ends = mechanics.clock.calendar(), mechanics.schedules:next_dawn(tick)
  local dawn, activities, lived = ends - calendar.day_ticks, {}, me._lived or NONE
  for name, verb in next, activity.verbs(run.world) do
    activities[name] = verb.activity
  end
  return {
    calendar = calendar,
    number = (times.day_and_hour(calendar, dawn)),
    dawn = dawn,
    begins = math.max(dawn, run.kept.began),
    usual = me._usual or NONE,
    today = me._today and tick < me._today.ends and me._today.blocks or NONE,
    lived = lived,
    may_have_lived_more = lived[MOST_LIVED] ~= nil,
    activities = activities,
  }
end

---@param run Run
---@param id integer
---@return table? life nothing for a body that is no longer in the world
function life.life(run, id)
  local me, mechanics = run.by_id[id], mechanics_of(run)
  if not me then return nil end
  local ties, company = {}, {}
  for i, other in ipairs(keys.sorted(mechanics.ties and me._ties or NONE)) do
    ties[i] = { body = other, given = me._ties[other].given, latest = me._ties[other].latest }
  end
  for _, other in ipairs(mechanics.conversations and run.w:talking_with(me) or NONE) do
    company[#company + 1] = Body.name(other)
  end
  local place = mechanics.places and mechanics.places:place_of(me)
  return {
    day = me.alive and day_of(run, me) or nil,
    place = place and place.name,
    activity = activity.words(run, me),
    talking_with = company,
    notes = mechanics.notes and mechanics.notes.shown(me) or NONE,
    ties = ties,
  }
end

---@alias Holding { body: Body, note: Note, nth: integer }

---@param run Run
---@return Holding[] holdings oldest first
local function holdings_of(run)
  local notes, holdings = mechanics_of(run).notes, {}
  if not notes then return holdings end
  for _, body in ipairs(population.living(run)) do
    for _, note in ipairs(notes.of(body)) do
      holdings[#holdings + 1] = { body = body, note = note, nth = #holdings + 1 }
    end
  end
  table.sort(holdings, function(a, b)
    if a.note.since ~= b.note.since then return a.note.since < b.note.since end
    return a.nth < b.nth
  end)
  return holdings
end

---Notes are of one piece of news as mechanics/notes.lua has it: if they say the same or, where one was taken from
---words, if they have the same place and time. A topic does not tell, since a hearer may give it a number.
---@param run Run
---@return Holding[][] pieces each with its oldest note first
local function pieces_of(run)
  local pieces, by_text, by_time = {}, {}, {}
  for _, holding in ipairs(holdings_of(run)) do
    local note = holding.note
    local time = note.place and note.at and note.at .. " " .. note.place
    local text = (note.at or "") .. "\n" .. (note.place or "") .. "\n" .. note.text
    local is_from_words = note.from and not note.origin
    local piece = by_text[text] or is_from_words and by_time[time or false] or nil ---@type Holding[]?
    if not piece and note.topic then
      piece = {}
      pieces[#pieces + 1] = piece
    end
    if piece then
      piece[#piece + 1], by_text[text] = holding, piece
      if time then by_time[time] = by_time[time] or piece end
    end
  end
  return pieces
end

---@param piece Holding[]
---@return string id which stays the same as it spreads
local function id_of(piece)
  local note = piece[1].note
  return digest({ { list = { note.text, note.place or false, note.at or false }, pairs = NONE } })
end

---@param piece Holding[]
---@return table
local function summary_of(piece)
  local note = piece[1].note
  return { id = id_of(piece), topic = note.topic, text = note.text, place = note.place, at = note.at, held_by = #piece }
end

---@param run Run
---@return table[] news oldest first
function life.news(run)
  local news = {}
  for i, piece in ipairs(pieces_of(run)) do
    news[i] = summary_of(piece)
  end
  return news
end

---@param piece Holding[]
---@return table
local function spread_of(piece)
  local spread, has_heard = summary_of(piece), {}
  spread.holders = {}
  for i, holding in ipairs(piece) do
    local note = copy.shallow(holding.note)
    spread.holders[i], note.heard_by = { body = holding.body.id, note = note }, nil
    for hearer in next, holding.note.heard_by do
      has_heard[hearer] = true
    end
  end
  spread.heard_by = keys.sorted(has_heard)
  return spread
end

---@param run Run
---@param id string
---@return table? spread nothing if no one holds that news
function life.spread(run, id)
  for _, piece in ipairs(pieces_of(run)) do
    if id_of(piece) == id then return spread_of(piece) end
  end
end

return life
