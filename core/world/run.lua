-- One run of a world. Its methods are all that a host, or a plain Lua program, needs to drive it.
local Body = require("world.values.body")
local Constants = require("world.save.constants")
local api = require("world.sim.api")
local compile_tick = require("world.sim.tick")
local copy = require("world.values.copy")
local dead = require("world.sim.dead")
local describe = require("world.views.describe")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local inputs = require("world.sim.inputs")
local measures = require("world.sim.measures")
local meters = require("world.sim.meters")
local plans = require("world.sim.plans")
local population = require("world.sim.population")
local read = require("world.views.reading")
local seam = require("world.sim.seam")
local setup = require("world.sim.setup")
local state = require("world.sim.state")
local steps = require("world.sim.steps")
local tracks = require("world.sim.tracks")
local turns = require("world.sim.turns")
local undo = require("world.sim.undo")

---@class Report What has happened since the last report was taken.
---@field events Event[]
---@field arrivals table[] bodies that have arrived, or left
---@field stumbles table[] planned steps that were refused when they came due
---@field samples { tick: integer, values: table<string, number> }[]
---@field tracks? Tracked[]
---@field patch? Patch what came of loading a save into a patched world
---@field printed string[]
---@field printed_at? integer[] the tick of each
---@field rows? integer how many the host will write for those events and tracks
---@field spoken? boolean whether the last tick held speech, which may leave a line owed
---@field minds? table what the host shows of them
---@field questions? table[] those that wait for an answer
---@field may_hold? boolean whether the stretch ended for the host's condition
---@field has_queries? boolean whether any wait for the game's answer
---@field unanswered? table<string, boolean> the queries that got no answer, and whether each had defaults
---@field tick? integer
---@field outcome? string

---@class Run Whatever in it changes as the run goes on belongs in the list of sim/state.lua.
---@field world Compiled
---@field w World
---@field generator Generator
---@field by_id table<integer, Body>
---@field by_name table<string, Body> by lower-case name
---@field next_id integer
---@field farthest_sight number
---@field sources Modules
---@field constants Constants
---@field opaque table<any, string> by name, the engine's objects and the world's caches, whose insides are no state
---@field dead { recent: integer, swept: integer } how many in `by_id` have died since the last sweep, and before it
---@field sample? Sample|false the measures that were last logged
---@field park? fun(it: table) with `enter`, what `state.swapper` gave, once something has had to be undone
---@field enter? fun(it: table)
---@field trail? Trail
---@field baseline? Baseline
---@field found_afresh fun(seed: integer): Run?, Sources, Fault?
---@field is_migrating? boolean
---@field minds? Minds
---@field kept table the state of the world's mechanics, each under a key of its own
---@field counts table
---@field report Report
---@field acting? Body
---@field changing? boolean whether a fault now would leave the world half changed
---@field tick_once fun()
---@field is_settling? boolean whether meters are being drained and clamped
---@field between_ticks boolean
---@field trace? Trace
---@field has_planned boolean until then, no mailbox need be looked in. It is no state, since true is always safe
---@field has_asked? boolean whether any body may still hold a question
---@field affordances_by_cell table<integer, Declaration[]> on a grid, an index of `kept.sites` in declared order
---@field senses? table<string, Writer> by kind, once a body has been observed
---@field varies_starts? boolean whether episodes may begin as `world:starts` says
---@field outcome? string
local Run = {}
Run.__index = Run

---@param run table with `world`, `generator` and `report`
---@param declared Declared
---@param saved? table an opened snapshot to go on from
---@param is_unedited? boolean whether the world is known to be the one that it was taken of
---@return Run
function Run.start(run, declared, saved, is_unedited)
  run.constants = Constants.new(run, declared)
  run.between_ticks, run.farthest_sight = true, 0
  run.has_planned = false
  run.w = api.new(setmetatable(run, Run))
  state.clear(run)
  run.opaque[run.w] = "w"
  run.constants:watch(run.w, "w")
  for name, member in next, run.w do
    if name ~= "state" and (type(member) == "table" or type(member) == "function") then
      run.opaque[member] = "w." .. name
      if type(member) == "table" then run.constants:watch(member, "w." .. name) end
    end
  end
  run.tick_once = compile_tick(run)
  for _, kind in ipairs(run.world.kinds) do
    run.farthest_sight = math.max(run.farthest_sight, kind.sight)
  end
  if saved then
    require("world.save.restore")(run, saved, is_unedited)
  else
    setup.lay_out(run)
  end
  return run
end

---Something from outside is about to change the world.
---@param run Run
local function begin_change(run)
  run.sample, run.changing = measures.unrepeatable(run), true
end

---Starts a new episode: everything is laid out afresh but what is persistent. The tick and the generator go on.
function Run:reset()
  self.changing = true
  setup.next_episode(self)
end

---Calls world code that only looks. Any random numbers that it draws are put back, so looking changes no digest.
---@param me? Body
---@param look function
---@return any, any
function Run:look(me, look, ...)
  local a, b = self.generator.save()
  local outer = self.acting
  self.acting = me
  local first, second = look(...)
  self.acting = outer
  self.generator.restore(a, b)
  return first, second
