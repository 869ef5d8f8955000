-- One step in answer to a question of the world's, which waits for it.
local Thought = require("mind.thought")
local answer = require("mind.answer")
local prompt = require("mind.prompt")
local schema = require("mind.schema")
local text = require("mind.text")

local TEMPLATE = {
  slots = { "question", "menu", "refusal" },
  text = [[
You are {name}. {persona}
{ties}
{notes}
{memories}
{situation}
{question}
{refusal}]],
}

---@param arg MenuArg
---@return string
local function range_of(arg)
  if arg.of then return "a list of " .. range_of(arg.of) end
  if arg.options then return arg.name .. ": " .. prompt.listed(arg.options, text.exact) end
  if arg.type == "text" or not (arg.min and arg.max) then return arg.name end
  return arg.name .. ": " .. text.exact(arg.min) .. " to " .. text.exact(arg.max)
end

---@param verb MenuVerb
---@return string
local function option(verb)
  return verb.args[1] and verb.name .. "(" .. prompt.listed(verb.args, range_of, "; ") .. ")" or verb.name
end

---@param thought Thought
---@return TextLimits
local function limits_of(thought) return thought:text_limits(schema.line_length(thought.models.hero.max_tokens)) end

---@param thought Thought
---@param step any
---@return Result?
local function read(thought, step)
  local result, limits = Thought.plan_of({ step }), limits_of(thought)
  for name, value in next, result and step or {} do
    local longest = math.max(limits.usual, schema.declared_limit(limits, step.verb, name) or 0)
    if type(value) == "string" and text.length(value) == longest then step[name] = text.rounded_off(value) end
  end
  return result
end

local turn =
  { name = "turn", role = "hero", pace = "waits", prompt = TEMPLATE, for_any_mind = true, keeps_place = true }

function turn.due(me, _, mind) return me._asked and { question = me._asked.text, refusal = mind.refusal } end

function turn.run(thought)
  local menu, models, cause, limits = thought.reading.menu, thought.models, thought.cause, limits_of(thought)
  return thought:rows({ latest = thought.settings.recent_rows }, function(recent)
    return thought:recall_after(recent, { question = cause.question }, function(recalled)
      return thought:chat({
        recalled = recalled,
        slots = {
          question = cause.question,
          menu = prompt.listed(menu, option, " or "),
          refusal = cause.refusal and "Your last answer was refused: " .. cause.refusal .. ".",
        },
        schema = schema.decision(menu, limits, thought.settings.plan_reasons),
        is_sampled = true,
        -- A whole step needs more room than the words of a line.
        max_tokens = models.hero.max_tokens + models.small.max_tokens,
        text_tokens = schema.long_text_tokens(menu, limits),
      }, function(written) return read(thought, answer.decision(written, menu)) end)
    end)
  end)
end

function turn.landed(mind, landing, agenda)
  local question, refusals = landing.body._asked, mind.refusals or 0
  mind.refusal, mind.refusals = nil, nil
  if not question then return end
  -- Asked again, a policy would only say the same.
  if refusals >= question.retries or agenda:acts_every_tick(landing.body) then
    return agenda:take_default(landing.body)
  end
  mind.refusal, mind.refusals = landing.verdict.why, refusals + 1
end

return { jobs = { turn }, read = read }
