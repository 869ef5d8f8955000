-- Many independent runs of one world, stepped together for a learner. src/learn/env/ reads the numbers that it gives.
--
-- A lane as it stands is its episode's number and sites, and for each learner ABSENT, or GOING_ON and its senses.
-- A lane's step is, for each learner, ABSENT, or else: its status, reward and novelty weight; if that status is an
-- ending, its life and its episode's reward; and its senses. If none goes on, the next episode follows, as it stands.
local actions = require("world.views.actions")
local compile_tick = require("world.sim.tick")
local contract = require("world.views.senses.contract")
local doubles = require("doubles")
local faults = require("sandbox.faults")
local lane = require("world.lanes.lane")
local learners = require("world.lanes.learners")
local meters = require("world.sim.meters")
local numbers = require("numbers")
local senses = require("world.views.senses")
local state = require("world.sim.state")

local ABSENT, GOING_ON, TERMINATED, TRUNCATED = 0, 1, 2, 3
local MOST_STEPS_UNWATCHED = 1024
-- A string of doubles crosses to the host far faster than a list. No UTF-8 starts as this does, which has the host
-- keep the rest as bytes. It is as long as a double, so that they stay aligned.
local RAW = string.rep(string.char(255), 8)
local UNPAID = { total = 0, intrinsic_weight = 0, so_far = 0 }

---@param world Compiled
local function check_learnable(world)
  local place = world.design.world.place
  if not world.design.reward then
    faults.raise(world.name .. " has no reward, so there is nothing to learn. Declare one with world:reward", place)
  end
  if not actions.list(world)[1] then
    local advice = "Declare a verb that names no body, place or text, or give world.new moves = true"
    faults.raise(world.name .. " has no action for a policy to take. " .. advice, place)
  end
end

---@param run Run
local function check_nothing_shared(run)
  local change = run.constants:hidden_change({})
  if change then faults.raise("lanes share a world's code, and would upset each other: " .. change.message, change) end
end