end

---Hands the run itself to a part of the core that a plain Lua program has attached.
---@generic T
---@param work fun(run: Run): T
---@return T
function Run:within(work) return work(self) end

---@return table<string, number>
function Run:measures() return measures.now(self) end

---@return Tracked[]
function Run:tracks()
  local list = {}
  tracks.read(self, list)
  return list
end

---Runs `ticks` ticks, or fewer if the world ends or `enough` says so after one of them.
---@param ticks integer
---@param enough? fun(): boolean?
function Run:advance(ticks, enough)
  if self.outcome then return end
  local w, world, trail = self.w, self.world, self.trail
  local is_sampled = world.measures[1] or world.tracking[1]
  meters.explaining(self, function()
    for _ = 1, ticks do
      self.tick_once()
      if is_sampled and (w.tick % world.measure_every == 0 or self.outcome) then
        -- Tracks come first, since a measure may reset what it counts.
        if world.tracking[1] then tracks.sample(self) end
        if world.measures[1] then measures.sample(self) end
      end
      if trail then trail:add_tick() end
      if self.outcome or enough and enough() then return end
    end
  end)
end

---@return Report
function Run:take_report()
  local report = self.report
  if self.minds then self.minds:take_in(report) end
  self.report, report.tick, report.outcome = state.empty_report(), self.w.tick, self.outcome
  report.questions = self.has_asked and turns.waiting(self) or nil
  report.has_queries = self:has_queries() or nil
  return report
end

---Puts a plan through the seam. An accepted plan replaces the body's old one.
---@param who string|integer
---@param proposed any
---@param grounding? Grounding from the reading that the plan answers; the present by default
---@return Verdict
function Run:propose(who, proposed, grounding)
  local me = grounding and self.by_id[who] or not grounding and population.named(self, who)
  if not me then return { ok = false, check = "reach", why = "the body is gone" } end
  local verdict, plan = self:look(
    me,
    function() return seam.judge(self, me, proposed, grounding or seam.grounding(self, me)) end
  )
  if self.trace then self.trace:judged(me, plan) end
  if plan then
    self.acting, me._asked = me, nil
    plans.deliver(self, me, plan)
    self.acting = nil
    if self.minds and not grounding then self.minds:overruled(me.id) end
  end
  return verdict
end

---Begins a trace, which changes this Lua's verbs for good.
---@param only? integer a body's id
function Run:follow_plans(only) self.trace = require("world.sim.trace").new(self, only) end

---@return TracedPlan[]
function Run:followed_plans() return self.trace and self.trace:plans_so_far() or {} end

---Gives up on a body's answer to its question.
---@param who string|integer
function Run:take_default(who) turns.take_default(self, population.named(self, who)) end

---Changes what drives a body. What `driver` leaves out goes back to the usual.
---@param who string|integer
---@param driver Driver
function Run:cast(who, driver) population.cast(self, population.named(self, who), driver) end

---@param who string|integer|Body
---@return Reading
function Run:reading(who)
  local me = population.named(self, who)
  return (self:look(me, function() return read(self, me) end))
end

---Calls `reading` or `command` for someone outside the run. No replay will repeat that, so what it changes is undone.
---@param who string|integer
---@param method string
---@return any
function Run:peek(who, method, name, words)
  local me = population.named(self, who)
  return undo(self, me, function() return self[method](self, me, name, words) end)
end

---@param who string|integer
---@return table[]
function Run:notes(who)
  local me, mechanics = population.named(self, who), self.world.mechanics
  return mechanics and mechanics.notes and mechanics.notes.shown(me) or {}
end

---What a policy is given: numbers, a mask over the world's actions, and the last tick's reward.
---@param who string|integer
---@return table
function Run:observe(who)
  local me = population.named(self, who)
  return (self:look(me, function() return require("world.views.senses").observation(self, me) end))
end

---@return table
function Run:inspect() return require("world.views.identity")(self) end

---@param who string|integer
---@return table
function Run:body(who) return copy.body(population.named(self, who), self.w.tick) end

---@param kind? string
---@return table[] living
function Run:bodies(kind)
  local bodies = population.living(self, kind)
  for i, body in ipairs(bodies) do
    bodies[i] = copy.body(body, self.w.tick)
  end
  return bodies
end

---@return table
function Run:state()
  local shown = {}
  for key, value in next, self.w.state do
    shown[copy.shown(key)] = copy.shown(value)
  end
  return shown
end

---@param name string
---@param given? table
---@return any result what the input returned, as plain data
function Run:send(name, given)
  local input = expect.known(self.world.name, "input", name, self.world.input_named)
  local values = inputs.read(self, expect.title("input", input), input.args, given)
  begin_change(self)
  local result = copy.shown(input.run(self.w, values))
  dead.sweep(self)
  return result
end

