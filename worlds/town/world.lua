-- A small town whose people sleep, work, talk, and hear of things to come. Nothing here sends anyone to the party.
local map = require("map")
local roster = require("roster")
local world = require("world")

local HOUR, EVENT_HOURS, LAST_DAY = 240, 2, 2

local town = world.new({
  name = "town",
  about = "Two days in Tarnwick, whose people sleep, work and talk. One of them plans a party, and news of it spreads "
    .. "only by word of mouth. Who comes is for each to choose. With no model, all keep to their usual days.",
  what = "The place is Tarnwick, a small town by a lake.",
  params = {
    residents = { default = "residents.csv", what = "the spreadsheet of who lives here" },
    population = { type = "integer", min = 1, what = "how many of its rows to take" },
    event = { default = true, what = "whether its host means to hold the event" },
    news = { default = "notes", options = { "notes", "words" }, what = "what a line carries to its hearers" },
  },
  space = function(params) return map((select(2, roster(params.residents, params.population)))) end,
  clock = { day_ticks = 24 * HOUR, start_hour = 8 },
  moves = true,
  parts = function(params)
    return { schedule = true, conversation = true, ties = true, notes = params.news == "notes" or "words" }
  end,
  seam = { fresh_ticks = 300, horizon_ticks = 300 },
  witness = { sighting_weight = 1, look_ticks = 60, forget_ticks = 72 * HOUR },
  measure_every = HOUR / 2,
})

for _, name in ipairs({ "bakery", "boatyard", "clinic", "hall", "inn", "library", "school" }) do
  town:place({ name = name, fill = true })
end
town:place({ name = "green", colour = "#6a9955" })
town:place({ name = "market", colour = "#c9a66b" })
town:place({ name = "home", fill = true, separate = true })
town:object({ name = "bed" })
town:door({ name = "door" })
town:ground({ name = "shallows", cost = 4, glyph = "~", colour = "#4a90c2" })

---A step to any side that stays in the same place, so that people spread over a room.
---@type fun(me: Body, w: World)
local function potter(me, w)
  local to = { x = me.x + math.random(-1, 1), y = me.y + math.random(-1, 1) }
  if w:inside(to) and w:place_of(to) == w:place_of(me) and not w:is_at(to, "door") then w:place(me, to) end
end

for _, verb in ipairs({
  { name = "work", activity = "working", duty = true, each = potter },
  { name = "eat", activity = "eating", each = potter },
  { name = "shop", activity = "shopping", each = potter },
  { name = "relax", activity = "relaxing", each = potter },
  { name = "sleep", activity = "asleep", asleep = true },
}) do
  verb.ticks, verb.every, verb.interruptible = HOUR / 6, verb.each and 8, true
  town:verb(verb)
end

town:kind({
  name = "resident",
  sight = 5,
  verbs = { "GO_TO", "say", "work", "eat", "shop", "relax", "sleep" },
  state = { job = false, stayed = 0 },
  hidden = { "job", "stayed" },
  view = function(me) return me.job or nil end,
})

---@type fun(row: table, home: string): table[]
local function usual_day(row, home)
  local from, to, blocks = row.from or 0, row.to or 0, {}
  local at = { [7] = { "eat", home }, [9] = { "shop", "market" }, [12] = { "eat", "inn" }, [14] = { "relax", "green" } }
  at[19], at[math.max(22, to)] = { "eat", home }, { "sleep", home }
  for hour = from, to - 1 do
    local is_lunch = hour == 12 and from < 12 and to > 13 and row.work ~= "inn"
    local follows_lunch = hour == 13 and at[12] and at[12][1] == "eat"
    if not is_lunch then at[hour] = (hour == from or follows_lunch) and { "work", row.work } or nil end
  end
  if row.work then at[to] = at[to] or { "relax", "green" } end
  for hour = 0, 23 do
    blocks[#blocks + 1] = at[hour] and { hour = hour, activity = at[hour][1], place = at[hour][2] }
  end
  return blocks
end

---@type fun(w: World, me: Body, row: table)
local function give_news(w, me, row)
  local note = { text = row.news, topic = row.topic }
  if row.place then
    note.place, note.at, note.ticks = row.place, w:tick_at(row.day, row.hour), EVENT_HOURS * HOUR
    note.activity, note.going = "relax", true
    w.state.event = w.state.event or { host = me, place = note.place, at = note.at, ends = note.at + note.ticks }
  end
  if w.params.event or not row.place then w:give_note(me, note) end
end

local function on_the_clock(hour) return ("%d %s"):format((hour + 11) % 12 + 1, hour < 12 and "am" or "pm") end
town:setup(function(w)
  local rows, homes = roster(w.params.residents, w.params.population), w:places_called("home")
  for _, row in ipairs(rows) do
    local hours = row.work and on_the_clock(row.from) .. " to " .. on_the_clock(row.to)
    local job, home = hours and ("Your work is at the %s, from %s."):format(row.work, hours), homes[row.home]
    local me = w:spawn("resident", { name = row.name, persona = row.about, job = job }, w:object("bed in " .. home))
    w:set_schedule(me, usual_day(row, home))
    if row.on_mind then w:give_note(me, { text = row.on_mind }) end
    if row.news then give_news(w, me, row) end
  end
  for _, row in ipairs(rows) do
    for _, other in ipairs(w:bodies()) do
      if row.tie_to[other.name] then w:set_tie(w:body(row.name), other, row.tie_to[other.name]) end
    end
  end
end)

local YOU = { name = "you", called = "the newcomer" }
town:player(function(w) return w:spawn("resident", YOU, w:nearest({ x = 0, y = 0 }, "market")) end)

town:rule({
  name = "attendance",
  run = function(w)
    local event = w.state.event
    for _, me in ipairs(event and w.tick >= event.at and w:bodies() or {}) do
      if w:is_at(me, event.place) then me.stayed = me.stayed + 1 end
    end
    local ends = event and event.ends or w:tick_at(LAST_DAY, 22)
    if w.tick + 1 >= ends then w:finish({ outcome = "the evening is over" }) end
  end,
})

---@type fun(name: string, counts: fun(me: Body, w: World): any)
local function measure(name, counts)
  town:measure(name, function(w)
    local count = 0
    for _, me in ipairs(w:bodies()) do
      count = count + (counts(me, w) and not me.player and 1 or 0)
    end
    return count
  end)
end

---@type fun(me: Body, w: World): Note?
local function invitation(me, w)
  local event = w.state.event
  return event
    and w:least(w:notes(me), function(note) return note.at == event.at and note.place == event.place and 0 end)
end

measure("invited", invitation)
measure("accepted", function(me, w) return (invitation(me, w) or {}).going end)
measure("attended", function(me) return me.stayed >= HOUR / 2 end)
town:labels({
  measures = { invited = { unit = "people" }, accepted = { unit = "people" }, attended = { unit = "people" } },
  state = { job = { values = { [false] = "none" } }, stayed = { label = "time at the event", unit = "ticks" } },
  outcomes = { ["the evening is over"] = "The evening is over." },
})

return town
