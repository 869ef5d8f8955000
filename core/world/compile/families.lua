-- Everything that a world may declare: each family's keys, with their rules and defaults.
local numbers = require("numbers")

---@class Family
---@field name string the method that declares one
---@field key string what a level or an included file calls them
---@field single? boolean whether a world has at most one
---@field rules? table<string, string> none for a family that is a bare value
---@field rule? string what that value must be
---@field defaults? table<string, any>
---@field is_sparse? boolean whether a world's hash leaves it out unless one is declared
---@field named? fun(declaration: table): string? a name for one that gives none

local HOOK = "table|function?"

local families = {}

-- stylua: ignore
families.WORLD = {
  name = "string", what = "string?", space = "table|function", params = "table?", state = "table?",
  hz = "count?", measure_every = "count?", seam = "table?", witness = "table?", prompts = "table?",
  level = "string?", moves = "boolean?", clock = "table?", vision = "table?", layout = "string|function?",
  difficulty = "size?", parts = "table|function?", version = "count?", about = "filled?",
}
families.WORLD_DEFAULTS = { hz = 10, measure_every = 100, moves = false, layout = "declared", difficulty = 1 }

---@param a any
---@param b any
---@return string?
local function joined(a, b)
  if type(b) == "table" then b = b[1] end
  return type(a) == "string" and type(b) == "string" and a .. "_" .. b or nil
end

---@param migration table
---@return string?
local function version_named(migration)
  return numbers.is_whole(migration.to) and "to version " .. numbers.text(migration.to) or nil
end

