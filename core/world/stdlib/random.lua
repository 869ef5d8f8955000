-- The world's random numbers: L'Ecuyer's combined generator of 1988, with a period near 2^61.
-- Every product stays below 2^53, so floats hold it exactly on every Lua.
local word = require("numbers").word

local floor = math.floor

local M1, M2, A1, A2 = word(2147483563), word(2147483399), word(40014), word(40692)

---@class Generator
---@field uniform fun(): number from 0 up to, but not including, 1
---@field random fun(low?: integer, high?: integer): number as `math.random`
---@field below fun(count: integer): integer from 0 to count - 1, for a count far below 2^31
---@field shuffle_in fun(order: any[], length: integer, items: any[], count: integer): integer the new length
---@field save fun(): number, number
---@field restore fun(a: number, b: number)
---@field resume fun(a: number, b: number) as `restore`, for just what `save` gave on this Lua

---@param seed integer
---@return Generator
return function(seed)
  -- The generator is linear, so near seeds would give related streams unless they are stirred first.
  local a, b = seed % 67108864.0, floor(seed / 67108864.0) + 0.0
  for round = 1, 8 do
    a = (a * 40014.0 + (b % 65521.0) * (a % 32749.0) + b + round * 12345.0) % (M1 - 1) + 1
    b = (b * 40692.0 + (a % 65519.0) * (b % 32719.0) + a) % (M2 - 1) + 1
  end

  a, b = word(a), word(b)
  local span = M1 - 1

  -- The step is written out wherever it is used, since a call would cost as much as the step.
  local function uniform()
    local x, y = a * A1 % M1, b * A2 % M2
    a, b = x, y
    return (x > y and x - y - 1 or x - y - 1 + span) / span
  end

  local function below(count)
    local x, y = a * A1 % M1, b * A2 % M2
    a, b = x, y
    return (x < y and x - y + span or x - y) % count
  end

  -- Adds items to a list that is in random order, and leaves it so.
  local function shuffle_in(order, length, items, count)
    local x, y, a1, a2, m1, m2 = a, b, A1, A2, M1, M2
    for i = 1, count do
      x, y = x * a1 % m1, y * a2 % m2
      local last = length + i
      local at = (x < y and x - y + m1 or x - y) % last + 1
      order[last] = order[at] or false
      order[at] = items[i]
    end
    a, b = x, y
    return length + count
  end

  local function random(low, high)
    if low then
      if not high then
        low, high = 1, low
      end
      local first = floor(low)
      if low > high or first ~= low or floor(high) ~= high then
        error("math.random takes whole numbers, the lower one first", 0)
      end
      return floor(uniform() * (high - (low - 1.0))) + first
    end
    local x, y = a * A1 % M1, b * A2 % M2
    a, b = x, y
    return (x > y and x - y - 1 or x - y - 1 + span) / span
  end

  return {
    uniform = uniform,
    random = random,
    below = below,
    shuffle_in = shuffle_in,
    save = function() return a, b end,
    resume = function(saved_a, saved_b)
      a, b = saved_a, saved_b
    end,
    restore = function(saved_a, saved_b)
      a, b = word(saved_a), word(saved_b)
    end,
  }
end