---What the world has asked of the game, and has had no answer to.
---@return { name: string, args: table, shown: table }[]
function Run:queries() return self:has_queries() and self.world.mechanics.queries:waiting() or {} end

---@return boolean
function Run:has_queries() return self.world.queries[1] ~= nil and self.kept.queries[1] ~= nil end

---@param answers { name: string, args?: table, answer?: table }[]
function Run:answer_queries(answers)
  if not self.world.queries[1] then faults.raise(self.world.name .. " has no queries. Declare one with world:query") end
  local give_them = self.world.mechanics.queries:match(answers)
  begin_change(self)
  give_them()
  dead.sweep(self)
end

---@param who string|integer
---@param profile string
function Run:set_profile(who, profile)
  local me, known = population.named(self, who), self.world.profiles
  for _, body in next, self.by_id do
    if body.profile then known[body.profile] = true end
  end
  expect.known("the law", "profile", profile, known)
  self.sample, me.profile = measures.unrepeatable(self), profile
end

---Stands up the body of the person at the console.
---@return integer id
function Run:add_player()
  local world, kind = self.world, self.world.kinds[1]
  for _, body in ipairs(population.living(self)) do
    if body.persona then kind = world.kind_named[body.kind] end
  end
  if not kind then faults.raise("this world has no kind of body for you to be. Declare one with world:kind") end
  begin_change(self)
  local me = world.player and world.player(self.w) or self.w:spawn(kind.name, { name = "you", called = "a stranger" })
  expect.value("what world:player returns", me, "body")
  me.player = true
  population.announce(self, me)
  return me.id
end

---@param who string|integer
---@param away boolean whether the player's habit drives the body
function Run:set_away(who, away)
  local me = population.named(self, who)
  me.away = away or nil
  population.announce(self, me)
  if not away then steps.interrupt(self, me) end
end

---Runs one of the world's console commands, which may look at the world and propose steps.
---@param who string|integer
---@param name string
---@param words string[]
---@return { text?: string, steps?: table[], again?: boolean }
function Run:command(who, name, words)
  local me, command =
    population.named(self, who), expect.known(self.world.name, "command", name, self.world.command_named)
  local result = self:look(me, function() return command.run(me, self.w, words) end)
  if type(result) ~= "table" then result = { text = result } end
  expect.keys(
    'what command "' .. name .. '" returns',
    result,
    { text = "string?", steps = "list?", again = "boolean?" },
    command.place
  )
  return copy.data(result)
end

---@param code string
---@param is_broken? boolean whether an error has left the world in mid-tick
---@return Evaluated
function Run:evaluate(code, is_broken) return require("world.evaluate").once(self, code, is_broken) end

---@param condition string
---@return Evaluated
function Run:holds(condition) return require("world.evaluate").holds(self, condition) end

---@return table
function Run:shapes() return require("world.views.shapes")(self) end

---@return table
function Run:describe() return describe.world(self.world) end

---@param who string|integer
---@param size { width: integer, height: integer }
---@return table
function Run:map(who, size)
  return (self:look(nil, function() return describe.map(self, population.named(self, who), size) end))
end

---What an onlooker is shown.
---@param part string one of the functions of views/scene.lua
---@param argument any
---@return any
function Run:show(part, argument)
  local show = (
    require("world.views.scene")[part]
    or require("world.views.life")[part]
    or require("world.views.seat")[part]
  )
  local function look()
    return (self:look(nil, function() return show(self, argument) end))
  end
  if self.world.space.calls_world then return undo(self, nil, look) end
  return look()
end

---@return table counts of body-ticks, of ticks on planned steps by verb, and of refusals by check
function Run:tally()
  local counts, living = copy.data(self.counts), population.living(self)
  -- A planned step is counted in full when it starts.
  for _, me in ipairs(living) do
    if me._planned and me._verb and me._until > self.w.tick then
      counts.planned_ticks[me._verb] = counts.planned_ticks[me._verb] - (me._until - self.w.tick)
    end
  end
  counts.alive = #living
  return counts
end

---@return string
function Run:digest() return require("world.values.digest")(require("world.save.flat_state").flatten(self).nodes) end

function Run:start_trail() self.trail = require("world.save.trail").new(self) end

---@return string[] digests one for each tick since `start_trail`
function Run:end_trail()
  local digests = self.trail.digests
  self.trail = nil
  return digests
end

---@return table<string, any>
function Run:listing() return require("world.save.flat_state").listing(self) end

---@return string bytes
function Run:snapshot() return require("world.save.snapshot").take(self) end

---For a host that can replay the run instead.
---@param is_restored? boolean whether it has just come from a snapshot, and so has nothing more to lose
---@return { snapshot?: string, obstacle?: Fault }
function Run:try_snapshot(is_restored)
  local bytes, obstacle = require("world.save.snapshot").attempt(self, is_restored and "ignore" or "refuse")
  return { snapshot = bytes, obstacle = obstacle }
end

---Where the run stood, for a fault raised just now.
---@return integer tick, string? body
function Run:whereabouts() return self.w.tick, self.acting and Body.name(self.acting) end

return Run
