-- Trigonometry, exponentials and logarithms from + - * / and sqrt, the only operations that give the same
-- bits on every Lua. Each reduces its argument and sums a series; results are within a few units in the last place.
local numbers = require("numbers")

local abs, floor, sqrt, HUGE, PI, TWO = math.abs, math.floor, math.sqrt, math.huge, math.pi, numbers.TWO

local maths = {}

-- Split in parts whose product with a small whole number is exact.
local HALF_PI_1, HALF_PI_2, HALF_PI_3 = 1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21
local LN2_1, LN2_2 = 0.6931471803691238, 1.9082149292705877e-10

---@param x number
---@param quarter_turns integer added to the angle
---@return number
local function sine(x, quarter_turns)
  local k = floor(x / (PI / 2) + 0.5) + 0.0
  local r = x - k * HALF_PI_1 - k * HALF_PI_2 - k * HALF_PI_3
  local quadrant, square, sum = (k + quarter_turns) % 4, r * r, 1.0
  local is_sine = quadrant % 2 == 0
  for n = is_sine and 19 or 18, 2, -2 do
    sum = 1 - sum * square / (n * (n - 1))
  end
  if is_sine then sum = sum * r end
  return quadrant < 2 and sum or -sum
end

---@param x number
---@return number
function maths.sin(x) return sine(x, 0) end

---@param x number
---@return number
function maths.cos(x) return sine(x, 1) end

---@param x number
---@return number
function maths.tan(x) return sine(x, 0) / sine(x, 1) end

---@param x number
---@return number
function maths.exp(x)
  if x ~= x then return x end
  if x > 709.78 then return HUGE end
  if x < -745 then return 0.0 end
  local k = floor(x / (LN2_1 + LN2_2) + 0.5)
  local r, sum = x - k * LN2_1 - k * LN2_2, 1.0
  for n = 14, 1, -1 do
    sum = 1 + sum * r / n
  end
  local half = floor(k / 2)
  return sum * TWO[half] * TWO[k - half]
end

---z + z^3/3 + z^5/5 and so on, with alternating signs when `square` is negative.
---@param z number at most 0.2 in size
---@param square number
---@return number
local function odd_series(z, square)
  local sum = 0.0
  for n = 25, 1, -2 do
    sum = 1 / n + sum * square
  end
  return z * sum
end

---@param x number
---@param base? number
---@return number
function maths.log(x, base)
  if base then
    local ratio = maths.log(x) / maths.log(base)
    local whole = floor(ratio + 0.5)
    return maths.pow(base, whole) == x and whole + 0.0 or ratio
  end
  if x == 0 then return -HUGE end
  if x < 0 then error("math.log takes a number that is not negative, and got " .. numbers.text(x), 0) end
  if not numbers.is_finite(x) then return x end
  local k = numbers.exponent(x)
  local m = x / TWO[k]
  if m > 1.4142135623730951 then
    k, m = k + 1, m / 2
  end
  local z = (m - 1) / (m + 1)
  return k * LN2_1 + (2 * odd_series(z, z * z) + k * LN2_2)
end

---`x ^ y`, which as an operator differs between Luas.
---@param x number
---@param y number
---@return number
function maths.pow(x, y)
  if not numbers.is_whole(y) then return x == 0 and y > 0 and 0.0 or maths.exp(y * maths.log(x)) end
  local result, square, left = 1.0, x + 0.0, abs(y)
  while left > 0 do
    if left % 2 == 1 then result = result * square end
    left = floor(left / 2)
    if left > 0 then square = square * square end
  end
  return y < 0 and 1 / result or result
end

---@param z number from -1 to 1
---@return number
local function arctangent(z)
  for _ = 1, 2 do
    z = z / (1 + sqrt(1 + z * z))
  end
  return 4 * odd_series(z, -z * z)
end

---@param y number
---@param x? number
---@return number
function maths.atan(y, x)
  x = x or 1
  if abs(y) > abs(x) then return (y > 0 and PI or -PI) / 2 - arctangent(x / y) end
  if x == 0 then return 0.0 end
  return arctangent(y / x) + (x > 0 and 0 or y < 0 and -PI or PI)
end

---@param x number
---@return number
function maths.asin(x) return maths.atan(x, sqrt((1 - x) * (1 + x))) end

---@param x number
---@return number
function maths.acos(x) return maths.atan(sqrt((1 - x) * (1 + x)), x) end

return maths
