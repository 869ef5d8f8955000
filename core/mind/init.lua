-- Minds for a Lua program with no host. It does no I/O: the program takes requests, and hands the answers back when it
-- has them. This does for minds.lua what the host's scheduler does.
--
--   local run = require("mind").found("worlds/village")
--   run:advance(1)
--   for _, request in ipairs(run:requests()) do run:answer(request, my_model(request)) end
local Memory = require("mind.memory")
local Minds = require("mind.minds")
local asking = require("world.sim.turns")
local codec = require("codec")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local json = require("json")
local plain = require("world.values.copy")
local population = require("world.sim.population")
local read_tape = require("mind.tape")
local saves = require("mind.saves")
local servers = require("mind.servers")
local settings = require("mind.settings")
local thinking = require("ports.thinking")
local world = require("world")

---@class Request: ports.Call One call for the program to make.
---@field body integer
---@field name string
---@field job string
---@field server? string
---@field request? table fields to add to its body or, with `json.null`, to drop

---@alias Answer { text: string, cut?: boolean, thinking?: string }

---@class Flight: { seq: integer, tick: integer, body: integer, name: string, job: string, rows: integer }
---@field thinking? string the model's latest

---@class Scheduler
---@field run Run
---@field minds Minds
---@field memory Memory
---@field tape? Tape
---@field state { asked: integer, stirred: boolean, hold_until: integer, failures: integer, flights: Flight[] }
---@field untaken Request[]
---@field unanswered table<Request, Flight>
---@field verdicts table[] since the last report, as are `faults`
---@field faults table[]
local Scheduler = {}
Scheduler.__index = Scheduler

local MOST_BACKOFF_WAKES = 8
local SNAPSHOT_VERSION = 1

---@type table<string, fun(run: Run, input: table)>
local INPUTS = {
  propose = function(run, input) run:propose(input.who, input.steps) end,
  send = function(run, input) run:send(input.name, input.args) end,
  answers = function(run, input) run:answer_queries(input.answers) end,
  eval = function(run, input) run:evaluate(input.code) end,
  profile = function(run, input) run:set_profile(input.who, input.profile) end,
  cast = function(run, input) run:cast(input.who, input.driver) end,
  pass = function(run, input) run:take_default(input.who) end,
  player = function(run) run:add_player() end,
  away = function(run, input) run:set_away(input.who, input.away) end,
  -- A tape holds no askings for the time that its minds were paused.
  pause = function() end,
}

---Brings the rows and the agenda up to date with the world.
function Scheduler:take_in() self.minds:take_in(self.run.report) end

---@param ask Ask
---@return Flight? flight none if there is no such body
function Scheduler:begin(ask)
  local begun = self.minds:begin({ ask })[1]
  if not begun then return nil end
  local flight = { seq = ask.seq, tick = self.run.w.tick, body = begun.body, job = ask.job }
  flight.name, flight.rows = self.minds:occasion(ask.seq).reading.name, #self.memory:of(begun.body)
  self.state.flights[ask.seq], self.state.asked = flight, math.max(self.state.asked, ask.seq)
  return flight
end

---@param flight Flight
---@param result? Result
---@param why? string there is no result
function Scheduler:land(flight, result, why)
  local state, thought, tick = self.state, self.minds.config.thought, self.run.w.tick
  local entry = plain.shallow(self.minds:land(flight.seq, result) or {}) ---@type table
  entry.tick, entry.body, entry.name, entry.job = tick, flight.body, flight.name, flight.job
  entry.thinking = flight.thinking
  self:take_in()
  state.flights[flight.seq], state.stirred = nil, true
  if not result then
    -- One failure costs only its own turn. More in a row mean that the server is in trouble, and the asking backs off.
    state.hold_until = tick + thought.wake_ticks * math.min(MOST_BACKOFF_WAKES, state.failures)
    state.failures, entry.why = state.failures + 1, why
    return table.insert(self.faults, entry)
  end
  state.failures, entry.steps = 0, result.steps
  if entry.ok ~= nil then table.insert(self.verdicts, entry) end
  for _, statement in ipairs(entry.ok and result.statements or {}) do
    local row = { tick = tick, body = flight.body, text = statement.text, weight = thought.reflection_weight }
    row.event = flight.job == "reflect" and "reflection" or flight.job
    self.memory:conclude(row, statement.evidence)
  end
end

---@param step table the last of a job
---@return Result
local function result_of(step)
  local result = json.decode(step.json)
  result.recalled = step.shown
  return result
end

---Takes a job on until it needs a model, or has a result.
---@param flight Flight
---@param answer? Answer
function Scheduler:think(flight, answer)
  local step = self.minds:step(flight.seq, answer)
  while step.type == "recall" do
    step = self.minds:step(flight.seq, self.memory:recall(flight, step.query, self.minds.config.thought))
  end
  if step.type ~= "chat" then return self:land(flight, step.json and result_of(step), step.message) end
  local request = plain.data(step.chat)
  request.body, request.name, request.job = flight.body, flight.name, flight.job
  settings.apply(self.minds.config.models, self.minds.parts.job_named[flight.job].role or "small", request)
  self.unanswered[request] = flight
  table.insert(self.untaken, request)
