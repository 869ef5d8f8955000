-- What a body thinks of those whom it has to do with, renewed after they have talked.
local Body = require("world.values.body")
local activity = require("world.sim.activity")
local judge = require("mind.judge")
local keys = require("keys")
local names = require("names")
local population = require("world.sim.population")
local schema = require("mind.schema")
local strings = require("strings")
local text = require("mind.text")

local MOST_SHOWN, MOST_RENEWED, LONGEST_TIE = 4, 3, 100
local LINES_WITH_EACH = 4

local TEMPLATE = [[
You are {name}. {persona}
{ties}
{memories}
{situation}
What do you, {name}, now think of {people}? One short sentence for each.]]

---@param me Body
---@param reading Reading
---@param asking Asking
---@return integer[] ids of those whom the job concerns; or else whom its question names, and then those in sight
local function people_concerned(me, reading, asking)
  if asking.cause.people then return asking.cause.people end
  local question, ids, is_named = names.folded(asking.cause.question or ""), {}, {}
  for _, id in ipairs(keys.sorted(question ~= "" and me._ties or {})) do
    is_named[id] = strings.contains(question, names.folded(population.label_of(asking.agenda.run, id)))
    ids[#ids + 1] = is_named[id] and id or nil
  end
  for _, other in ipairs(reading.sight) do
    ids[#ids + 1] = not is_named[other.id] and other.id or nil
  end
  return ids
end

---@param me Body
---@param reading Reading
---@param asking Asking
---@return string?
local function opinions(me, _, _, reading, asking)
  local run, lines = asking.agenda.run, {}
  local ties = run.world.mechanics and run.world.mechanics.ties
  if not ties then return nil end
  for _, id in ipairs(people_concerned(me, reading, asking)) do
    local other = run.by_id[id]
    local tie = other and not lines[MOST_SHOWN] and ties.of(me, other.id)
    lines[#lines + 1] = tie and "Your view of " .. Body.label(other) .. ": " .. tie or nil
  end
  return table.concat(lines, "\n")
end

---@type Job
local renew = { ---@diagnostic disable-line: missing-fields
  name = "ties",
  part = "ties",
  prompt = { text = TEMPLATE, slots = { "people" } },
  is_brief = true,
  keeps_place = true,
}

function renew.witnessed(event, agenda)
  local to = event.speech and event.speech.to
  for _, pair in ipairs(to and to ~= event.by and { { event.by, to }, { to, event.by } } or {}) do
    local mind = agenda.minds[pair[1]]
    if mind then
      mind.talked_with = mind.talked_with or {}
      mind.talked_with[pair[2]] = event.tick
    end
  end
end

---Where bodies sleep, the day's talks are gone over together, in one call.
function renew.due(me, w, mind, agenda)
  local talked, people, labels = mind.talked_with, {}, {}
  if not talked or activity.is_talking(agenda.run, me) or not agenda:is_at_rest(me) then return nil end
  local ids = keys.sorted(talked)
  table.sort(ids, function(a, b) return talked[a] > talked[b] or talked[a] == talked[b] and a < b end)
  local is_named = {}
  for _, id in ipairs(ids) do
    local other = agenda.run.by_id[id]
    if other and not (is_named[Body.label(other)] or people[MOST_RENEWED]) then
      people[#people + 1], labels[#labels + 1], is_named[Body.label(other)] = id, Body.label(other), true
    end
  end
  local is_over = agenda.run.world.parts.conversation or w.tick - talked[ids[1]] > agenda.seam.fresh_ticks
  return people[1] and is_over and { people = people, labels = labels, latest = talked[ids[1]] }
end

---@param thought Thought
---@param recalled Recalled[]
---@return table
local function ask(thought, recalled)
  local labels = thought.cause.labels
  local opinion = schema.object({ "name", schema.choice(labels), "opinion", schema.text(LONGEST_TIE) })
  return thought:chat({
    recalled = recalled,
    slots = { people = table.concat(labels, " and ") },
    schema = schema.object({ "opinions", schema.list(opinion, #labels, #labels) }),
  }, function(answer)
    local ties, written = {}, {}
    for _, each in ipairs(type(answer.opinions) == "table" and answer.opinions or {}) do
      if type(each) == "table" and each.name then written[each.name] = written[each.name] or each.opinion end
    end
    for i, name in ipairs(labels) do
      local words = text.tidied(written[name], LONGEST_TIE)
      ties[#ties + 1] = words and { body = thought.cause.people[i], name = name, text = words } or nil
    end
    return ties[1] and { data = { ties = ties } }
  end)
end

function renew.run(thought)
  local others = {}
  for i, id in ipairs(thought.cause.people) do
    others[i] = { id = id }
  end
  return thought:lines_with(others, { latest = LINES_WITH_EACH }, function(lines) return ask(thought, lines) end)
end

function renew.judge(data, me)
  local refusal = judge.shape("the ties", data, { ties = "list" })
  for _, tie in ipairs(not refusal and data.ties or {}) do
    refusal = refusal or judge.shape("a tie", tie, { body = "count", name = "string?", text = "filled" })
    if not refusal and tie.body == me.id then refusal = judge.refusal("grounding", "a body has no tie to itself") end
  end
  return refusal
end

function renew.landed(mind, landing, agenda)
  local later = {}
  for id, tick in next, mind.talked_with or {} do
    later[id] = tick > (landing.cause.latest or tick) and tick or nil
  end
  mind.talked_with = next(later) and later or nil
  for _, tie in ipairs(landing.verdict.ok and landing.result.data.ties or {}) do
    agenda.run.world.mechanics.ties.renew(landing.body, tie.body, tie.text)
  end
end

return { jobs = { renew }, slots = { { name = "ties", part = "ties", text = opinions } } }
