-- Shaping terms. Each gives a number, or says whether a test holds, and is multiplied by its weight.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local extrinsic = require("world.mechanics.extrinsic")
local faults = require("sandbox.faults")
local hours = require("world.mechanics.hours")
local keys = require("keys")
local population = require("world.sim.population")

---@alias Term fun(mechanics: Mechanics, term: table, what: string, place: Place): fun(me: Body): any

local NO_USE = { streak = 0, variety = 0, completed = {} }

---@type Term
local function approach(mechanics, term, what, place)
  local places, space, before = mechanics.places, mechanics.world.space, {}
  expect.known(what, "affordance or place", term.to, places and places.named or {}, place)
  local distance = term.metric and space:ruler(term.metric, what, place) or space.distance
  expect.known(what, "way to pay", term.pays or "progress", { progress = true, nearness = true }, place)
  local run, name, max_distance = mechanics.live, term.to, term.max_distance
  ---@cast places Places
  local function nearness(me)
    local sites = run.kept.sites
    local best, points = 0, sites and sites[name] or places:points(name)
    for i = 1, #points do
      local near = 1 - distance(me, points[i]) / max_distance
      if near > best then best = near end
    end
    return best
  end
  if term.pays == "nearness" then return nearness end
  mechanics:on("before", function()
    local living = population.living(run)
    before = {}
    for i = 1, #living do
      before[living[i]] = nearness(living[i])
    end
  end)
  return function(me) return before[me] and nearness(me) - before[me] or 0 end
end

---@type Term
local function completion(mechanics, term, what, place)
  expect.known(what, "affordance", term.affordance, copy.by_name(mechanics.design.affordances), place)
  return function(me)
    local use = me._use or NO_USE
    if term.latched then return use.name == term.affordance and use.completed[use.name] end
    return use.tick == mechanics.live.w.tick - 1 and use.completed[term.affordance]
  end
end

---@param test fun(value: number, level: number): boolean
---@return Term
local function levels(test)
  return function(mechanics, term, what, place)
    local names, readers = keys.sorted(term.levels), {}
    for i, name in ipairs(names) do
      readers[i] = extrinsic.reader(mechanics, name, what, place)
      expect.value(what .. ": " .. name, term.levels[name], "number", place, name)
    end
    return function(me)
      for i, name in ipairs(names) do
        if not test(readers[i](me), term.levels[name]) then return false end
      end
      return true
    end
  end
end

---@type table<string, { keys: table<string, string>, compile: Term }>
local TYPES = {
  approach = {
    keys = { to = "name", max_distance = "positive", pays = "string?", metric = "string?" },
    compile = approach,
  },
  completion = { keys = { affordance = "name", latched = "boolean?" }, compile = completion },
  at_least = { keys = { levels = "table" }, compile = levels(function(value, level) return value >= level end) },
  above = { keys = { levels = "table" }, compile = levels(function(value, level) return value > level end) },
  balance = {
    keys = { of = "names", within = "size" },
    compile = function(mechanics, term, what, place)
      local readers = {}
      for i, name in ipairs(expect.list_of(term.of)) do
        readers[i] = extrinsic.reader(mechanics, name, what, place)
      end
      return function(me)
        local low, high = math.huge, -math.huge
        for _, read in ipairs(readers) do
          low, high = math.min(low, read(me)), math.max(high, read(me))
        end
        return high <= low + term.within
      end
    end,
  },
  streak = {
    keys = { times = "count", affordance = "name?" },
    compile = function(mechanics, term, what, place)
      if term.affordance then completion(mechanics, term, what, place) end
      return function(me)
        local use = me._use or NO_USE
        return use.streak >= term.times and use.name == (term.affordance or use.name)
      end
    end,
  },
  diversity = {
    keys = { count = "count" },
    compile = function(_, term)
      return function(me) return (me._use or NO_USE).variety >= term.count end
    end,
  },
  timing = {
    keys = { affordance = "name", hours = "list", latched = "boolean?" },
    compile = function(mechanics, term, what, place)
      local has_used, windows =
        completion(mechanics, term, what, place), hours.compile(mechanics, term.hours, what, place)
      local clock = mechanics.clock
      return function(me) return clock and has_used(me) and hours.hold(windows, clock.hour(1), true) end
    end,
  },
  value = {
    keys = { of = "name|function" },
    compile = function(mechanics, term, what, place)
      if type(term.of) == "function" then return extrinsic.own(term.of, what, mechanics.live, place) end
      return extrinsic.reader(mechanics, term.of, what, place)
    end,
  },
}

---@param mechanics Mechanics
---@param written any
---@param place Place
---@return { name: string, weight: number, measure: fun(me: Body): any }
return function(mechanics, written, place)
  expect.value("a shaping term", written, "table", place)
  local kind = expect.known("shaping", "type", written.type, TYPES, place)
  local what, rules = 'shaping term "' .. written.type .. '"', copy.shallow(kind.keys)
  rules.type, rules.weight, rules.name, place = "string", "number", "name?", faults.narrow(place, written.type)
  expect.keys(what, written, rules, place)
  local measure = kind.compile(mechanics, written, what, place)
  return { name = written.name or written.type, weight = written.weight, measure = measure }
end
