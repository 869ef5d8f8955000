-- A 62-bit hash of a state. It tells runs apart; it is no defence against someone forging one.
-- Numbers count by value, so 1 is 1.0 and -0 is 0. Every product stays below 2^53.
local numbers = require("numbers")

local byte, floor, format, split, type, HUGE = string.byte, math.floor, string.format, numbers.split, type, math.huge

local TAG = { whole = 1, positive = 2, negative = 3, odd = 4, text = 5, yes = 6, no = 7, node = 8 }

---@param nodes Node[]
---@return string
return function(nodes)
  local a, b = 1.0, 2.0

  ---@param value number a whole number from 0 to 2^32
  local function mix(value)
    a = (a * 48271.0 + value + 1) % 2147483647.0
    b = (b * 69621.0 + a * 3.0 + value) % 2147483629.0
  end

  local function mix_number(x)
    if floor(x) == x and x > -2147483648.0 and x < 2147483648.0 then
      mix(TAG.whole)
      return mix(x + 2147483648.0)
    end
    if x ~= x or x == HUGE or x == -HUGE then return mix(TAG.odd + (x > 0 and 10 or x < 0 and 20 or 30)) end
    local high, low, power = split(x < 0 and -(x + 0.0) or x)
    mix(x < 0 and TAG.negative or TAG.positive)
    mix(high)
    mix(low)
    mix(power + 2000)
  end

  local function mix_all(values)
    mix(#values)
    for i = 1, #values do
      local value = values[i]
      local kind = type(value)
      if kind == "number" then
        mix_number(value)
      elseif kind == "string" then
        mix(TAG.text + 16.0 * #value)
        for at = 1, #value, 3 do
          local first, second, third = byte(value, at, at + 2)
          mix(first * 65536 + (second or 0) * 256 + (third or 0))
        end
      elseif kind == "table" then
        mix(TAG.node + 16.0 * value[1])
      else
        mix(value and TAG.yes or TAG.no)
      end
    end
  end

  for _, node in ipairs(nodes) do
    mix_all(node.list)
    mix_all(node.pairs)
  end
  return format("%08x%08x", floor(a), floor(b))
end
