-- Tapes of format 1 hold each call's answer, and not what was proposed or why. This works those out from it.
local Thought = require("mind.thought")
local actions = require("world.views.actions")
local json = require("json")
local line = require("mind.line")
local plain = require("world.values.copy")
local reflect = require("mind.jobs.reflect")
local strings = require("strings")
local turn = require("mind.jobs.turn")

local format_1 = {}

-- How the usual templates of that format named the listener.
local NAMING = {
  line = { ", answer to ", "? One" },
  retell = { "Repeat the news to ", ", with" },
  greet = { "You meet ", ". What" },
}

---@param minds Minds
---@param me Body
---@param job? Job
---@return table
function format_1.cause_of(minds, me, job)
  local mind = minds.agenda.minds[me.id] or {}
  if job and job.name == "turn" then return { question = (me._asked or {}).text, refusal = mind.refusal } end
  if not (job and NAMING[job.name]) then return {} end
  local want = job.name == "line" and mind.answer or job.name == "retell" and mind.news
  return plain.data(want or { heard = "", since = minds.run.w.tick, present = {}, depth = 0 })
end

---@param thought Thought
---@param value any
---@param prompt string
---@return Result?
local function line_of(thought, value, prompt)
  local naming, want = NAMING[thought.job.name], thought.cause
  for _, other in ipairs(thought.reading.sight) do
    if not want.to and strings.contains(prompt, naming[1] .. other.name .. naming[2]) then want.to = other.id end
  end
  local verb, listeners = line.address(thought.reading, want)
  return verb and line.read(thought, value, verb, listeners[1].id)
end

---@param minds Minds
---@param seq integer
---@param calls { prompt: string, answer: string, cut: boolean }[]
---@return table
function format_1.result_of(minds, seq, calls)
  local pending, call, world = minds.pending[seq], calls[#calls], minds.run.world
  if not call then return { type = "result", json = "{}" } end
  local thought, value, result, shown = minds:thought_of(seq), json.decode(call.answer), nil, nil
  thought.answer = { text = call.answer, cut = call.cut }
  if minds.config.minds[pending.driver] == "tick" then
    local action = actions.list(world)[value.action + 1]
    result = { steps = action and { action.step } }
  elseif pending.driver ~= "" then
    result = Thought.plan_of(value)
  elseif NAMING[pending.job] then
    result = line_of(thought, value, call.prompt)
  elseif type(value) == "table" and pending.job == "reflect" then
    result, shown = calls[2] and reflect.read(thought, value), {}
    -- The rows that it was shown are those that its schema let it cite. Their scores were not kept.
    for i, row in ipairs(json.decode(string.match(call.prompt, '.*"enum":(%b[])') or "[]")) do
      shown[i] = { row = row, recency = 0, weight = 0, relevance = 0 }
    end
  elseif type(value) == "table" then
    result = pending.job == "turn" and turn.read(thought, value)
      or pending.job == "plan" and Thought.plan_of(value.steps)
  end
  return { type = "result", json = Thought.written(result or Thought.unreadable(thought.answer), world), shown = shown }
end

return format_1
