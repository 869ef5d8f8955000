-- Who wants to think, and about what. Its state is plain data, changed only by what happens in the world and by askings
-- and landings. Looking for work changes nothing, so a replay of a tape's askings leaves it as the live run did.
local activity = require("world.sim.activity")
local asking = require("world.sim.turns")
local fates = require("mind.fates")
local keys = require("keys")
local plain = require("world.values.copy")
local prompt = require("mind.prompt")
local read = require("world.views.reading")
local undo = require("world.sim.undo")

---@class Wanted: { body: integer, job: string, calls: integer, since: integer, is_urgent: boolean, uses_rows: boolean }
---@field claims? any[]

---@class Agenda
---@field run Run
---@field parts Parts
---@field settings table
---@field seam table
---@field config MindConfig
---@field minds table<integer, table> what is kept for each body that a mind drives, by its id
---@field shared table what is kept for all of them
---@field busy table<integer, true> the bodies that are being asked
---@field owing table<integer, true> those that owe an answer
---@field defaulted integer[] those that have been given their default since the host last heard
---@field private ids? integer[] the keys of `minds`, in order
local Agenda = {}
Agenda.__index = Agenda

-- A body that is always being spoken to must still get to plan, after this many times `seam.fresh_ticks`.
local STARVING = 4

---@param run Run
---@param parts Parts
---@param config MindConfig
---@param saved { minds?: table[], shared?: table }
---@return Agenda
function Agenda.new(run, parts, config, saved)
  local agenda = { run = run, parts = parts, config = config, settings = config.thought, seam = run.world.seam }
  agenda.minds, agenda.busy, agenda.owing, agenda.defaulted = {}, {}, {}, {}
  agenda.shared = saved.shared or { in_a_row = 0, drops = 0 }
  agenda.shared.own = agenda.shared.own or {}
  for _, mind in ipairs(saved.minds or {}) do
    agenda.minds[mind.id], agenda.owing[mind.id] = mind, mind.answer and true
  end
  setmetatable(agenda, Agenda)
  for _, id in ipairs(keys.sorted(agenda.minds)) do
    agenda:meet(id)
  end
  for id, body in next, run.by_id do
    if body._known then agenda:meet(id) end
  end
  return agenda
end

---@param me Body
---@return boolean
function Agenda:acts_every_tick(me) return self.config.minds[me.mind or false] == "tick" end

---@param me Body
---@return number? ticks in half a day, if it is of a kind that sleeps
function Agenda:night_ticks(me)
  local world = self.run.world
  for _, verb in ipairs(world.design.world.clock and world.verbs or {}) do
    if verb.asleep and world.kind_named[me.kind].has_verb[verb.name] then
      return world.design.world.clock.day_ticks / 2
    end
  end
end

---Whether it is a time for a body to go over what has happened. For one that never sleeps, any time is.
---@param me Body
---@return boolean
function Agenda:is_at_rest(me) return activity.is_asleep(self.run, me) or not self:night_ticks(me) end

---Takes note of a body that has come, gone or been given another mind.
---@param id integer
function Agenda:meet(id)
  local me, mind = self.run.by_id[id], self.minds[id]
  if not (me and me.alive) then self.shared.own[id] = nil end
  local driver = me and me.alive and not me.player and (me.mind or me.persona and self.config.has_models and "")
  if mind and mind.fate and mind.driver ~= driver then
    fates.orphan(self, mind.driver, id, mind.fate)
    mind.fate = nil
  end
  if not (driver == "" or self.config.minds[driver or false]) then
    self.minds[id], self.owing[id], self.ids = nil, nil, not mind and self.ids or nil
    return
  end
  if not mind then
    mind, self.ids = { id = id, free_at = 0, weight = 0 }, nil
  end
  -- What one policy remembers means nothing to another.
  self.minds[id], mind.driver, mind.memory = mind, driver, (mind.driver or driver) == driver and mind.memory or nil
end

---@param id integer
---@return table what the world's jobs keep for a body, whatever drives it meanwhile
function Agenda:own(id) return self.shared.own[id] or {} end

---@return integer[]
function Agenda:bodies()
  self.ids = self.ids or keys.sorted(self.minds)
  return self.ids
end

---What a body could do and whom it sees, for a job to find whether it is of any use now.
---@param me Body
---@return Reading
function Agenda:glance(me) return read(self.run, me, true) end

---@param me Body
function Agenda:take_default(me)
  asking.take_default(self.run, me)
  table.insert(self.defaulted, me.id)
end

---@param mind table
---@param want Want
function Agenda:owe(mind, want)
  local me = self.run.by_id[mind.id]
  if self.run.world.kind_named[me.kind].turns or self:acts_every_tick(me) then return end
  mind.answer, self.owing[mind.id] = want, true
