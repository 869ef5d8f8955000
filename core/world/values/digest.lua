-- A 62-bit hash of a state. It tells runs apart; it is no defence against someone forging one.
-- Numbers count by value, so 1 is 1.0 and -0 is 0. Every product stays below 2^53.
local numbers = require("numbers")

local byte, floor, format, type, HUGE = string.byte, math.floor, string.format, type, math.huge
local split, word = numbers.split, numbers.word

local TAG = { whole = 1, positive = 2, negative = 3, odd = 4, text = 5, yes = 6, no = 7, node = 8 }
local A1, A2, M1, M2 = word(48271), word(69621), word(2147483647), word(2147483629)
local SIXTEEN, HALF = word(16), word(2147483648.0)

---The whole numbers, from 0 to 2^32, that stand for a value.
---@param value any
---@return number[] words, boolean? recurs whether the value is likely to come again
local function words_of(value)
  local kind = type(value)
  if kind == "table" then return { TAG.node + SIXTEEN * value[1] } end
  if kind == "boolean" then return { value and TAG.yes or TAG.no }, true end
  if kind == "string" then
    local words, count = { TAG.text + SIXTEEN * #value }, 1
    for at = 1, #value, 3 do
      local first, second, third = byte(value, at, at + 2)
      count = count + 1
      words[count] = first * 65536 + (second or 0) * 256 + (third or 0)
    end
    return words, count < 20
  end
  local whole = floor(value)
  if whole == value and value > -HALF and value < HALF then return { TAG.whole, whole + HALF }, true end
  if value ~= value or value == HUGE or value == -HUGE then
    return { TAG.odd + (value > 0 and 10 or value < 0 and 20 or 30) }
  end
  local high, low, power = split(value < 0 and -(value + 0.0) or value)
  -- An integer past 2^53 has digits that no float holds.
  local rest = value ~= value + 0.0 and value % 4096 or nil
  return { value < 0 and TAG.negative or TAG.positive, high, low, power + 2000, rest }
end

---@param values any[]
---@param a number
---@param b number
---@param known table<any, number[]>
---@return number a, number b
local function mix(values, a, b, known)
  local a1, a2, m1, m2, count = A1, A2, M1, M2, #values
  a = (a * a1 + count + 1) % m1
  b = (b * a2 + a * 3 + count) % m2
  local last, words
  for i = 1, count do
    local value = values[i]
    -- A field's cells often come in long runs of one value.
    last, words = value, value == last and words or known[value]
    if not words then
      local recurs
      words, recurs = words_of(value)
      if recurs then known[value] = words end
    end
    for j = 1, #words do
      local each = words[j]
      a = (a * a1 + each + 1) % m1
      b = (b * a2 + a * 3 + each) % m2
    end
  end
  return a, b
end

---@param nodes Node[]
---@return string
return function(nodes)
  local a, b, known = word(1), word(2), {}
  for _, node in ipairs(nodes) do
    a, b = mix(node.list, a, b, known)
    a, b = mix(node.pairs, a, b, known)
    if node.metatable then
      a, b = mix({ node.metatable }, a, b, known)
    end
  end
  return format("%08x%08x", floor(a), floor(b))
end
