-- Follows plans from the seam to their ends: which step made which event, and how each step ended. A run has a trace
-- only while it is played again for someone who asks, so a run that goes forward pays nothing for it.

---@class TracedStep
---@field begun? integer
---@field ended? integer
---@field how? "done"|"refused"|"cut"|"died"
---@field why? string
---@field events { tick: integer, text: string, is_unseen: boolean }[]

---@class TracedPlan
---@field body integer
---@field tick integer
---@field profile? string the one that it was judged under
---@field steps TracedStep[] none if it was refused
---@field replaced? { tick: integer, is_by_world: boolean } when steps that it had left were given up
---@field is_over? boolean whether a refusal has ended it
---@field is_settled? boolean whether no more will come of it

---@class Trace
---@field run Run
---@field only? integer the body to follow, or else all
---@field plans TracedPlan[]
---@field of table<Step, TracedStep>
---@field latest table<Body, { plan?: TracedPlan, step?: TracedStep }>
---@field acting? { step: TracedStep, body: Body } whose verb's own code is running
local Trace = {}
Trace.__index = Trace

local MOST_EVENTS = 12

---@param run Run
---@param only? integer
---@return Trace
function Trace.new(run, only)
  local self = setmetatable({ run = run, only = only, plans = {}, of = {}, latest = {} }, Trace)
  for _, verb in ipairs(run.world.verbs) do
    for _, key in ipairs({ "run", "each", "finish" }) do
      local code = verb[key]
      verb[key] = code
        and function(me, w, step)
          local outer, traced = self.acting, self:step_of(me, step)
          self.acting = traced and { step = traced, body = me }
          local result = code(me, w, step)
          self.acting = outer
          return result
        end
    end
  end
  return self
end

---A step inside a routine counts as that routine.
---@param me Body
---@param step? Step
---@return TracedStep?
---@package
function Trace:step_of(me, step) return self.of[step or false] or self.of[me._step or false] end

---@param me Body
---@param plan? Step[] none if it was refused
function Trace:judged(me, plan)
  if self.only and self.only ~= me.id then return end
  local traced = { body = me.id, tick = self.run.w.tick, profile = me.profile, steps = {} }
  table.insert(self.plans, traced)
  if not plan then return end
  self:replaced(me, false)
  for i, step in ipairs(plan) do
    traced.steps[i] = { events = {} }
    self.of[step] = traced.steps[i]
  end
  self.latest[me] = { plan = traced, step = (self.latest[me] or {}).step }
end

---@param me Body
---@param is_by_world boolean or else by the seam's next plan
function Trace:replaced(me, is_by_world)
  local latest = self.latest[me]
  if not (latest and latest.plan) then return end
  local last = latest.plan.steps[#latest.plan.steps]
  if (not last.how or last.ended > self.run.w.tick) and not latest.plan.is_over then
    latest.plan.replaced = { tick = self.run.w.tick, is_by_world = is_by_world }
  end
  latest.plan = nil
end

---@param me Body
---@param step Step
---@param under_way? Step the body's step, which the new plan's first takes over
function Trace:begun(me, step, under_way)
  local traced = self.of[step]
  if not traced then return end
  if under_way then
    self:ended(under_way, "cut")
    self.of[under_way] = traced
  end
  traced.begun, traced.ended, traced.how, self.latest[me].step = self.run.w.tick, nil, nil, traced
end

---The first word on how a step has ended stands.
---@param step Step
---@param how "done"|"cut"|"died"
---@param why? string
function Trace:ended(step, how, why)
  local traced = self.of[step]
  if traced and not traced.how then
    traced.ended, traced.how, traced.why = self.run.w.tick, how, why
  end
end

---A step that acts at once still takes its span, unless it is stopped.
---@param step Step
---@param span integer
function Trace:acted(step, span)
  local traced = self.of[step]
  if traced and not traced.how then
    traced.ended, traced.how = self.run.w.tick + span - 1, "done"
  end
end

---Ends whatever a body is in the middle of.
---@param me Body
---@param how "cut"|"died"
function Trace:stopped(me, how)
  local last, tick = (self.latest[me] or {}).step, self.run.w.tick
  if last and last.how == "done" and last.ended > tick then
    last.ended, last.how = tick, how
  end
  if me._step then self:ended(me._step, how) end
end

---A step that fails on its way has been concluded already.
---@param me Body
---@param failure Failure
function Trace:refused(me, failure)
  local latest = self.latest[me] or {}
  local traced = self.of[failure.step] or me._planned and me._open_plan == "mind" and latest.step
  if not traced then return end
  traced.ended, traced.how, traced.why = self.run.w.tick, "refused", failure.why
  if latest.plan and not me._plan then latest.plan.is_over = true end
end

---@param event Event
---@param me? Body with `step`, if the engine has written it down
---@param step? Step
function Trace:saw(event, me, step)
  local acting = self.acting or {}
  local traced = me and self:step_of(me, step) or not me and acting.step
  if not traced or #traced.events == MOST_EVENTS then return end
  local is_unseen = true
  for _, id in ipairs(event.audience) do
    is_unseen = is_unseen and id ~= (me or acting.body).id
  end
  table.insert(traced.events, { tick = event.tick, text = event.text, is_unseen = is_unseen })
end

---@return TracedPlan[]
function Trace:plans_so_far()
  for _, plan in ipairs(self.plans) do
    local me, is_going = self.run.by_id[plan.body], false
    for _, step in ipairs(plan.steps) do
      is_going = is_going or not step.how and (step.begun ~= nil or not (plan.replaced or plan.is_over))
      is_going = is_going or step.how == "done" and step.ended >= self.run.w.tick
      -- Repeats that are being merged have yet to be written down.
      is_going = is_going or me ~= nil and self.of[me._merged or false] == step
    end
    plan.is_settled = not (is_going and me and me.alive)
  end
  return self.plans
end

return Trace
