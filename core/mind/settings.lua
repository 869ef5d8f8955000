-- The settings of minds with no host: those of configs/models.json and configs/thought.json that take effect there.
-- A rock carries no configs, so the defaults are written again here, and a test holds the two equal.
local changes = require("ports.changes")
local dialects = require("ports.dialects")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local plain = require("world.values.copy")
local thinking = require("ports.thinking")

local settings = {}

-- stylua: ignore
local THOUGHT = {
  count = {
    wake_ticks = 50, in_flight = 1, plan_steps = 3, plans_in_a_row = 4, lines_in_a_row = 2,
    recall_half_life_ticks = 250, recent_rows = 16, reflect_statements = 2,
    conversation_lines = 4, retell_ticks = 2000, small_talk_ticks = 2400, prompt_notes = 6, revise_weight = 8,
  },
  ["count|false"] = { reflect_weight = 150, greet_ticks = 600 },
  whole = { priority_most_ticks = 200, retell_hops = 3, retell_tries = 1, reflect_questions = 1, recall_rows = 8 },
  list = { off = {}, schedule_hours = {} },
  size = { priority_per_weight = 4, recall_recency = 1, recall_weight = 1, recall_relevance = 1 },
  weight = { reflection_weight = 8 },
  boolean = { plan_reasons = false, plan_speech = false, full_texts = true },
}
local MODELS = { table = { hero = {}, small = {} }, count = { context_tokens = 4096 } }
local ROLES = {
  hero = { string = { name = "gemma4:e4b" }, count = { max_tokens = 48 } },
  small = {
    string = { name = "gemma4:e4b" },
    count = { max_tokens = 256 },
    size = { temperature = 0 },
  },
}

---What a role may have with no default. Each goes into its requests as it is.
local OF_REQUESTS = { server = "filled?", thinking = "string?", thinking_tokens = "count?", request = "table?" }
-- stylua: ignore
local HOSTS_OWN = { "digest", "embedding", "key_variable", "price", "prices", "requests_per_minute", "retry_seconds",
  "timeout_seconds", "tokens_per_minute" }

---@param what string
---@param defaults table<string, table> by the rule that a change must meet
---@param given? table
---@param optional? table<string, string> the rules of keys that have no default
---@return table
local function changed(what, defaults, given, optional)
  local values = plain.shallow(given or {})
  local rules = plain.shallow(optional or {})
  for rule, group in next, defaults do
    for name, default in next, group do
      rules[name] = rule
      if values[name] == nil then values[name] = default end
    end
  end
  expect.keys(what, values, rules)
  return values
end

---@param given? table
---@return table
function settings.thought(given) return changed("thought", THOUGHT, given) end

---A tape or a stored run has only the settings that there were when it was made.
---@param thought table
---@return table
function settings.completed(thought)
  local whole = plain.shallow(thought)
  for _, rule in ipairs({ "count", "whole", "list" }) do
    for name, default in next, THOUGHT[rule] do
      whole[name] = whole[name] or default
    end
  end
  return whole
end

---@param what string
---@param given? table
local function refuse_hosts_own(what, given)
  for _, name in ipairs(HOSTS_OWN) do
    if given and given[name] ~= nil then
      faults.raise(what .. "." .. name .. " needs the host, since here your own program makes the calls. Leave it out")
    end
  end
end

---@param given? table
---@return table
function settings.models(given)
  refuse_hosts_own("models", given)
  local models = changed("models", MODELS, given)
  for name, defaults in next, ROLES do
    local what = "models." .. name
    refuse_hosts_own(what, models[name])
    local optional = plain.shallow(OF_REQUESTS)
    optional.temperature = "size?"
    models[name] = changed(what, defaults, models[name], optional)
    local fault = thinking.fault_in(models[name]) or changes.fault_in(models[name].request)
    if fault then faults.raise(what .. ": " .. fault) end
  end
  return models
end

---@param call table a role or a request
---@param model string
---@return integer
local function allowance_of(call, model)
  local asked = { model = model, thinking = call.thinking, thinking_tokens = call.thinking_tokens }
  return thinking.allowance(dialects.level(asked), call.thinking_tokens)
end

---Gives a request the settings of its role.
---@param models table
---@param role_name string
---@param request Request
function settings.apply(models, role_name, request)
  local role = models[role_name]
  for name in next, OF_REQUESTS do
    request[name] = role[name]
  end
  -- Ollama loads a model again when its window changes, so roles that share a model ask for the same.
  local own = allowance_of(request, request.model)
  local most = own
  for name in next, ROLES do
    if models[name].name == request.model then most = math.max(most, allowance_of(models[name], request.model)) end
  end
  request.context_tokens = request.context_tokens + most - own
end

return settings
