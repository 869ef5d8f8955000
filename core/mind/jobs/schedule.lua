-- The day's blocks, asked for at dawn and again after an event of weight. The hours are given, since a small model
-- that chooses them too runs out of blocks before it gets to bed.
local activity = require("world.sim.activity")
local judge = require("mind.judge")
local keys = require("keys")
local plain = require("world.values.copy")
local prompt = require("mind.prompt")
local schema = require("mind.schema")
local seam = require("world.sim.seam")
local times = require("world.values.times")

local USUAL_HOURS = { 7, 9, 12, 14, 18, 22 }
local TOKENS_PER_BLOCK = 24

local TEMPLATE = {
  slots = { "places", "activities", "blocks" },
  text = [[
Places: {places}.
Activities: {activities}.
You are {name}. {persona}
{memories}
{situation}
Your day:
{blocks}
{notes}
Plan it as {name} would really spend it, with time for anything that you must do.
Say what you do in each block, and where.]],
}

---@param me Body
---@param agenda Agenda
---@return number[] hours from that of the block under way
local function hours_left(me, agenda)
  local hours, since_dawn = plain.shallow(agenda.settings.schedule_hours), times.since_dawn
  for i, block in ipairs(not hours[1] and me._usual or {}) do
    hours[i] = block.hour
  end
  hours = hours[1] and hours or plain.shallow(USUAL_HOURS)
  table.sort(hours, function(a, b) return since_dawn(a) < since_dawn(b) end)
  while hours[2] and since_dawn(hours[2]) <= since_dawn(agenda.run.world.mechanics.clock.hour()) do
    table.remove(hours, 1)
  end
  return hours
end

---@param each { name: string, what?: string }
---@return string
local function described(each) return each.what and each.name .. " (" .. each.what .. ")" or each.name end

---@param hour number
---@return string
local function on_the_clock(hour)
  local minutes = math.floor(hour * 60 + 0.5)
  return string.format("%02d:%02d", math.floor(minutes / 60), minutes % 60)
end

---@param me Body
---@param hour? number
---@param world Compiled
---@return Verb|table verb, string? at
local function usual_at(me, hour, world)
  local usual = hour and world.mechanics.schedules.usual_at(me, hour)
  if not usual then return {} end
  return world.verb_named[usual.activity] or {}, world.mechanics.surroundings:at(me, usual.place)
end

---A small model cannot tell which blocks its working hours cover, so each says what is expected of the body then.
---@param me Body
---@param agenda Agenda
---@return { key: string, hour: number, words: string }[]
local function blocks_left(me, agenda)
  local world, hours, blocks = agenda.run.world, hours_left(me, agenda), {}
  for i, hour in ipairs(hours) do
    local verb, at = usual_at(me, hour, world)
    local expected = "free"
    if usual_at(me, hours[i - 1], world).duty then
      expected = usual_at(me, hours[i + 1], world).duty and "a break" or "that is over, and you are free"
    end
    if verb.duty or verb.asleep then
      expected = (verb.duty and "you must " or "you usually ") .. verb.name .. " " .. at
    elseif verb.name then
      expected = expected .. "; you often " .. verb.name
    end
    local from, ends = on_the_clock(hour), hours[i + 1] and on_the_clock(hours[i + 1]) or "morning"
    -- The key is the last thing that a model reads before it chooses. Strict servers allow no colon in one.
    local key = string.gsub(from, ":", "") .. "_" .. ((verb.duty or verb.asleep) and verb.name or "free")
    blocks[i] = { key = key, hour = hour, words = from .. " to " .. ends .. ": " .. expected }
  end
  return blocks
end

---@type Job
---@diagnostic disable-next-line: missing-fields
local schedule = { name = "schedule", part = "schedule", prompt = TEMPLATE, is_brief = true }

function schedule.witnessed(event, agenda)
  if event.speech then return end
  agenda:each_witness(event, function(mind, weight)
    if weight >= agenda.settings.revise_weight then mind.scheduled_until = nil end
  end)
end

function schedule.due(me, w, mind, agenda)
  if w.tick < (mind.scheduled_until or 0) then return nil end
  local run, activities = agenda.run, {}
  local verbs = activity.verbs(run.world)
  for _, name in ipairs(keys.sorted(verbs)) do
    local is_offered = verbs[name].menu ~= false and run.world.kind_named[me.kind].has_verb[name]
    activities[#activities + 1] = is_offered and { name = name, what = verbs[name].what } or nil
  end
  local places = run.world.mechanics.surroundings:haunts(me)
  local can_go = seam.verb_of(run, me, "GO_TO")
  return can_go
    and activities[1]
    and places[1]
    and { blocks = blocks_left(me, agenda), activities = activities, places = places }
end

function schedule.run(thought)
  local cause, properties = thought.cause, {}
  local activities, places = plain.names(cause.activities), plain.names(cause.places)
  local block =
    schema.titled("BLOCK", schema.object({ "do", schema.choice(activities), "place", schema.choice(places) }))
  for _, each in ipairs(cause.blocks) do
    table.insert(properties, each.key)
    table.insert(properties, block)
  end
  return thought:recall("What does " .. thought.reading.name .. " mean to do today?", function(recalled)
    return thought:chat({
      recalled = recalled,
      slots = {
        blocks = prompt.listed(cause.blocks, function(each) return each.words end, "\n"),
        places = prompt.listed(cause.places, described),
        activities = prompt.listed(cause.activities, described),
      },
      schema = schema.object(properties),
      text_tokens = TOKENS_PER_BLOCK * #cause.blocks,
    }, function(answer)
      local blocks, named = {}, plain.by_name(cause.places)
      for _, each in ipairs(cause.blocks) do
        local chosen = answer[each.key]
        if type(chosen) ~= "table" or type(chosen["do"]) ~= "string" or type(chosen.place) ~= "string" then
          return nil
        end
        table.insert(
          blocks,
          { hour = each.hour, activity = chosen["do"], place = (named[chosen.place] or chosen).place }
        )
      end
      return { data = { blocks = blocks } }
    end)
  end)
end

function schedule.judge(data, me, run)
  local refusal = judge.shape("a schedule", data, { blocks = "list" })
  if refusal then return refusal end
  local mistake = run.world.mechanics.schedules.mistake_in(data.blocks)
  if mistake then return judge.refusal("shape", mistake) end
  for _, block in ipairs(data.blocks) do
    if not (activity.verbs(run.world)[block.activity] and run.world.kind_named[me.kind].has_verb[block.activity]) then
      return judge.refusal("vocabulary", 'there is no activity "' .. block.activity .. '"')
    end
    refusal = refusal or judge.place(run, me, block.place)
  end
  return refusal
end

---After a refusal the usual day stands, since the same prompt would get the same answer.
function schedule.landed(mind, landing, agenda)
  local schedules = agenda.run.world.mechanics.schedules --[[@as Schedules]]
  mind.scheduled_until = schedules:next_dawn(landing.tick)
  if landing.verdict.ok then schedules:set_today(landing.body, landing.result.data.blocks) end
end

return { jobs = { schedule } }
