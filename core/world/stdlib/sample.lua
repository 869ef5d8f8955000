-- Draws from the common distributions, with the same bits on every Lua.
local maths = require("world.stdlib.maths")

local sample = {}

---@alias Uniform fun(): number

---@param uniform Uniform
---@param low number
---@param high number
---@return number
function sample.uniform(uniform, low, high) return low + (high - low) * uniform() end

---@param uniform Uniform
---@param mean number
---@param deviation number
---@return number
function sample.normal(uniform, mean, deviation)
  local radius = math.sqrt(-2 * maths.log(1 - uniform()))
  return mean + deviation * radius * maths.cos(2 * math.pi * uniform())
end

---@param uniform Uniform
---@param mean number of the logarithm, as is the deviation
---@param deviation number
---@return number
function sample.lognormal(uniform, mean, deviation) return maths.exp(sample.normal(uniform, mean, deviation)) end

---@param uniform Uniform
---@param rate number
---@return number
function sample.exponential(uniform, rate) return -maths.log(1 - uniform()) / rate end

---@param uniform Uniform
---@param chance number
---@return boolean
function sample.bernoulli(uniform, chance) return uniform() < chance end

---@param uniform Uniform
---@param rate number
---@return integer
function sample.poisson(uniform, rate)
  local count, elapsed = 0, sample.exponential(uniform, 1)
  while elapsed < rate do
    count, elapsed = count + 1, elapsed + sample.exponential(uniform, 1)
  end
  return count
end

---@param uniform Uniform
---@param weights number[]
---@return integer index
function sample.categorical(uniform, weights)
  local total = 0
  for _, weight in ipairs(weights) do
    total = total + weight
  end
  local left = uniform() * total
  for i, weight in ipairs(weights) do
    left = left - weight
    if left < 0 then return i end
  end
  return #weights
end

return sample