---@type Family[]
-- stylua: ignore
families.LIST = {
  { name = "field", key = "fields", rules = {
    name = "name", initial = "number|function", every = "count?", update = "function?", glyph = "function?",
    colour = "string?", hidden = "boolean?", shown = "function?",
  } },
  { name = "kind", key = "kinds", defaults = { sight = 0, order = "id" }, rules = {
    name = "name", sight = "size", state = "table?", hidden = "names?", verbs = "names?", order = "string",
    habit = "function?", tick = "function?", view = "function?", glyph = "string?", turns = "boolean?",
    count = "whole|function?", colour = "string?", track = "names?",
  } },
  { name = "meter", key = "meters", defaults = { min = 0, passive = 0, move = 0, interact = 0, recovery = 0 }, rules = {
    name = "name", initial = "number", min = "number", max = "number", unit = "string?", kinds = "names?",
    passive = "number", move = "number", interact = "number", recovery = "size",
    lethal_min = "boolean?", lethal_max = "boolean?", normalize = "string|table?",
  } },
  { name = "verb", key = "verbs", defaults = { ticks = 1, enabled = true }, rules = {
    name = "name", what = "string?", ticks = "count|name", args = "table?", interruptible = "boolean?",
    when = "function?", useful = "function?", check = "function?", run = HOOK,
    every = "count?", each = "function?", finish = "function?", speech = "boolean?", memory = "table?",
    enabled = "boolean", action = "boolean?", menu = "boolean?", writes = "list?", walk = "boolean?",
    activity = "filled?", asleep = "boolean?", duty = "boolean?",
  } },
  { name = "routine", key = "routines", is_sparse = true, defaults = { enabled = true, interruptible = true }, rules = {
    name = "name", what = "string?", args = "table?", steps = "list", unless = "function?", interruptible = "boolean",
    when = "function?", useful = "function?", check = "function?", finish = "function?", memory = "table?",
    enabled = "boolean", action = "boolean?", menu = "boolean?", walk = "boolean?",
    activity = "filled?", asleep = "boolean?", duty = "boolean?",
  } },
  { name = "cascade", key = "cascades", named = function(it) return joined(it.source, it.target) end, rules = {
    name = "name?", source = "name", target = "name", threshold = "size", strength = "number",
  } },
  { name = "modulation", key = "modulations", named = function(it) return joined(it.meter, it.affordances) end,
    rules = {
      name = "name?", meter = "name", affordances = "names", threshold = "positive", min_multiplier = "size",
    } },
  { name = "affordance", key = "affordances", defaults = { ticks = 1, enabled = true }, rules = {
    name = "name", what = "string?", glyph = "string?", enabled = "boolean", at = "table|name|function?",
    copies = "count?", hours = "list?", capacity = "count?", costs = "table?", gains = "table?", on_start = HOOK,
    ticks = "count", dual = "boolean?", costs_per_tick = "table?", gains_per_tick = "table?", on_tick = HOOK,
    on_completion = HOOK, on_early_exit = HOOK, on_failure = HOOK, colour = "string?",
  } },
  { name = "effect", key = "effects",
    defaults = { scope = "body", intensity = 1, reapply = "renew", observable = true },
    rules = {
      name = "name", what = "string?", scope = "string", ticks = "count", intensity = "number", reapply = "string",
      observable = "boolean", on_spawn = HOOK, on_tick = HOOK, on_despawn = HOOK, on_interrupt = HOOK,
    } },
  { name = "delayed", key = "delayed", rules = { name = "name", ticks = "whole", run = "table|function" } },
  { name = "item", key = "items", rules = {
    name = "name", what = "string?", glyph = "string?", tags = "names?", ticks = "count?", cooldown = "count?",
    shared = "boolean?", on_pickup = HOOK, on_use = HOOK, on_drop = HOOK, on_ground = "table?", in_hand = "table?",
    appear = "table?", colour = "string?",
  } },
  { name = "variable", key = "variables",
    defaults = {
      type = "number", scope = "body", lifetime = "episode",
      readable_by = { "engine" }, writable_by = { "engine" }, exposed_to = {},
    },
    rules = {
      name = "name", type = "string", shape = "list?", scope = "string", extent = "count?",
      lifetime = "string", initial = "any?", derive = "function?",
      readable_by = "names", writable_by = "names", exposed_to = "names", normalize = "string|table?",
    } },
  { name = "transition", key = "transitions", rules = {
    name = "name", kinds = "names?", target = "name", of = "any?", value = "any?", when = "function?",
    combine = "string?", min = "number?", max = "number?", phase = "integer?", priority = "integer?",
  } },
  { name = "rule", key = "rules", rules = { name = "name?", every = "count?", run = "function" } },
  { name = "measure", key = "measures", rules = { name = "name", read = "function" } },
  { name = "input", key = "inputs", rules = { name = "name", args = "table?", run = "function" } },
  { name = "query", key = "queries", is_sparse = true, rules = {
    name = "name", args = "table?", answer = "table", run = "function",
  } },
  { name = "command", key = "commands", rules = {
    name = "name", usage = "string?", what = "string", run = "function",
  } },
  { name = "job", key = "jobs", is_sparse = true, rules = {
    name = "name", role = "string?", calls = "whole?", prompt = "string?", every = "count?", due = "function?",
    run = "function?", landed = "function?", enabled = "boolean?",
  } },
  { name = "slot", key = "slots", is_sparse = true, rules = { name = "name", text = "function" } },
  { name = "scorer", key = "scorers", is_sparse = true, rules = { name = "name", score = "function" } },
  { name = "space", key = "spaces", is_sparse = true, rules = {
    name = "name", options = "table?", axes = "names", locations = "function", exits = "function", moves = "names?",
    distance = "function?", visible = "function?", describe = "function?", draw = "function?",
  } },
  { name = "network", key = "networks", is_sparse = true, rules = {
    name = "name", what = "string?", directed = "boolean?", hidden = "boolean?",
  } },
  { name = "place", key = "places", is_sparse = true, rules = {
    name = "filled", what = "string?", colour = "string?", at = "table|string?", inside = "filled?",
    fill = "boolean?", separate = "boolean|list?", known = "boolean?",
  } },
  { name = "object", key = "objects", is_sparse = true, rules = {
    name = "filled", what = "string?", colour = "string?", at = "table|string?", inside = "filled?",
    glyph = "string?", state = "table?", hidden = "names?", known = "boolean?",
  } },
  { name = "door", key = "doors", is_sparse = true, rules = {
    name = "filled", what = "string?", colour = "string?", at = "table|string?", inside = "filled?",
    state = "table?", hidden = "names?", known = "boolean?", open = "boolean?", locked = "boolean?",
  } },
  { name = "ground", key = "grounds", is_sparse = true, rules = {
    name = "filled", cost = "count", at = "table|string?", glyph = "string?", colour = "string?",
  } },
  { name = "migration", key = "migrations", is_sparse = true, named = version_named, rules = {
    name = "string?", to = "count", run = "function?", after = "function?",
  } },
  { name = "level", key = "levels" },
  { name = "inventory", key = "inventory", single = true, defaults = { slots = 1, most = 100 }, rules = {
    slots = "whole", most = "whole",
  } },
  { name = "reward", key = "reward", single = true, rules = {
    kinds = "names?", modifiers = "table?", extrinsic = HOOK, intrinsic = "table?", shaping = "list?",
    normalize = "boolean?", clip = "list?",
  } },
  { name = "episode", key = "episode", single = true, defaults = { bonus = 0, count = 1 }, rules = {
    kinds = "names?", ticks = "count?", bonus = "number", count = "count",
  } },
  -- The trainer checks what lies inside these two, and holds their defaults.
  { name = "brain", key = "brain", single = true, rules = {
    type = "string?", layers = "list?", activation = "string?", dropout = "size?", layer_norm = "boolean?",
    embedding = "count?", pool = "string?", heads = "count?", memory = "count?",
  } },
  { name = "training", key = "training", single = true, rules = {
    algorithm = "string|table?", steps = "count?", lanes = "count?", discount = "size?",
    optimizer = "string|table?", schedule = "string|table?", max_gradient_norm = "positive?",
    novelty = "table|boolean?", curriculum = "string|table?", evaluation = "table?", checkpoints = "table?",
  } },
  { name = "starts", key = "starts", single = true, defaults = { share = 1 }, rules = {
    share = "size", kinds = "names?", meters = "table?", run = "function?",
  } },
  { name = "labels", key = "labels", single = true, rules = {
    measures = "table?", fields = "table?", state = "table?", outcomes = "table?",
  } },
  { name = "law", key = "law", single = true, rule = "list|function" },
  { name = "setup", key = "setup", single = true, rule = "function" },
  { name = "player", key = "player", single = true, rule = "function" },
}

---@type table<string, Family>
families.BY_KEY = {}
for _, family in ipairs(families.LIST) do
  families.BY_KEY[family.key] = family
end

return families
