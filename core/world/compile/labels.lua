-- Checks `world:labels`: the words that people are shown for a world's own names. Nothing that runs ever reads them.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")

---@class Wording
---@field label? string
---@field unit? string
---@field what? string
---@field values? table<string, string> by the value as text
---@field colours? table<string, string> likewise, for the bodies that have such a value
---@field body? boolean
---@field internal? boolean

---@alias Wordings table<"measures"|"fields"|"state"|"outcomes", table<string, Wording>>

local QUANTITY = { label = "filled?", unit = "filled?", what = "filled?" }
-- stylua: ignore
local GROUPS = {
  { key = "measures", noun = "measure", rules = QUANTITY },
  { key = "fields", noun = "field", rules = QUANTITY },
  { key = "state", noun = "state, meter or variable", rules = {
    label = "filled?", unit = "filled?", what = "filled?", values = "table?", colours = "table?",
    body = "boolean?", internal = "boolean?",
  } },
  { key = "outcomes", rules = { label = "filled" } },
}
local EPISODE_ENDINGS = {
  retired = "Time is up.",
  left = "No one remains: all have left, or died.",
  died = "Everyone has died.",
}

---@param worlds Compiled[]
---@return table<string, table<string, true>> names by group. Outcomes have none, since any text can be one
local function names_in(worlds)
  local names = { measures = {}, fields = {}, state = {} }
  local function add(group, list)
    for _, name in ipairs(list) do
      names[group][name] = type(name) == "string" or nil
    end
  end
  for _, world in ipairs(worlds) do
    add("measures", copy.names(world.measures))
    add("fields", copy.names(world.fields))
    add("state", (keys.split(world.state)))
    add("state", copy.names(world.design.variables))
    add("state", world.space.axes)
    for _, kind in ipairs(world.kinds) do
      add("state", kind.state_names)
    end
  end
  return names
end

---@param what string
---@param values table
---@param place Place
---@return table<string, string>
local function by_text(what, values, place)
  local texts = {}
  for _, value in ipairs(keys.sorted(values)) do
    expect.value(what .. " for " .. expect.show(value), values[value], "filled", place, "values")
    texts[type(value) == "number" and numbers.text(value) or tostring(value)] = values[value]
  end
  return texts
end

---@param name string
---@param written any
---@param rules table<string, string>
---@param place Place
---@return Wording
local function wording_of(name, written, rules, place)
  local what = "the label of " .. expect.show(name)
  expect.value(what, written, "filled|table", place, name)
  if type(written) == "string" then return { label = written } end
  expect.keys(what, written, rules, place)
  local wording = copy.shallow(written)
  wording.values = written.values and by_text(what .. ": the words", written.values, place)
  wording.colours = written.colours and by_text(what .. ": the colour", written.colours, place)
  return wording
end

---A meter's own unit is in prompts, so people are shown that one.
---@param state table<string, Wording>
---@param meter Declaration
---@param place? Place
local function add_unit(state, meter, place)
  local wording = state[meter.name] or {}
  if place and wording.unit and wording.unit ~= meter.unit then
    local message = "labels: " .. expect.title("meter", meter) .. " has the unit " .. expect.show(meter.unit)
    faults.raise(message .. " already. Remove one", place, meter.name)
  end
  state[meter.name], wording.unit = wording, meter.unit
end

---@param world Compiled
---@param levels Compiled[] the world at each level, since a name need be in only one
---@param problems Problems
---@return Wordings
return function(world, levels, problems)
  local declared, labels = world.design.labels or {}, {}
  local names = world.design.labels and names_in(levels) or {}
  for _, group in ipairs(GROUPS) do
    local written, wordings = declared[group.key] or {}, {}
    for _, name in ipairs((keys.split(written))) do
      problems:try(function()
        expect.value("labels: a name in " .. group.key, name, "filled", declared.place, group.key)
        if group.noun then expect.known("labels", group.noun, name, names[group.key], declared.place) end
        wordings[name] = wording_of(name, written[name], group.rules, declared.place)
      end)
    end
    labels[group.key] = wordings
  end
  problems:each(world.meters, function(meter)
    if meter.unit then add_unit(labels.state, meter, declared.place) end
  end)
  for outcome, sentence in next, world.design.episode and EPISODE_ENDINGS or {} do
    labels.outcomes[outcome] = labels.outcomes[outcome] or { label = sentence }
  end
  return labels
end
