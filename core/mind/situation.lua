-- How things stand for a body: the time, the place, what it is doing, and who is there.
local activity = require("world.sim.activity")
local prompt = require("mind.prompt")
local text = require("mind.text")
local times = require("world.values.times")

local MOST_RECENT_BLOCKS, MOST_IN_BRIEF = 3, 5

---@param opening string
---@param words? string|false
---@return string? sentence nothing without words
local function sentence(opening, words) return words and words ~= "" and opening .. words .. "." or nil end

---@param each { name: string, value: any, max?: number, unit?: string }
---@return string
local function holding(each)
  local bound = each.max and " of " .. text.exact(each.max) or ""
  local unit = each.unit and each.unit ~= "" and " " .. each.unit or ""
  return each.name .. " " .. text.amount(each.value) .. bound .. unit
end

---@param run Run
---@param reading Reading
---@param most number
---@return string
local function company(run, reading, most)
  local seen = {}
  for i, other in ipairs(reading.sight) do
    local doing = activity.words(run, run.by_id[other.id])
    seen[i] = i <= most and (doing and other.name .. " (" .. doing .. ")" or other.name) or nil
  end
  return seen[1] and table.concat(seen, ", ") .. (reading.sight[most + 1] and ", and others" or "") or "no one"
end

---@param reading Reading
---@return string|false
local function coordinates(reading)
  local names_places = false
  for _, verb in ipairs(reading.menu) do
    for _, arg in ipairs(verb.args) do
      names_places = names_places or (arg.of or arg).from ~= nil
    end
  end
  return names_places and "x " .. text.exact(reading.grounding.x) .. ", y " .. text.exact(reading.grounding.y)
end

---One that has stopped to talk is still at what it was doing there.
---@param run Run
---@param me Body
---@return string? doing
---@return string earlier what else it has done since it woke
local function activities(run, me)
  local lived, doing, earlier = me._lived or {}, activity.words(run, me), {}
  for i = #lived, 1, -1 do
    local block = lived[i]
    local verb = run.world.verb_named[block.activity or false]
    if verb and i == #lived and not activity.is_walking(run, me) and run.w:is_at(me, block.place) then
      doing = doing or not verb.asleep and verb.activity or nil
    elseif verb and verb.asleep then
      break
    elseif verb and verb.activity and not earlier[MOST_RECENT_BLOCKS] then
      table.insert(earlier, 1, verb.activity .. " " .. run.world.mechanics.surroundings:at(me, block.place))
    end
  end
  return doing, table.concat(earlier, ", then ")
end

---@param run Run
---@param me Body
---@return string?
local function whereabouts(run, me)
  local mechanics = run.world.mechanics
  local place = mechanics and mechanics.places and mechanics.places:place_of(me)
  return place and mechanics and mechanics.surroundings:at(me, place.name)
end

---A job that chooses no steps is spared the ways and places, which would be most of its prompt.
---@param me Body
---@param w World
---@param reading Reading
---@param asking Asking
---@return string
local function situation(me, w, _, reading, asking)
  local run, is_brief, sentences = asking.agenda.run, asking.job and asking.job.is_brief, {}
  local function say(words) sentences[#sentences + 1] = words ~= "" and words or nil end
  local doing, earlier = activities(run, me)
  local place = is_brief and whereabouts(run, me)
  say(sentence("It is ", is_brief and reading.calendar and times.now_words(reading.calendar, w.tick)))
  say(sentence("Earlier you were ", earlier))
  say(sentence("You are ", doing and place and doing .. " " .. place or doing or place))
  say(sentence("You have: ", prompt.listed(reading.state, holding)))
  say(sentence("You stand at ", not is_brief and coordinates(reading)))
  say(sentence("Here: ", prompt.listed(reading.here, holding)))
  say(sentence("You see ", company(run, reading, is_brief and MOST_IN_BRIEF or #reading.sight)))
  say(reading[is_brief and "own_view" or "view"])
  return table.concat(sentences, " ")
end

return { slots = { { name = "situation", part = "situation", text = situation } } }
