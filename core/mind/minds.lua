-- The minds of one run: it says who is due, takes each through its job, and puts the result through the seam. Whoever
-- drives it decides when, and carries out the requests: the host's scheduler, or `mind` in a plain Lua program.
local Agenda = require("mind.agenda")
local Thought = require("mind.thought")
local codec = require("codec")
local describe = require("world.views.describe")
local expect = require("world.values.expect")
local fates = require("mind.fates")
local faults = require("sandbox.faults")
local judge = require("mind.judge")
local keys = require("keys")
local new_generator = require("world.stdlib.random")
local parts = require("mind.parts")
local plain = require("world.values.copy")
local population = require("world.sim.population")
local settings = require("mind.settings")
local text = require("mind.text")
local turns = require("world.sim.turns")
local undo = require("world.sim.undo")

---@class MindConfig
---@field seed integer
---@field thought table as configs/thought.json
---@field models table as configs/models.json
---@field has_models boolean whether bodies with a persona ask them
---@field minds table<string, "due"|"tick"> the host's own, and whether each is asked when it is due or at every tick

---@class Ask
---@field seq integer
---@field body integer|string
---@field job string
---@field is_format_1? boolean whether it is from a tape of that format

---@class Pending An asking that has yet to land. It is plain data, from which the very same requests can be made again.
---@field seq integer
---@field body integer
---@field job string
---@field cause table
---@field driver string the mind's name, or "" for a model
---@field reading Reading
---@field slots? table<string, string>
---@field fate? Fate with `orphans`, for a step machine
---@field orphans? Fate[]

---@alias Landing { tick: integer, body: Body, job: string, cause: table, result: Result, verdict: Verdict }

---@class Minds
---@field run Run
---@field config MindConfig
---@field parts Parts
---@field agenda Agenda
---@field pending table<integer, Pending>
---@field interviews table<integer, Pending> under numbers below 0. They are not saved
---@field on_event? fun(event: Event) for a driver that keeps the rows itself
---@field private steps table<integer, { thought: Thought, next: function, a: number, b: number, made: table }>
local Minds = {}
Minds.__index = Minds

local CATCH_UP = "catch-up"
local MOST_RECALLS = 1000
local GONE = { ok = false, check = "reach", why = "the body is gone" }

local UNREADABLE = {
  empty = "the answer is empty",
  cut = "the answer was cut off at its limit of tokens",
  malformed = "the answer is not in the form that was asked for",
}

---@param run Run
---@param config MindConfig
---@param saved? string|table what `state` gave
---@return Minds
function Minds.attach(run, config, saved)
  saved = type(saved) == "string" and codec.decode(saved) or saved or {}
  config.thought = settings.completed(config.thought)
  local self = setmetatable({ run = run, config = config, pending = {}, interviews = {}, steps = {} }, Minds)
  self.parts = parts.compile(run.world, config.thought)
  self.agenda = Agenda.new(run, self.parts, config, saved)
  for _, pending in ipairs(saved.pending or {}) do
    local is_attached = pending.driver == "" and config.has_models or config.minds[pending.driver]
    if is_attached and (self.parts.job_named[pending.job] or pending.job == CATCH_UP) then
      self.pending[pending.seq], self.agenda.busy[pending.body] = pending, true
    end
  end
  run.minds = self
  return self
end

---@return string bytes
function Minds:state()
  local minds, pending = {}, {}
  for i, seq in ipairs(self:unlanded()) do
    pending[i] = self.pending[seq]
  end
  for i, id in ipairs(self.agenda:bodies()) do
    minds[i] = self.agenda.minds[id]
  end
  return codec.encode({ minds = minds, shared = self.agenda.shared, pending = pending })
end

---@return integer[] seqs of the askings that have yet to land
function Minds:unlanded() return keys.sorted(self.pending) end

---Hears of what a report has gained since it was last shown one, and adds to it what the host shows of the minds.
---@param report Report
function Minds:take_in(report)
  local agenda, heard = self.agenda, report.minds and report.minds.heard or {}
  local news = {}
  for _, name in ipairs({ "arrivals", "events", "stumbles" }) do
    news[name] = {}
    for at = (heard[name] or 0) + 1, #report[name] do
      table.insert(news[name], report[name][at])
    end
    heard[name] = #report[name]
  end
  for _, event in ipairs(self.on_event and news.events or {}) do
    self.on_event(event)
  end
  agenda:take_in(news)
  report.minds =
    { heard = heard, owing = keys.sorted(agenda.owing), drops = agenda.shared.drops, defaulted = agenda.defaulted }
  agenda.defaulted = {}
end

---@param id integer a body whose plan has been replaced from outside
function Minds:overruled(id)
  self.agenda:silence(id)
  local fate = (self.agenda.minds[id] or {}).fate
  if fate then fate.is_judged = nil end
