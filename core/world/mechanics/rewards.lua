-- A body's reward for each tick, kept part by part in `_reward`.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local extrinsic = require("world.mechanics.extrinsic")
local faults = require("sandbox.faults")
local keys = require("keys")
local population = require("world.sim.population")
local shaping = require("world.mechanics.shaping")

local INTRINSIC = { weight = "number", novelty = "string|function?", modifiers = "names?" }
local NOVELTIES = { trainer = true, count = true }

---@param mechanics Mechanics
---@param name string
---@param written any
---@param place Place
---@return fun(me: Body): number
local function compile_modifier(mechanics, name, written, place)
  local what = 'modifier "' .. tostring(name) .. '"'
  expect.keys(what, written, { of = "name", ranges = "list" }, place)
  local read, highest = extrinsic.reader(mechanics, written.of, what, place), written.ranges[1]
  expect.value(what .. ": its first range", highest, "table", place, "ranges")
  for _, range in ipairs(written.ranges) do
    expect.keys(what .. ": each range", range, { min = "number", max = "number", multiplier = "number" }, place)
    if range.min >= range.max then faults.raise(what .. ": a range needs min below max", place, "ranges") end
    if range.min > highest.min then highest = range end
  end
  local ranges = written.ranges
  return function(me)
    local value = read(me)
    for i = 1, #ranges do
      local range = ranges[i]
      if value >= range.min and value < range.max then return range.multiplier end
    end
    return highest.multiplier
  end
end

---@param mechanics Mechanics
---@param written table
---@param place Place
---@return (fun(me: Body): number)? novelty nothing if it is the trainer's to measure
local function compile_novelty(mechanics, written, place)
  local run, novelty = mechanics.live, written.novelty or "trainer"
  expect.keys("intrinsic", written, INTRINSIC, place)
  if type(novelty) == "function" then
    return function(me) return novelty(me, run.w) end
  end
  expect.known("intrinsic", "novelty", novelty, NOVELTIES, place)
  if novelty == "trainer" then return nil end
  if not mechanics.world.space.cells then faults.raise("intrinsic: counting visits needs a grid", place, "novelty") end
  return function(me)
    local visits = run.kept.lasting.visits or {}
    run.kept.lasting.visits, visits[me._cell] = visits, (visits[me._cell] or 0) + 1
    return 1 / math.sqrt(visits[me._cell])
  end
end

---Divides by the standard deviation of all rewards so far, found by Welford's method.
---@param lasting table
---@param value number
---@return number
local function normalized(lasting, value)
  local seen = lasting.rewards or { count = 0.0, mean = 0.0, squares = 0.0 }
  local gap = value - seen.mean
  lasting.rewards, seen.count = seen, seen.count + 1
  seen.mean = seen.mean + gap / seen.count
  seen.squares = seen.squares + gap * (value - seen.mean)
  return seen.squares > 1e-12 and value / math.sqrt(seen.squares / seen.count) or value
end

---@param mechanics Mechanics
---@param declared Declaration
---@return table
local function compile(mechanics, declared)
  local place, problems = declared.place, mechanics.problems
  ---@type table<string, any>
  local reward = { modifiers = {}, terms = {}, modified = { extrinsic = {}, intrinsic = {} } }
  for _, name in ipairs(keys.sorted(declared.modifiers or {})) do
    local function modifier() return compile_modifier(mechanics, name, declared.modifiers[name], place) end
    table.insert(reward.modifiers, { name = name, value = problems:try(modifier) })
  end
  for _, key in ipairs({ "extrinsic", "intrinsic" }) do
    local written, at = declared[key], faults.narrow(place, key)
    problems:try(function()
      if not written then return end
      reward[key] = (key == "extrinsic" and extrinsic.compile or compile_novelty)(mechanics, written, at)
      reward.modified[key] = expect.list_of(type(written) == "table" and written.modifiers or nil)
      for _, name in ipairs(reward.modified[key]) do
        expect.known(key, "modifier", name, declared.modifiers or {}, at)
      end
    end)
  end
  local named = {}
  for _, written in ipairs(declared.shaping or {}) do
    problems:try(function()
      local term = shaping(mechanics, written, faults.narrow(place, "shaping"))
      if named[term.name] then
        faults.raise('two shaping terms are called "' .. term.name .. '". Name each', place, "shaping")
      end
      named[term.name], reward.terms[#reward.terms + 1] = true, term
    end)
  end
  local clip = declared.clip
  if clip and not (type(clip[1]) == "number" and type(clip[2]) == "number" and clip[1] < clip[2] and not clip[3]) then
    faults.raise("reward: clip is a lowest and a highest value, as in { -1, 1 }", place, "clip")
  end
  return reward
end

---@param so_far number
---@return table
local function nothing(so_far)
  -- stylua: ignore
  return {
    total = 0, extrinsic = 0, intrinsic = 0, intrinsic_weight = 0, adjustment = 0, retirement = 0, so_far = so_far,
    shaping = {}, modifiers = {},
  }
end

---@param mechanics Mechanics
return function(mechanics)
  local run, declared = mechanics.live, mechanics.design.reward
  local reward, rewarded =
    compile(mechanics, declared), population.kinds(mechanics.world, declared.kinds, "reward", declared.place)

  local modifiers, terms, own, novelty = reward.modifiers, reward.terms, reward.extrinsic, reward.intrinsic
  local of_own, of_novelty = reward.modified.extrinsic, reward.modified.intrinsic
  local weight, clip, normalizes = (declared.intrinsic or {}).weight or 0, declared.clip, declared.normalize

  local is_adjusted = clip or normalizes

  -- The record of the last tick is written over, since whoever reads it is given a copy.
  local function pay(me)
    local parts = me._reward or nothing(0)
    local multipliers, shaped, novelty_weight, all_terms = parts.modifiers, parts.shaping, weight, terms
    for i = 1, #modifiers do
      local modifier = modifiers[i]
      multipliers[modifier.name] = modifier.value(me)
    end
    for i = 1, #of_novelty do
      novelty_weight = novelty_weight * multipliers[of_novelty[i]]
    end
    local total = own and own(me) or 0
    for i = 1, #of_own do
      total = total * multipliers[of_own[i]]
    end
    parts.extrinsic, parts.intrinsic_weight = total, novelty_weight
    if novelty then
      parts.intrinsic = novelty_weight * novelty(me)
      total = total + parts.intrinsic
    end
    for i = 1, #all_terms do
      local term = all_terms[i]
      local value = term.measure(me)
      value = value == true and term.weight or value and value * term.weight or 0
      shaped[term.name], total = value, total + value
    end
    if is_adjusted then
      local sum = total
      if normalizes then total = normalized(run.kept.lasting, total) end
      if clip then total = math.min(math.max(total, clip[1]), clip[2]) end
      parts.adjustment = total - sum
    end
    me._reward, parts.total, parts.so_far = parts, total, parts.so_far + total
  end

  mechanics:offer("reward", function(_, me) return copy.clone(me._reward or nothing(0)) end)
  mechanics:on("left", function(me)
    me._reward = me._reward and nothing(me._reward.so_far)
    for _, kind in ipairs(rewarded) do
      if me._left and me.kind == kind.name then pay(me) end
    end
  end)
  mechanics:on("after", function()
    for k = 1, #rewarded do
      local bodies = rewarded[k].bodies
      for b = 1, #bodies do
        local me = bodies[b]
        run.acting = me
        if me.alive then pay(me) end
      end
    end
    run.acting = nil
  end)
end