end

---An answer that has waited too long is not asked for.
---@param mind table
---@param tick integer
function Agenda:drop_if_stale(mind, tick)
  if mind.answer and tick - mind.answer.since > self.seam.fresh_ticks and not self.busy[mind.id] then
    mind.answer, self.shared.drops = nil, self.shared.drops + 1
  end
  if not mind.answer then self.owing[mind.id] = nil end
end

---@param event Event
---@param notice fun(mind: table, weight: integer)
function Agenda:each_witness(event, notice)
  for i, id in ipairs(event.audience) do
    if self.minds[id] then notice(self.minds[id], event.speech and event.speech.weights[i] or event.weight) end
  end
end

local function add_weight(mind, weight) mind.weight = mind.weight + weight end

---A body's mailbox has lost the line that it was about to say.
---@param id integer
function Agenda:silence(id)
  if self.minds[id] then self.minds[id].saying = nil end
end

---@param report { arrivals: table[], events: Event[], stumbles: table[] }
function Agenda:take_in(report)
  for _, member in ipairs(report.arrivals) do
    self:meet(member.id)
  end
  for _, event in ipairs(report.events) do
    self:each_witness(event, add_weight)
    for _, job in ipairs(self.parts.jobs) do
      if job.witnessed then job.witnessed(event, self) end
    end
  end
  for _, stumble in ipairs(report.stumbles) do
    self:silence(stumble.body)
    local fate = not stumble.from and (self.minds[stumble.body] or {}).fate
    if fate then fate.failure = stumble.why end
  end
  for id in next, self.owing do
    self:drop_if_stale(self.minds[id], self.run.w.tick)
  end
end

---@param job Job
---@param mind table
---@return table? cause nothing if the job is not due
function Agenda:cause_of(job, mind)
  local run, me = self.run, self.run.by_id[mind.id]
  local last = mind.landed_at and mind.landed_at[job.name] or 0
  if job.enabled == false or me.mind and not job.for_any_mind or run.w.tick - last < (job.every or 0) then
    return nil
  end
  local cause = not job.due or run:look(me, job.due, me, run.w, mind, self)
  if cause and job.own and job.own.due then
    -- A replay asks this less often than the live run did, so nothing that it changes may last.
    local own = undo(run, me, function() return run:look(me, job.own.due, me, run.w, plain.data(self:own(me.id))) end)
    cause = job.due and own and cause or own
  end
  return type(cause) == "table" and plain.data(cause) or cause and {} or nil
end

---The first job of a pace that a body is due for.
---@param mind table
---@param pace? string
---@param ration? { calls: number, claimed: table<any, true> } what the budget has left, and what others' jobs claim
---@return Wanted?
function Agenda:first_due(mind, pace, ration)
  for _, job in ipairs(self.parts.jobs) do
    local calls = mind.driver == "" and (job.calls or 1) or 0
    local cause = job.pace == pace and not (ration and calls > ration.calls) and self:cause_of(job, mind)
    local claims = cause and job.asked and cause.claims or nil
    for _, claim in ipairs(ration and claims or {}) do
      cause = ration and not ration.claimed[claim] and cause
    end
    if cause then
      local template = self.parts.templates[job.name]
      local uses_rows = calls > 0
        and template ~= nil
        and self.parts.is_on.memory
        and prompt.has_slot(template, "memories")
      local since = type(cause.since) == "number" and cause.since or mind.free_at
      return {
        body = mind.id,
        job = job.name,
        calls = calls,
        since = since,
        is_urgent = cause.urgent == true,
        uses_rows = uses_rows,
        claims = claims,
      }
    end
  end
end

