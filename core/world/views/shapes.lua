-- The names and shapes of all that passes between a world and a game, from which the host writes TypeScript types.
local args = require("world.sim.args")
local copy = require("world.values.copy")
local keys = require("keys")
local tokens = require("world.values.tokens")

local ENGINE_EVENTS = { "death", "decision", "note", "sighting" }

---Events are not declared, so their names are read from each call of `w:event`.
---@param run Run
---@return string[] names, boolean has_others whether some call works its name out
local function events_of(run)
  local names, has_others = copy.set(ENGINE_EVENTS), false
  for _, verb in ipairs(run.world.verbs) do
    names[verb.name] = (verb.memory or verb.speech) and true or names[verb.name]
  end
  for file in next, run.sources.texts do
    local list = string.find(file, "%.lua$") and not string.find(file, "^core/") and tokens.of(run.sources, file) or {}
    for i = 2, #list do
      if list[i].text == "event" and list[i - 1].text == ":" then
        local at = list[i + 1].text == "(" and i + 2 or i + 1
        local name = list[at + 1].text ~= ".." and string.match(list[at].text, "^[\"'](.*).$")
        if name then names[name] = true end
        has_others = has_others or not name
      end
    end
  end
  return keys.sorted(names), has_others
end

---@param list Declaration[]
---@param ... string the keys under which each has arguments
---@return table[]
local function signatures(list, ...)
  local described = {}
  for i, owner in ipairs(list) do
    described[i] = { name = owner.name }
    for _, key in ipairs({ ... }) do
      described[i][key] = {}
      for a, arg in ipairs(owner[key]) do
        described[i][key][a] = args.describe(arg)
      end
    end
  end
  return described
end

---@param state table
---@return table
local function first_values(state)
  local values = {}
  for key, value in next, state do
    values[key] = copy.shown(value)
  end
  return values
end

---@param run Run
---@return table
return function(run)
  local world, kinds = run.world, {}
  for i, kind in ipairs(world.kinds) do
    kinds[i] = { name = kind.name, state = first_values(kind.state) }
  end
  local events, has_other_events = events_of(run)
  return {
    name = world.name,
    axes = world.space.axes,
    kinds = kinds,
    -- What `setup` adds is there in every run, though it is not declared.
    state = first_values(run.w.state),
    measures = copy.names(world.measures),
    events = events,
    has_other_events = has_other_events,
    verbs = signatures(world.verbs, "args"),
    inputs = signatures(world.inputs, "args"),
    queries = signatures(world.queries, "args", "answer"),
  }
end