---@param run Run
---@return table<string, function>
return function(run)
  local world, w = run.world, run.w
  -- Each lane has a founding of its own.
  run.baseline = nil
  local park, enter = state.swapper(run)
  local methods, all, out = {}, {}, {} ---@type table<string, function>, Lane[], number[]
  local chosen, writers, propose, last_tick ---@type Learner[], table<string, Writer>, function, number
  local current ---@type Lane?
  local steps, next_look = 0, 1

  ---@param it Lane entered
  ---@param n integer
  ---@return integer
  local function write_standing(it, n)
    out[n + 1] = it.episode
    n = senses.sites(run, out, n + 1)
    for _, me in ipairs(it.learners) do
      n = n + 1
      out[n], run.acting = me and GOING_ON or ABSENT, me or nil
      if me then n = writers[me.kind](me, out, n) end
    end
    run.acting = nil
    return n
  end

  ---@param it Lane
  local function begin(it)
    lane.begin(it, run)
    learners.cast(run, chosen, it.learners)
    park(it)
  end

  ---@param me Body
  ---@return integer status, string ending
  local function ending_of(me)
    if not me.alive then return TERMINATED, me._left and "left" or "died" end
    if run.outcome and not (me._retired and run.outcome == "retired") then return TERMINATED, run.outcome end
    if me._retired or w.tick >= last_tick then return TRUNCATED, "retired" end
    return TERMINATED, "ended"
  end

  ---@param n integer
  ---@param endings? string[]
  ---@return table
  local function answer(n, endings)
    local printed = run.report.printed
    current, run.report = nil, state.empty_report()
    return { numbers = RAW .. doubles.bytes_of_list(out, n), endings = endings, printed = printed[1] and printed }
  end

  ---@param work fun(it: Lane, index: integer)
  ---@return table
  local function standing_after(work)
    local n = 0
    run.changing = true
    for index, it in ipairs(all) do
      current = it
      work(it, index)
      n = write_standing(it, n)
    end
    return answer(n)
  end

  ---@param options { first: integer, count: integer, learners?: string[], varied: boolean, episode_ticks?: integer }
  function methods.open(options)
    check_learnable(world)
    if options.varied and not world.design.starts then
      faults.raise(world.name .. " declares no varied starts. Add world:starts, or use the normal ones", faults.GIVEN)
    end
    chosen = learners.choose(run, options.learners)
    writers, propose = senses.writers(run), learners.proposer(run, #chosen)
    last_tick, run.varies_starts = options.episode_ticks or math.huge, options.varied
    run.has_planned = true
    local episode, labels = world.design.episode, {}
    for i, learner in ipairs(chosen) do
      labels[i] = learner.label
    end
    for i = 1, options.count do
      all[i] = { number = options.first + i - 1, first_seed = 0, episode = -1, learners = {} }
    end
    -- No one reads a lane's memories, so no one need witness anything.
    run.farthest_sight = 0
    for _, verb in ipairs(world.verbs) do
      if not verb.speech then verb.memory = nil end
    end
    return {
      contract = contract.described(world),
      learners = labels,
      idle = learners.idle_action(world),
      episode_ticks = episode and episode.ticks,
    }
  end

  ---Starts each lane's next episode.
  ---@param first_seeds? number[] with these, every lane starts over
  function methods.reset(first_seeds)
    return standing_after(function(it, index)
      if first_seeds then
        it.first_seed, it.episode = first_seeds[index], -1
      else
        enter(it)
      end
      begin(it)
    end)
  end

  ---@param ids integer[] an action for each learner of each lane
  ---@return table
  local function step_all(ids)
    local n, row, endings, count, into = 0, 0, {}, #chosen, out
    local tick_once = run.tick_once
    run.changing = true
    for index = 1, #all do
      local it, goes_on = all[index], false
      local bodies = it.learners
      current = it
      enter(it)
      for i = 1, count do
        local me = bodies[i]
        if me then propose(me, ids[row + i], i) end
      end
      tick_once()
      -- Before the senses, so that whatever a mask draws from the generator is put back.
      park(it)
      local is_over = run.outcome or w.tick >= last_tick or run.kept.between_episodes
      for i = 1, count do
        local me = bodies[i]
        if me then
          local paid = me._reward or UNPAID
          into[n + 2], into[n + 3] = paid.total, paid.intrinsic_weight
          if me.alive and not is_over then
            into[n + 1], goes_on = GOING_ON, true
            n = n + 3
          else
            into[n + 1], endings[#endings + 1] = ending_of(me)
            into[n + 4], into[n + 5], bodies[i] = w.tick, paid.so_far, false
            n = n + 5
          end
          run.acting = me
          n = writers[me.kind](me, into, n)
        else
          n = n + 1
          into[n] = ABSENT
        end
      end
      row, run.acting = row + count, nil
      if not goes_on then
        begin(it)
        n = write_standing(it, n)
      end
    end
    return answer(n, endings[1] and endings)
  end

  ---@param ids integer[]
  function methods.step(ids)
    local stepped = meters.explaining(run, function() return step_all(ids) end)
    steps = steps + 1
    -- A look costs more than a step, so looks thin out.
    if steps == next_look then
      next_look = math.min(2 * steps, steps + MOST_STEPS_UNWATCHED)
      check_nothing_shared(run)
    end
    return stepped
  end

  ---@param difficulty? number the world's own by default
  function methods.set_difficulty(difficulty)
    difficulty = difficulty or world.design.world.difficulty
    for _, meter in ipairs(world.meters) do
      meters.set_drain(meter, difficulty)
    end
    run.tick_once = compile_tick(run)
  end

  ---@return table[]
  function methods.save()
    local saved = {}
    for index, it in ipairs(all) do
      enter(it)
      saved[index] = lane.save(it, run)
    end
    return saved
  end

  ---@param saved table[]
  function methods.load(saved)
    return standing_after(function(it, index)
      lane.load(it, run, saved[index])
      park(it)
    end)
  end

  ---@return string words to end a fault's message with
  function methods.whereabouts()
    if not current then return "" end
    local seed = numbers.fixed(current.first_seed + current.episode, 0)
    return " (lane " .. numbers.text(current.number) .. ", in the episode of seed " .. seed .. ")"
  end

  return methods
end