---What the world cannot go on without: a step from each policy, and an answer to each question.
---@param is_paused? boolean while it is, only questions are put
---@return Wanted[]
function Agenda:awaited(is_paused)
  local run, policies, turns = self.run, {}, {}
  for _, id in ipairs(self:bodies()) do
    local me, mind = run.by_id[id], self.minds[id]
    local wanted = me._asked and self:first_due(mind, "waits")
    if self:acts_every_tick(me) then
      local step = not is_paused and me._held ~= run.w.tick and { body = id, job = "plan", calls = 0 }
      policies[#policies + 1] = wanted or step or nil
    elseif wanted and not run:look(me, self.glance, self, me).menu[1] then
      self:take_default(me)
    else
      turns[#turns + 1] = wanted or nil
    end
  end
  for _, wanted in ipairs(turns) do
    policies[#policies + 1] = wanted
  end
  return policies
end

---@param a Wanted
---@param b Wanted
---@return boolean
local function line_before(a, b)
  if a.is_urgent ~= b.is_urgent then return a.is_urgent end
  return a.since < b.since or a.since == b.since and a.body < b.body
end

---Sorts the free bodies into those with a line to say, and those that may want something else, first in line first.
---What has happened to a body brings its turn forward only so far, so waiting always wins in the end.
---@param barred table<string, true> minds that may not be asked
---@param lines_only? boolean
---@return Wanted[] lines, table[] others
---@private
function Agenda:queues(barred, lines_only)
  local run, settings, lines, others, priority = self.run, self.settings, {}, {}, {}
  for _, id in ipairs(self:bodies()) do
    local me, mind = run.by_id[id], self.minds[id]
    local is_free = not (self.busy[id] or mind.saying or barred[mind.driver]) and (mind.not_before or 0) <= run.w.tick
    if is_free and not run.world.kind_named[me.kind].turns and not self:acts_every_tick(me) then
      local waited = run.w.tick - (mind.last_thought or -settings.priority_most_ticks - 1)
      local is_starving = mind.answer
        and not mind.answer.urgent
        and mind.free_at <= run.w.tick
        and waited > STARVING * self.seam.fresh_ticks
        and self:first_due(mind)
      local line = not is_starving and self:first_due(mind, "prompt")
      lines[#lines + 1] = line or nil
      if is_starving or not (line or mind.answer or lines_only) then
        others[#others + 1] = mind
        priority[mind] = waited + math.min(settings.priority_most_ticks, mind.weight * settings.priority_per_weight)
      end
    end
  end
  table.sort(lines, line_before)
  table.sort(others, function(a, b) return priority[a] > priority[b] or priority[a] == priority[b] and a.id < b.id end)
  return lines, others
end

---Who is due, one job to a body. An urgent answer goes first. Otherwise lines and plans, which use different models,
---take turns in short runs. The runs spare a server a change of model, and the turns keep either from starving.
---@param options { most?: integer, lines_only?: boolean, calls_left?: integer, barred?: string[] }
---@return Wanted[]
function Agenda:due(options)
  local ration, barred = { calls = options.calls_left or math.huge, claimed = {} }, {}
  for _, name in ipairs(options.barred or {}) do
    barred[name] = true
  end
  local lines, others = self:queues(barred, options.lines_only)
  local list, line_at, other_at = {}, 1, 1
  local was_line, in_a_row = self.shared.was_line or false, self.shared.in_a_row
  while #list < (options.most or math.huge) and (lines[line_at] or others[other_at]) do
    local line = lines[line_at]
    local wanted
    local stays = in_a_row < (was_line and self.settings.lines_in_a_row or self.settings.plans_in_a_row)
    local is_line = line ~= nil and (not others[other_at] or line.is_urgent or stays == was_line)
    if is_line then
      wanted, line_at = line.calls <= ration.calls and line, line_at + 1
    else
      wanted, other_at = self:first_due(others[other_at], nil, ration), other_at + 1
    end
    if wanted then
      list[#list + 1], ration.calls = wanted, ration.calls - wanted.calls
      for _, claim in ipairs(wanted.claims or {}) do
        ration.claimed[claim] = true
      end
      was_line, in_a_row = is_line, is_line == was_line and in_a_row + 1 or 1
    end
  end
  return list
end

---@param id integer
---@param job? Job none for a catch-up on vectors
---@param cause table
function Agenda:asked(id, job, cause)
  self.busy[id] = true
  if not job or job.pace == "waits" then return end
  local shared, is_line = self.shared, job.role == "hero"
  shared.was_line, shared.in_a_row = is_line, is_line == (shared.was_line or false) and shared.in_a_row + 1 or 1
  if job.asked then job.asked(cause, self) end
end

---@param id integer
---@param job? Job none for a catch-up, after which an owed answer's wait starts again
---@param landing? Landing none if the request failed
function Agenda:landed(id, job, landing)
  local mind, tick = self.minds[id], self.run.w.tick
  self.busy[id] = nil
  if not mind then return end
  if not job then
    if mind.answer then mind.answer.since = tick end
  elseif not landing then
    -- It goes to the back of the queue, so that one body's failures cannot hold up the rest.
    mind.not_before = tick + 1
    if job.pace == nil then mind.last_thought = tick + 1 - self.settings.wake_ticks end
  else
    if not job.keeps_place then
      mind.last_thought, mind.weight = tick, 0
    end
    if job.every then
      mind.landed_at = mind.landed_at or {}
      mind.landed_at[job.name] = tick
    end
    if job.landed then self.run:look(landing.body, job.landed, mind, landing, self) end
    if job.own and job.own.landed then
      local own = self:own(id)
      self.run:look(landing.body, job.own.landed, own, landing)
      -- What a job keeps must come back from a save as it went in.
      self.shared.own[id] = plain.data(own)
    end
  end
  self:drop_if_stale(mind, tick)
end

return Agenda