end

---@param is_paused? boolean
---@return Wanted[]
function Minds:awaited(is_paused) return self.agenda:awaited(is_paused) end

---@param options table as for Agenda:due
---@return Wanted[]
function Minds:due(options) return self.agenda:due(options) end

---@param me Body
---@param reading Reading
---@param pending Pending
---@return table<string, string>
---@private
function Minds:slots_of(me, reading, pending)
  local slots, own = {}, plain.data(self.agenda:own(me.id))
  local asking = { job = self.parts.job_named[pending.job], cause = pending.cause, agenda = self.agenda }
  for _, slot in ipairs(self.parts.slots) do
    local value = self.run:look(me, slot.text, me, self.run.w, own, reading, not slot.place and asking or nil) or nil
    expect.value("what " .. expect.title("slot", slot) .. " returns", value, "string|number?", slot.place)
    slots[slot.name] = value and text.exact(value) or ""
  end
  return slots
end

---What makes a job due for a body now, if anything does.
---@param ask Ask
---@param me Body
---@param job? Job
---@return table?
---@private
function Minds:cause_of(ask, me, job)
  if ask.is_format_1 then return require("mind.format_1").cause_of(self, me, job) end
  local mind = self.agenda.minds[me.id]
  if ask.job == CATCH_UP or ask.job == "plan" and self.agenda:acts_every_tick(me) then return {} end
  return job and mind and self.agenda:cause_of(job, mind)
end

---Takes down all that some askings may go by. Nothing is given for a body that there is not.
---@param asks Ask[]
---@return { body: integer, mind?: string, calls: integer, is_due: boolean }[]
function Minds:begin(asks)
  local begun = {}
  for i, ask in ipairs(asks) do
    local me, job = population.find(self.run, ask.body), self.parts.job_named[ask.job]
    if not me then break end
    local cause, reading = self:cause_of(ask, me, job), self.run:reading(me)
    local pending =
      { seq = ask.seq, body = me.id, job = ask.job, cause = cause or {}, driver = me.mind or "", reading = reading }
    local is_policy = self.agenda:acts_every_tick(me)
    pending.slots = not is_policy and self:slots_of(me, reading, pending) or nil
    local fate = (self.agenda.minds[me.id] or {}).fate
    pending.fate, pending.orphans = fate and plain.data(fate), fates.collect(self.agenda, pending.driver)
    self.pending[ask.seq] = pending
    self.agenda:asked(me.id, not is_policy and job or nil, pending.cause)
    begun[i] =
      { body = me.id, mind = me.mind, calls = job and not me.mind and (job.calls or 1) or 0, is_due = cause ~= nil }
  end
  return begun
end

---Takes down what a body would go by if it were asked a question now. Whatever that changes is undone.
---@param who string|integer
---@param cause { question: string, options?: any[] }
---@return integer seq for `step`, and then for `dismiss`
function Minds:interview(who, cause)
  local run, me, seq = self.run, population.named(self.run, who), -1
  if not me.persona then faults.raise(expect.show(me) .. " has no persona, so no model can answer for it") end
  while self.interviews[seq] do
    seq = seq - 1
  end
  self.interviews[seq] = undo(run, me, function()
    local pending =
      { seq = seq, body = me.id, job = "interview", cause = cause, driver = "", reading = run:reading(me) }
    pending.slots = self:slots_of(me, pending.reading, pending)
    return plain.data(pending)
  end)
  return seq
end

---@param seq integer an interview's
function Minds:dismiss(seq)
  self.interviews[seq], self.steps[seq] = nil, nil
end

---What a mind of the host's own is told.
---@param seq integer
---@return { reading: Reading, cause: table }
function Minds:occasion(seq) return { reading = self.pending[seq].reading, cause = self.pending[seq].cause } end

---What a step machine is told besides.
---@param seq integer
---@return { seq: integer, fate?: Fate, orphans?: Fate[] }
function Minds:fates(seq) return { seq = seq, fate = self.pending[seq].fate, orphans = self.pending[seq].orphans } end

---@param driver string
---@param has_ended boolean
---@return Fate[]
function Minds:final_fates(driver, has_ended) return fates.final(self.agenda, driver, has_ended) end

---The body's circumstances, in the words that a model's prompt would have.
---@param seq integer
---@return string
function Minds:situation(seq) return self:thought_of(seq).slots.situation or "" end

---What a policy is given, with what it remembered from the tick before.
---@param seq integer
---@return table
function Minds:observation(seq)
  local id = self.pending[seq].body
  return { observation = self.run:observe(id), memory = (self.agenda.minds[id] or {}).memory or {} }
end

