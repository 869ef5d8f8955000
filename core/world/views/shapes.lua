-- The names and shapes of all that passes between a world and a game, from which the host writes TypeScript types.
local args = require("world.sim.args")
local copy = require("world.values.copy")
local keys = require("keys")
local tokens = require("world.values.tokens")

local ENGINE_EVENTS = { "death", "decision", "note", "sighting" }
local MOST_BODIES = 100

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

---A field that starts as `false` often holds something else by the time that `setup` has run.
---@param kind Kind
---@return table<string, any[]> values of each field: its first, and those that some bodies now have
local function fields_of(kind)
  local fields = {}
  for name, first in next, kind.state do
    fields[name] = { copy.shown(first) }
    for i = 1, math.min(#kind.bodies, MOST_BODIES) do
      fields[name][#fields[name] + 1] = copy.shown(kind.bodies[i][name])
    end
  end
  return fields
end

---@param run Run
---@return table
return function(run)
  local world, kinds = run.world, {}
  for i, kind in ipairs(world.kinds) do
    kinds[i] = { name = kind.name, fields = fields_of(kind) }
  end
  local events, has_other_events = events_of(run)
  return {
    name = world.name,
    axes = world.space.axes,
    kinds = kinds,
    -- What `setup` adds is there in every run, though it is not declared.
    state = run:state(),
    measures = copy.names(world.measures),
    events = events,
    has_other_events = has_other_events,
    verbs = signatures(world.verbs, "args"),
    inputs = signatures(world.inputs, "args"),
    queries = signatures(world.queries, "args", "answer"),
  }
end
