-- What a body is told at an asking, as words for a model and as columns for the ranker.
local checkpoint = require("agent.checkpoint")
local numbers = require("numbers")

local concat, format = table.concat, string.format

---@alias agent.Value { name: string, value: any, max?: number }

---A mind's request, as the host sends it.
---@class agent.Asking
---@field id integer
---@field name string
---@field tick integer
---@field persona? string
---@field situation? string as the world's prompts word it; absent with no model
---@field state agent.Value[]
---@field here agent.Value[]
---@field memories { text: string }[]
---@field menu MenuVerb[]
---@field text_limits table<string, table<string, number>> the `max` that the world has declared, by verb and argument
---@field heard? { text: string }
---@field question? string
---@field seq integer its number in the run
---@field key string tells it from any other that has had that number
---@field fate? Fate of the body's last step
---@field orphans? Fate[] of steps whose bodies will not be asked again

local situation = {}

local MEMORIES, STEPS = 4, 3
local LOW = 0.5

---@param label string
---@param list table[]
---@param most integer how many to show, from the end
---@param word fun(item: table): string
---@return string?
local function listed(label, list, most, word)
  local words = {}
  for index = math.max(1, #list - most + 1), #list do
    words[#words + 1] = word(list[index])
  end
  return words[1] and label .. ": " .. concat(words, "; ")
end

---@param goal? string
---@return string? name, integer direction
local function aim(goal)
  local lowered = goal and string.match(goal, "^%-(.*)")
  return lowered or goal, lowered and -1 or 1
end

---What changes least comes first, so that a server can keep it from one asking to the next.
---@param settings agent.MindSettings
---@param asked agent.Asking
---@param req agent.Request
---@return string
function situation.text(settings, asked, req)
  local lines, goal, direction = {}, aim(settings.goal)
  local function add(line) lines[#lines + 1] = line end
  add(settings.what)
  add("You are " .. asked.name .. ".")
  add(asked.persona)
  add(goal and format("Your aim is to %s your %s.", direction > 0 and "raise" or "lower", goal))
  add(asked.situation)
  add(listed("You remember", asked.memories, MEMORIES, function(row) return row.text end))
  local function told(step) return step.verb .. " (" .. (step.note or "done") .. ")" end
  add(listed("Your last steps", req.steps, STEPS, told))
  add(req.ranking and checkpoint.card({ text = "", steps = {}, ranking = req.ranking }))
  add(asked.heard and "You have just heard: " .. asked.heard.text)
  add(asked.question)
  return concat(lines, "\n")
end

---@param asked agent.Asking
---@return ports.Question
function situation.question(asked)
  local options = {}
  for _, verb in ipairs(asked.menu) do
    options[verb.name] = verb.what
  end
  return { kind = "choice", text = "What do you do next?", options = options }
end

---@param asked agent.Asking
---@return number? share of its most
---@return agent.Value? meter
function situation.lowest_meter(asked)
  local lowest, which
  for _, item in ipairs(asked.state) do
    local share = item.max and item.max > 0 and item.value / item.max
    if share and share < (lowest or share + 1) then
      lowest, which = share, item
    end
  end
  return lowest, which
end

---A short name for the circumstances, such as `low energy, grass`, by which the ranker tells them apart.
---@param asked agent.Asking
---@return string
function situation.cause(asked)
  local share, meter = situation.lowest_meter(asked)
  local marks = { meter and share < LOW and "low " .. meter.name or nil }
  for _, field in ipairs(asked.here) do
    marks[#marks + 1] = field.value > 0 and field.name or nil
  end
  marks[#marks + 1] = asked.heard and "spoken to"
  return concat(marks, ", ")
end

---@param asked agent.Asking
---@param name string
---@return number
local function value_of(asked, name)
  for _, item in ipairs(asked.state) do
    if item.name == name then return item.value end
  end
  return 0
end

---@param goal? string
---@param asked agent.Asking
---@return number? value to as many digits as a row keeps
function situation.goal_value(goal, asked)
  local name = aim(goal)
  return name and tonumber(numbers.text(value_of(asked, name), 15))
end

---How a step that was carried out went.
---@param goal? string
---@param from? number the goal's value before it
---@param after? agent.Asking
---@return string outcome, string? note
function situation.outcome(goal, from, after)
  local name, direction = aim(goal)
  if not (name and from and after) then return "complete" end
  local to = situation.goal_value(goal, after) or from
  local note = format("%s went from %s to %s", name, numbers.text(from, 4), numbers.text(to, 4))
  return (to - from) * direction > 0 and "complete" or "no_effect", note
end

return situation
