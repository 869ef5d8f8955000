-- How a value enters an observation. Every way is bounded, so that no input to a policy can run away.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local maths = require("world.stdlib.maths")

local max, min = math.max, math.min

---@alias Encoder fun(row: number[], value: any, peers?: number[]) appends the value's numbers to a row

local RANGE = { min = "number", max = "number" }

---@type table<string, { rules: table<string, string>, encode: fun(value: any, how: table, peers: number[]): any }>
local WAYS = {
  minmax = {
    rules = RANGE,
    encode = function(value, how) return (min(max(value, how.min), how.max) - how.min) / (how.max - how.min) end,
  },
  log_scaled = {
    rules = RANGE,
    encode = function(value, how)
      return maths.log(1 + min(max(value, how.min), how.max) - how.min) / maths.log(1 + how.max - how.min)
    end,
  },
  cyclical = {
    rules = { period = "positive" },
    encode = function(value, how)
      local angle = 2 * math.pi * value / how.period
      return { maths.sin(angle), maths.cos(angle) }
    end,
  },
  one_hot = {
    rules = { options = "list" },
    encode = function(value, how)
      local row = {}
      for i, option in ipairs(how.options) do
        row[i] = value == option and 1 or 0
      end
      return row
    end,
  },
  binary = {
    rules = { threshold = "number?" },
    encode = function(value, how)
      if type(value) == "number" then return value > (how.threshold or 0) and 1 or 0 end
      return value and 1 or 0
    end,
  },
  rank_scaled = {
    rules = {},
    encode = function(value, _, peers)
      local lower = 0
      for _, other in ipairs(peers) do
        if other < value then lower = lower + 1 end
      end
      return min(1, lower / max(1, #peers - 1))
    end,
  },
}

---@param written string|table
---@param what string
---@param place Place
---@param bounds? { min: number, max: number } for a way that is given none
---@return Encoder encoder, string way
return function(written, what, place, bounds)
  local how = type(written) == "string" and { type = written } or written
  local way, rules = expect.known(what, "bounded normalization", how.type, WAYS, place), { type = "string" }
  for key, rule in next, way.rules do
    rules[key] = bounds and way.rules == RANGE and rule .. "?" or rule
  end
  expect.keys(what .. ": normalize", how, rules, place)
  if way.rules == RANGE then
    how = { type = how.type, min = how.min or bounds and bounds.min, max = how.max or bounds and bounds.max }
    if how.min >= how.max then faults.raise(what .. ": normalize needs min below max", place, "normalize") end
  end
  return function(row, value, peers)
    local encoded = way.encode(value, how, peers or {})
    for _, number in ipairs(type(encoded) == "table" and encoded or { encoded }) do
      row[#row + 1] = number
    end
  end,
    how.type
end
