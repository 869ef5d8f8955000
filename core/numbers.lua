-- Numbers as text and as bits, built from + - * / and floor so that every Lua gives the same answer.
require("sound_jit")

local floor, format, rep, sub, gsub = math.floor, string.format, string.rep, string.sub, string.gsub
local HUGE = math.huge

local numbers = {}

-- Filled by multiplying, because `^` differs between runtimes.
local TWO, TEN = { [0] = 1.0 }, { [0] = 1.0 }
for power = 1, 1023 do
  TWO[power] = TWO[power - 1] * 2
end
for power = 1, 1074 do
  TWO[-power] = TWO[1 - power] / 2
end
for power = 1, 308 do
  TEN[power] = TEN[power - 1] * 10
end

---@type table<integer, number> 2 to each power from -1074 to 1023
numbers.TWO = TWO

---@param value any
---@return boolean
function numbers.is_finite(value) return type(value) == "number" and value > -HUGE and value < HUGE end

---@param value any
---@return boolean
function numbers.is_whole(value) return numbers.is_finite(value) and floor(value) == value end

local HAS_WIDE_INTEGERS = 65536 * 65536 > 0

---A whole number in the form that is quickest for exact arithmetic below 2^53: an integer where those are wide
---enough, since `%` on floats is slow, and otherwise a float.
---@param whole number
---@return number
function numbers.word(whole) return HAS_WIDE_INTEGERS and floor(whole) or whole + 0.0 end

---The largest power of two that is not above `x`.
---@param x number finite and above 0
---@return integer
function numbers.exponent(x)
  if x >= 0.00390625 and x < 256 then
    local power = x >= 16 and 7 or x >= 1 and 3 or -1
    while TWO[power] > x do
      power = power - 1
    end
    return power
  end
  local low, high = -1074, 1023
  while low < high do
    local middle = floor((low + high + 1) / 2)
    if TWO[middle] <= x then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

---Splits `x` exactly: x = (high * 2^28 + low) * 2^power. Each part fits a 32-bit integer.
---@param x number finite and above 0
---@return integer high, integer low, integer power
function numbers.split(x)
  local power = numbers.exponent(x)
  local scaled = x / TWO[power] * TWO[24]
  local high = floor(scaled)
  return high, floor((scaled - high) * TWO[28]), power - 52
end

---@param whole number from 0 to 2^53
---@return string
local function digits(whole)
  if whole < 1e9 then return format("%d", floor(whole)) end
  local high = floor(whole / 1e9)
  local low = whole - high * 1e9
  if low < 0 then
    high, low = high - 1, low + 1e9
  end
  return format("%d%09d", high, floor(low))
end

---@param text string digits
---@param decimals integer how many of them follow the point
---@return string
local function with_point(text, decimals)
  if decimals <= 0 then return text .. rep("0", -decimals) end
  local padded = rep("0", math.max(0, decimals + 1 - #text)) .. text
  return sub(padded, 1, -decimals - 1) .. "." .. sub(padded, -decimals)
end

---@param text string
---@return string
local function trimmed(text)
  if not string.find(text, ".", 1, true) then return text end
  return (gsub(gsub(text, "0+$", ""), "%.$", ""))
end

---@param x number
---@param power integer
---@return number
local function times_ten_to(x, power)
  if power > 300 then return x * TEN[300] * TEN[power - 300] end
  return power >= 0 and x * TEN[power] or x / TEN[-power]
end

---Like `%.14g`, except that whole numbers below 2^53 are written in full.
---@param x number
---@param precision? integer significant digits, 14 by default and 15 at most
---@return string
function numbers.text(x, precision)
  if x < 0 then return "-" .. numbers.text(-(x + 0.0), precision) end
  if x ~= x then return "nan" end
  if x == HUGE then return "inf" end
  if x < TWO[53] and floor(x) == x then return digits(x) end
  precision = precision or 14
  local power = floor(numbers.exponent(x) * 0.30102999566398)
  local scaled = floor(times_ten_to(x, precision - 1 - power) + 0.5)
  if scaled >= TEN[precision] then
    power = power + 1
    scaled = floor(times_ten_to(x, precision - 1 - power) + 0.5)
  end
  if power >= -4 and power < precision then return trimmed(with_point(digits(scaled), precision - 1 - power)) end
  return trimmed(with_point(digits(scaled), precision - 1))
    .. format(power < 0 and "e-%02d" or "e+%02d", math.abs(power))
end

---Like `%.1f`, with halves rounded away from zero.
---@param x number
---@param decimals integer
---@return string
function numbers.fixed(x, decimals)
  if x ~= x or math.abs(x) >= TWO[53] / TEN[decimals] then return numbers.text(x) end
  local scaled = floor(math.abs(x) * TEN[decimals] + 0.5)
  return (x < 0 and scaled > 0 and "-" or "") .. with_point(digits(scaled), decimals)
end

return numbers
