-- Sets the scene of one probe. The host says its lines, waits for its job's answer, and scores that.
local world = require("world")

local HOUR = 60
local TALK = { greet = true, line = true }

---@param params table
---@return table
local function probe_of(params) return world.data(params.set .. ".json")[params.number] end

local scene = world.new({
  name = "probes",
  what = "The place is a small town.",
  params = { set = { default = "tuning", options = { "tuning", "held-out" } }, number = { default = 1, min = 1 } },
  space = {
    type = "grid",
    map = { "HHH.III.MMM.BBB", "...............", "SSS.GGG.AAA.CCC" },
    legend = { H = "home", I = "inn", M = "market", B = "bakery", S = "school", G = "green", A = "hall", C = "clinic" },
  },
  clock = { day_ticks = 24 * HOUR, start_hour = 8 },
  moves = true,
  parts = function(params)
    local job = probe_of(params).job
    return {
      notes = true,
      ties = true,
      conversation = true,
      reflection = false,
      schedule = true,
      plan = job == "plan",
      talk = TALK[job] or false,
    }
  end,
})

for _, name in ipairs({ "home", "inn", "market", "bakery", "school", "green", "hall", "clinic" }) do
  scene:place({ name = name })
end

scene:verb({ name = "work", activity = "working", duty = true })
scene:verb({ name = "eat", activity = "eating" })
scene:verb({ name = "shop", activity = "shopping" })
scene:verb({ name = "relax", activity = "relaxing" })
scene:verb({ name = "sleep", activity = "asleep", asleep = true })

scene:kind({
  name = "person",
  sight = 3,
  verbs = { "GO_TO", "say", "work", "eat", "shop", "relax", "sleep" },
  state = { told = false },
  hidden = "told",
  view = function(me) return me.told or nil end,
})

for _, job in ipairs({ "greet", "line", "decide", "note", "schedule", "ties" }) do
  scene:job({ name = job, due = function(_, w) return w.state.job == job end })
end

---@type fun(w: World, me: Body, notes?: table[])
local function give_notes(w, me, notes)
  for _, note in ipairs(notes or {}) do
    local at = note.day and w:tick_at(note.day, note.hour)
    w:give_note(me, { text = note.text, topic = note.topic, place = note.place, at = at, going = note.going })
  end
end

---@param work? { place: string, from: integer, to: integer }
---@param place string where it is as the probe begins
---@return table[]
local function usual_day(work, place)
  local at = { [8] = { "relax", place }, [12] = { "eat", "inn" }, [14] = { "relax", "green" } }
  at[19], at[22] = { "eat", "home" }, { "sleep", "home" }
  if work then
    for hour = work.from, work.to - 1 do
      at[hour] = hour == work.from and { "work", work.place } or nil
    end
    at[work.to] = at[work.to] or { work.to > 21 and "sleep" or "relax", "home" }
  end
  local blocks = {}
  for hour = 0, 23 do
    blocks[#blocks + 1] = at[hour] and { hour = hour, activity = at[hour][1], place = at[hour][2] }
  end
  return blocks
end

scene:setup(function(w)
  local probe = probe_of(w.params)
  w.state.job = probe.job
  local place = probe.work and probe.work.from <= 8 and probe.work.place or probe.place or "market"
  local me = w:spawn(
    "person",
    { name = probe.who, persona = probe.persona, told = probe.view },
    w:nearest({ x = 0, y = 0 }, place)
  )
  if probe.job ~= "plan" then w:set_schedule(me, usual_day(probe.work, place)) end
  give_notes(w, me, probe.notes)
  for _, text in ipairs(probe.memories or {}) do
    w:event("memory", { text = text, to = me, weight = 6 })
  end
end)

scene:player(function(w)
  local probe = probe_of(w.params)
  local other = w:spawn("person", { name = probe.other or "Sam" }, w:body(probe.who))
  if probe.tie then w:set_tie(w:body(probe.who), other, probe.tie) end
  give_notes(w, other, { probe.news })
  return other
end)

return scene
