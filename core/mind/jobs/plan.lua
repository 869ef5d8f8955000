-- A few steps, asked for once the last plan has run.
local Thought = require("mind.thought")
local activity = require("world.sim.activity")
local answer = require("mind.answer")
local plans = require("world.sim.plans")
local prompt = require("mind.prompt")
local schema = require("mind.schema")
local text = require("mind.text")

local LONGEST_TEXT = 100

local TEMPLATE = {
  slots = { "menu", "steps" },
  text = [[
You are {name}. {persona}
{ties}
{notes}
{memories}
{situation}
Choose up to {steps} steps from: {menu}.]],
  -- Left to itself, a small model spends half the tokens of a plan on indentation. One example stops that.
  example = {
    { role = "user", content = "You are Quill. You see Pip.\nChoose up to 3 steps from: sing, follow, nap." },
    { role = "assistant", content = '{"steps":[{"follow":{"who":"Pip"}},{"sing":true},{"nap":true}]}' },
  },
}

---The verbs that a plan could hold without passing the horizon. Words to someone are the hero model's work.
---@param menu MenuVerb[]
---@param seam table
---@param settings table
---@return MenuVerb[] verbs, integer longest_ticks
local function plannable(menu, seam, settings)
  local verbs, longest = {}, 1
  for _, verb in ipairs(menu) do
    if verb.ticks <= seam.horizon_ticks and (settings.plan_speech or not (verb.speech and verb.args[2])) then
      verbs[#verbs + 1], longest = verb, math.max(longest, verb.ticks)
    end
  end
  return verbs, longest
end

---@param steps any
---@param menu MenuVerb[]
---@param with_reasons boolean
---@return Result?
local function read(steps, menu, with_reasons)
  for i, step in ipairs(type(steps) == "table" and steps or {}) do
    steps[i] = (with_reasons and answer.decision or answer.step)(step, menu)
  end
  return Thought.plan_of(steps)
end

---@type Job
---@diagnostic disable-next-line: missing-fields
local plan = { name = "plan", part = "plan", prompt = TEMPLATE, for_any_mind = true }

function plan.due(me, w, mind, agenda)
  if mind.free_at > w.tick or activity.is_talking(agenda.run, me) or plans.is_unfinished(me, w.tick) then
    return false
  end
  return me.mind ~= nil or plannable(agenda:glance(me).menu, agenda.seam, agenda.settings)[1] ~= nil
end

function plan.run(thought)
  local settings, seam = thought.settings, thought.seam
  local menu, longest = plannable(thought.reading.menu, seam, settings)
  if not menu[1] then return {} end
  local steps = math.min(settings.plan_steps, seam.max_steps, math.floor(seam.horizon_ticks / longest))
  local limits = thought:text_limits(LONGEST_TEXT)
  local item = settings.plan_reasons and schema.decision(menu, limits, true) or schema.step(menu, limits)
  -- The same question each time, so that its vector is made once.
  return thought:recall("What matters most to " .. thought.reading.name .. " now?", function(recalled)
    return thought:chat({
      recalled = recalled,
      slots = { menu = prompt.listed(menu, prompt.name_of), steps = text.exact(steps) },
      schema = schema.object({ "steps", schema.list(item, steps) }),
      text_tokens = steps * schema.long_text_tokens(menu, limits),
    }, function(written) return read(written.steps, menu, settings.plan_reasons) end)
  end)
end

function plan.landed(mind, landing, agenda)
  mind.free_at, mind.reflected_last = landing.tick + (landing.verdict.ticks or agenda.settings.wake_ticks), nil
end

return { jobs = { plan } }
