-- The settings of minds with no host: those of configs/models.json and configs/thought.json that take effect there.
-- A rock carries no configs, so the defaults are written again here, and a test holds the two equal.
local expect = require("world.values.expect")
local plain = require("world.values.copy")

local settings = {}

-- stylua: ignore
local THOUGHT = {
  count = {
    wake_ticks = 50, in_flight = 1, plan_steps = 3, plans_in_a_row = 4, lines_in_a_row = 2, recall_rows = 8,
    recall_half_life_ticks = 250, recent_rows = 16, reflect_questions = 1, reflect_statements = 2,
    conversation_lines = 4, retell_ticks = 2000,
  },
  ["count|false"] = { reflect_weight = 150, greet_ticks = 600 },
  whole = { priority_most_ticks = 200, retell_hops = 3 },
  size = { priority_per_weight = 4, recall_recency = 1, recall_weight = 1, recall_relevance = 1 },
  weight = { reflection_weight = 8 },
  boolean = { plan_reasons = false, plan_speech = false, full_texts = true },
}
local MODELS = { table = { hero = {}, small = {} }, count = { context_tokens = 4096 } }
local ROLES = {
  hero = { string = { name = "qwen2.5:7b-instruct-q4_K_M" }, count = { max_tokens = 48 }, size = { temperature = 0 } },
  small = {
    string = { name = "qwen2.5:0.5b-instruct-q4_K_M" },
    count = { max_tokens = 256 },
    size = { temperature = 0 },
  },
}

---@param what string
---@param defaults table<string, table> by the rule that a change must meet
---@param changes? table
---@return table
local function changed(what, defaults, changes)
  local values, rules = plain.shallow(changes or {}), {}
  for rule, group in next, defaults do
    for name, default in next, group do
      rules[name] = rule
      if values[name] == nil then values[name] = default end
    end
  end
  expect.keys(what, values, rules)
  return values
end

---@param changes? table
---@return table
function settings.thought(changes) return changed("thought", THOUGHT, changes) end

---@param changes? table
---@return table
function settings.models(changes)
  local models = changed("models", MODELS, changes)
  for name, defaults in next, ROLES do
    models[name] = changed("models." .. name, defaults, models[name])
  end
  return models
end

return settings