---@param seq integer
---@return Thought
function Minds:thought_of(seq)
  local pending, run, config = self.pending[seq] or self.interviews[seq], self.run, self.config
  local reading = pending.reading
  local tick = reading.grounding.tick
  return setmetatable({
    tick = tick,
    reading = plain.clone(reading),
    cause = plain.clone(pending.cause),
    slots = pending.slots or self:slots_of(run.by_id[pending.body], reading, pending),
    job = self.parts.job_named[pending.job],
    parts = self.parts,
    settings = config.thought,
    models = config.models,
    seam = run.world.seam,
    declared_limits = describe.text_limits(run.world),
    -- So that two runs, ticks or bodies do not sample alike.
    seed = math.floor(((config.seed % 2147483648.0) * 1000003 + tick * 1009.0 + reading.id) % 2147483648.0),
  }, Thought)
end

---Takes a job one step on: from its start, or with the answer to its last request.
---@param seq integer
---@param answer? any
---@return table request or else `{ type = "result" }`, with the result's `json` and the rows that were `shown`
function Minds:step(seq, answer)
  local generator, step = self.run.generator, self.steps[seq]
  if not step or answer == nil then
    local thought = self:thought_of(seq)
    local a, b = new_generator(thought.seed).save()
    step = { thought = thought, next = thought.job.run, a = a, b = b, made = { chat = 0, recall = 0 } }
    self.steps[seq], answer = step, thought
  end
  -- A job draws from a stream of its own, since the world's has moved on by as much as the answers took.
  local request = self.run:look(nil, function()
    generator.restore(step.a, step.b)
    local given = step.next(answer)
    step.a, step.b = generator.save()
    return given
  end)
  local job = step.thought.job
  local what, place = expect.title("job", job), job.place
  if type(request) ~= "table" then
    faults.raise(what .. " must return a request or a result. Write `return thought:…`, or `return {}`", place)
  end
  if step.made[request.type or false] then
    step.made[request.type] = step.made[request.type] + 1
    if step.made.chat > (job.calls or 1) then
      faults.raise(what .. " makes more calls than its `calls`, which the budget goes by. Raise that", place)
    end
    if step.made.recall > MOST_RECALLS then faults.raise(what .. " recalls without end", place) end
  end
  if request.type then
    step.next, request.next = request.next, nil
    return request
  end
  local shown = {}
  for i, entry in ipairs(step.thought.shown or {}) do
    shown[i] = { row = entry.row.id, recency = entry.recency, weight = entry.weight, relevance = entry.relevance }
  end
  return { type = "result", json = Thought.written(request, self.run.world, place), shown = shown }
end

---@param seq integer
---@param calls table[] those of a landing on a tape of format 1
---@return table as the last `step` gives
function Minds:migrated(seq, calls) return require("mind.format_1").result_of(self, seq, calls) end

---Judges a result against the world as it now stands.
---@param seq integer
---@param result? Result|table none if the request failed
---@return Verdict? verdict none if nothing was proposed
function Minds:land(seq, result)
  local pending, run, agenda = self.pending[seq], self.run, self.agenda
  local me, verdict = run.by_id[pending.body], nil
  local job = self.parts.job_named[pending.job] ---@type Job?
  self.pending[seq], self.steps[seq] = nil, nil
  if result and job and job.judge and result.data == nil and not result.unreadable then
    verdict = judge.refusal("shape", 'the result of "' .. job.name .. '" must have `data`')
  elseif result and result.unreadable then
    verdict = { ok = false, check = "shape", why = result.why or UNREADABLE[result.unreadable] }
  elseif result and result.steps and not (job and job.judge) then
    verdict = run:propose(pending.body, result.steps, pending.reading.grounding)
  elseif result and (result.statements or result.data ~= nil) then
    local refusal = result.statements and judge.statements(result)
    if job and job.judge then refusal = not (me and me.alive) and GONE or job.judge(result.data, me, run) end
    verdict = refusal or { ok = true }
  end
  local mind = agenda.minds[pending.body]
  if result and result.decision then fates.landed(agenda, pending, result.decision, verdict) end
  if me and mind and agenda:acts_every_tick(me) then
    -- As in training, a policy's body does nothing where it has no step.
    me._held, mind.memory = run.w.tick, result and result.memory or mind.memory
    job = pending.job == "turn" and job or nil
  elseif me and me._asked and pending.job == "turn" and result and not verdict then
    -- A mind that returns nothing leaves the question to the habit.
    if not turns.answer_by_habit(run, me) then agenda:take_default(me) end
  end
  local landing = result
    and me
    and {
      tick = run.w.tick,
      body = me,
      job = pending.job,
      cause = pending.cause,
      result = result,
      verdict = verdict or { ok = false },
    }
  agenda:landed(pending.body, job, landing or nil)
  return verdict
end

return Minds