end

---@return integer
function Scheduler:free_slots() return self.minds.config.thought.in_flight - #self.minds:unlanded() end

---@param list Wanted[]
function Scheduler:ask(list)
  for _, wanted in ipairs(list) do
    if self:free_slots() > 0 and not self.minds.agenda.busy[wanted.body] then
      self:think(self:begin({ seq = self.state.asked + 1, body = wanted.body, job = wanted.job }) --[[@as Flight]])
    end
  end
end

---@return boolean whether the next tick may run
function Scheduler:hand_out()
  local run, state = self.run, self.state
  local awaited = run.has_asked and self.minds:awaited() or {}
  self:ask(awaited)
  if awaited[1] then return false end
  for _, question in ipairs(run.has_asked and asking.waiting(run) or {}) do
    if run.by_id[question.body].player and not run.by_id[question.body].away then return false end
  end
  if state.stirred or run.w.tick % self.minds.config.thought.wake_ticks == 0 then
    state.stirred = false
    local most = run.w.tick >= state.hold_until and self:free_slots() or 0
    if most > 0 then self:ask(self.minds:due({ most = most })) end
  end
  return true
end

---Makes the askings and landings that a tape has for this tick. No job is chosen, and no prompt is made.
---@param tape Tape
---@return true
function Scheduler:follow(tape)
  local run, minds = self.run, self.minds
  local function lost(why)
    local is_over = run.w.tick >= tape.last_tick
    faults.raise(why .. (is_over and ". It has run out" or ". Use the world, seed and params that it was made with"))
  end
  for _, record in ipairs(tape.timeline[run.w.tick] or {}) do
    local flight = self.state.flights[record.seq]
    if record.type == "ask" and not flight then
      local ask = { seq = record.seq, body = record.id or record.body, job = record.job, is_format_1 = not record.id }
      if not self:begin(ask) then lost("the tape asks " .. record.body .. ", and there is no such body") end
    elseif record.type == "landing" and flight and record.failure then
      self:land(flight, nil, record.failure.message)
    elseif record.type == "landing" and flight then
      self:land(flight, record.result or result_of(minds:migrated(record.seq, record.calls)))
    end
  end
  for _, wanted in ipairs(run.has_asked and minds:awaited(true) or {}) do
    local me = run.by_id[wanted.body]
    if not minds.agenda:acts_every_tick(me) then lost("the tape holds no answer for " .. run:body(me.id).name) end
  end
  return true
end

function Scheduler:apply_inputs()
  for _, record in ipairs(self.tape and self.tape.inputs[self.run.w.tick] or {}) do
    expect.known("the tape", "input", record.input.type, INPUTS)(self.run, record.input)
  end
  self:take_in()
end

---Runs `ticks` ticks, or fewer if the world ends or has to wait for an answer.
---@param ticks integer
---@return Report|table report with `verdicts`, `faults` and `is_waiting`
function Scheduler:advance(ticks)
  expect.value("the ticks to advance", ticks, "number")
  local run, is_waiting = self.run, false
  run.changing = true
  self:take_in()
  for _ = 1, ticks do
    is_waiting = not run.outcome and not (self.tape and self:follow(self.tape) or self:hand_out())
    if run.outcome or is_waiting then break end
    run:advance(1)
    self:apply_inputs()
  end
  local report = run:take_report() --[[@as table]]
  report.verdicts, report.faults, report.is_waiting, report.minds = self.verdicts, self.faults, is_waiting, nil
  self.verdicts, self.faults = {}, {}
  return report
end

---@return Request[] those that have not been taken before
function Scheduler:requests()
  local requests = self.untaken
  self.untaken = {}
  return requests
end

---@param request Request
---@param answer? Answer|string none if the call failed
---@param why? string it failed
function Scheduler:answer(request, answer, why)
  local flight = self.unanswered[request or false]
  if not flight then faults.raise("run:answer takes a request from this run's run:requests(), and only once") end
  expect.value("an answer", answer, "string|table?")
  answer = type(answer) == "string" and { text = answer } or answer
  if answer then expect.keys("an answer", answer, { text = "string", cut = "boolean?", thinking = "string?" }) end
  self.unanswered[request], self.run.changing = nil, true
  self:take_in()
  if not answer then return self:land(flight, nil, why or "the call failed") end
  local said = { cut = answer.cut or false }
  said.text, said.thinking = thinking.split(answer.text, answer.thinking)
  flight.thinking = said.thinking or flight.thinking
  local fault = thinking.why_unanswered(said)
  if fault then return self:land(flight, nil, fault) end
  self:think(flight, { text = request.schema and thinking.json_in(said.text) or said.text, cut = said.cut })
