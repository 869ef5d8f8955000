-- The world's random numbers: L'Ecuyer's combined generator of 1988, with a period near 2^61.
-- Every product stays below 2^53, so floats hold it exactly on every Lua.
local floor = math.floor

local M1, M2 = 2147483563.0, 2147483399.0

---@class Generator
---@field uniform fun(): number from 0 up to, but not including, 1
---@field random fun(low?: integer, high?: integer): number as `math.random`
---@field save fun(): number, number
---@field restore fun(a: number, b: number)

---@param seed integer
---@return Generator
return function(seed)
  -- The generator is linear, so near seeds would give related streams unless they are stirred first.
  local a, b = seed % 67108864.0, floor(seed / 67108864.0) + 0.0
  for round = 1, 8 do
    a = (a * 40014.0 + (b % 65521.0) * (a % 32749.0) + b + round * 12345.0) % (M1 - 1) + 1
    b = (b * 40692.0 + (a % 65519.0) * (b % 32719.0) + a) % (M2 - 1) + 1
  end

  local function uniform()
    a, b = (a * 40014.0) % M1, (b * 40692.0) % M2
    local z = a - b
    if z < 1 then z = z + (M1 - 1) end
    return (z - 1) / (M1 - 1)
  end

  local function random(low, high)
    if not low then return uniform() end
    if not high then
      low, high = 1, low
    end
    if low > high or floor(low) ~= low or floor(high) ~= high then
      error("math.random takes whole numbers, the lower one first", 0)
    end
    return floor(uniform() * (high - (low - 1.0))) + floor(low)
  end

  return {
    uniform = uniform,
    random = random,
    save = function() return a, b end,
    restore = function(saved_a, saved_b)
      a, b = saved_a + 0.0, saved_b + 0.0
    end,
  }
end
