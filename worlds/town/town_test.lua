local scenario = require("scenario")

local HOUR = 240
local DAY = 24 * HOUR

local function tick_at(day, hour) return (day - 1) * DAY + (hour - 8) * HOUR end

local function replay(s, tape) return s:found("world.lua", { from = "../../exemplars/" .. tape .. ".tape" }) end

local function to_the_end(run)
  run:advance(2 * DAY)
  assert(run:outcome() == "the evening is over")
  return run
end

local function note_on(run, who, topic)
  for _, note in ipairs(run:notes(who)) do
    if note.topic == topic then return note end
  end
end

---The share of residents who are doing a verb at a place, of those whom `place_of` gives one for.
local function share_doing(run, verb, place_of)
  local due, there = 0, 0
  for _, body in ipairs(run:bodies()) do
    local place = place_of(body)
    if place then
      local is_there = string.find(run:reading(body.id).surroundings, "^You are [a-z ]*" .. place)
      due, there = due + 1, there + (is_there and body.doing == verb and 1 or 0)
    end
  end
  return there / due
end

local function keeps_sensible_days(s, run)
  -- Between two steps of an activity a body is doing nothing, so this looks a little past the hour.
  local function at(day, hour) run:advance(tick_at(day, hour) + 7 - run:tick()) end
  local function workplace(body) return string.match(body.job or "", "at the (%a+), from [6-9] am") end
  at(1, 11)
  s:less(0.75, share_doing(run, "work", workplace))
  at(2, 3)
  s:less(0.9, share_doing(run, "sleep", function() return "home" end))
  at(2, 11)
  s:less(0.75, share_doing(run, "work", workplace))
end

scenario("with no model, people sleep at night and go to their work, and only the host is at the party", function(s)
  local run = s:found("world.lua")
  keeps_sensible_days(s, run)
  s:equal(to_the_end(run):measures(), { invited = 1, accepted = 1, attended = 1 })
end)

scenario(
  "recorded: people sleep at night and go to their work",
  function(s) keeps_sensible_days(s, replay(s, "town")) end
)

scenario("recorded: 18 are invited, 10 attend, and someone declines for a reason of their own", function(s)
  local run = to_the_end(replay(s, "town"))
  s:less(17, run:measures().invited)
  s:less(9, run:measures().attended)
  local declined = note_on(run, "Gunnar", "Marit's party")
  assert(declined.going == false and string.find(declined.reason, "noise"), declined.reason)
  s:equal(run:body("Gunnar").stayed, 0)
end)

scenario("recorded: every invitation traces back to the host, through lines that were heard", function(s)
  local run, traced = to_the_end(replay(s, "town")), 0
  local host = run:body("Marit").id
  local function was_heard(who, note)
    for _, row in ipairs(run:memories(who)) do
      local is_the_line = row.kind == "heard" and row.tick == note.since and row.said_by == note.from
      if is_the_line and row.data.about == note.topic and row.data.conversation == note.conversation then
        return true
      end
    end
  end
  for _, body in ipairs(run:bodies()) do
    local who, note = body.id, note_on(run, body.id, "Marit's party")
    traced = traced + (note and 1 or 0)
    while note and who ~= host do
      assert(was_heard(who, note), body.name .. " holds a note that no one told them")
      local earlier = note_on(run, note.from, note.topic)
      s:less(earlier.since, note.since)
      who, note = note.from, earlier
    end
  end
  s:equal(traced, run:measures().invited)
end)

scenario(
  "recorded: any 24 hours take at most 300 calls and 150,000 tokens, and nine lines in ten are distinct",
  function(s)
    local run = to_the_end(replay(s, "town"))
    local ledger = run:ledger()
    s:equal(#ledger, run:summary().minds.calls)
    for _, first in ipairs(ledger) do
      local calls, tokens = 0, 0
      for _, row in ipairs(ledger) do
        if row.asked >= first.asked and row.asked < first.asked + DAY then
          calls, tokens = calls + 1, tokens + row.tokens_in + row.tokens_out
        end
      end
      s:less(calls, 301)
      s:less(tokens, 150001)
    end
    local lines, distinct, is_said = 0, 0, {}
    for _, body in ipairs(run:bodies()) do
      for _, row in ipairs(run:memories(body.id)) do
        local words = row.said_by == body.id and string.lower(string.match(row.text, '"(.*)"'))
        if words then
          lines, distinct, is_said[words] = lines + 1, distinct + (is_said[words] and 0 or 1), true
        end
      end
    end
    s:less(100, lines)
    s:less(0.9, distinct / lines)
  end
)

scenario("recorded: another roster gathers to fill sandbags", function(s)
  local run = to_the_end(replay(s, "town/flood"))
  s:equal(run:measures(), { invited = 5, accepted = 5, attended = 5 })
  s:equal(run:tick(), tick_at(1, 19))
end)

for _, take in ipairs({
  { tape = "seed-1", measures = { invited = 7, accepted = 5, attended = 5 } },
  { tape = "seed-2", measures = { invited = 8, accepted = 6, attended = 6 } },
  { tape = "seed-3", measures = { invited = 8, accepted = 6, attended = 6 } },
  { tape = "no-party", measures = { invited = 0, accepted = 0, attended = 0 } },
  { tape = "no-notes", measures = { invited = 1, accepted = 1, attended = 1 } },
}) do
  scenario(
    "recorded: the town of eight, " .. take.tape,
    function(s) s:equal(to_the_end(replay(s, "town/eight-" .. take.tape)):measures(), take.measures) end
  )
end