end

---@param who string|integer
---@return Row[]
function Scheduler:memories(who)
  self:take_in()
  return plain.data(self.memory.streams[who] or self.memory:of(population.named(self.run, who).id))
end

---@return string bytes
function Scheduler:snapshot()
  self:take_in()
  local saved = { minds_version = SNAPSHOT_VERSION, world = self.run:snapshot(), seed = self.minds.config.seed }
  saved.minds, saved.memory, saved.state = self.minds:state(), plain.data(self.memory), self.state
  return codec.encode(saved)
end

---@param run Run
---@param config MindConfig
---@param saved table what `snapshot` wrote, or nothing of it
---@param tape? Tape
---@return Scheduler
function Scheduler.new(run, config, saved, tape)
  local self = setmetatable({ run = run, tape = tape, untaken = {}, unanswered = {}, verdicts = {} }, Scheduler)
  self.minds, self.memory, self.faults = Minds.attach(run, config, saved.minds), Memory.new(saved.memory), {}
  self.state = saved.state or { asked = 0, stirred = true, hold_until = 0, failures = 0, flights = {} }
  function self.minds.on_event(event)
    self.memory:witness(event)
    if event.speech and event.speech.to then self.state.stirred = true end
  end
  if tape and tape.header.world ~= run.world.name then
    faults.raise('this is a tape of "' .. tape.header.world .. '", not of "' .. run.world.name .. '"')
  end
  if not saved.state then self:apply_inputs() end
  -- What was in flight at the snapshot is asked again. A tape's catch-up on vectors is no job, and has nothing to ask.
  for _, seq in ipairs(tape and {} or self.minds:unlanded()) do
    local flight = self.state.flights[seq]
    if self.minds.parts.job_named[flight.job] then
      self:think(flight)
    else
      self:land(flight, {})
    end
  end
  return self
end

---@param options table
---@param header? table a tape's
---@return MindConfig config all but its seed
local function config_of(options, header)
  if not header then
    local models, thought = settings.models(options.models), settings.thought(options.thought)
    return { models = models, thought = thought, has_models = true, minds = {} }
  end
  for _, name in ipairs({ "seed", "models", "thought" }) do
    if options[name] then faults.raise("a tape has its own `" .. name .. "`. Leave that out, or leave out `tape`") end
  end
  local minds = {}
  for _, name in ipairs(header.minds) do
    minds[name] = (header.policies or {})[name] and "tick" or "due"
  end
  local models = header.models or settings.models()
  return { models = models, thought = header.thought, has_models = header.models ~= nil, minds = minds }
end

---@param bytes? string
---@return table saved what `snapshot` wrote. Any other bytes are for the world to take up or refuse
local function opened(bytes)
  local is_decoded, saved = pcall(codec.decode, bytes or codec.encode(false))
  if not (is_decoded and type(saved) == "table" and saved.minds_version) then return { world = bytes } end
  if saved.minds_version > SNAPSHOT_VERSION then faults.raise("this snapshot is from a newer Moonvale. Upgrade") end
  return saved
end

local mind = { ollama = servers.ollama, openai = servers.openai, server = servers.named }

local OPTIONS = plain.shallow(world.OPTIONS)
OPTIONS.models, OPTIONS.thought, OPTIONS.tape = "table?", "table?", "string?"

---As `found` of `require("world")`, for a run in which each body with a persona thinks. docs/minds-in-lua.md has its
---options and methods.
---@param path string
---@param given? table
---@return table run
function mind.found(path, given)
  expect.keys("the options of found", given or {}, OPTIONS)
  local options = plain.shallow(given or {})
  local contents = world.opened(options)
  local tape = options.tape and read_tape(options.tape)
  local saved = options.save and saves.read(contents) or opened(options.snapshot)
  local header = tape and tape.header
  local config = config_of(options, header)
  config.seed = contents.seed or saved.seed or header and header.seed or options.seed or 1
  options.seed, options.snapshot = config.seed, saved.world
  options.models, options.thought, options.tape = nil, nil, nil

  local run = world.found(path, options, header and header.params, contents)
  local scheduler = run:within(function(inner) return Scheduler.new(inner, config, saved, tape) end)
  run.last_tick = tape and tape.last_tick
  for _, name in ipairs({ "advance", "requests", "answer", "memories", "snapshot" }) do
    run[name] = function(self, first, second, third)
      if self ~= run then error("write run:" .. name .. "(…) with a colon, not a dot", 2) end
      return run:within(function() return scheduler[name](scheduler, first, second, third) end)
    end
  end
  local save = run.save
  function run.save(...)
    run:within(function() saves.write(scheduler, contents) end)
    return save(...)
  end
  return run
end

return mind
