-- Floats as their 8 bytes, lowest first. No two Luas print or read decimals alike, but they all agree on these.
local numbers = require("numbers")

local byte, char, rep, sub, tostring = string.byte, string.char, string.rep, string.sub, tostring
local concat, spread = table.concat, table.unpack or unpack
local floor, HUGE, TWO = math.floor, math.huge, numbers.TWO
local pack, unpack = rawget(string, "pack"), rawget(string, "unpack")

local doubles = {}

-- How many are packed or unpacked at once. Each takes a place on the stack.
local BATCH = 200

-- Luerl has no infinity: its `math.huge` is the largest float.
local HAS_INFINITY = HUGE / 2 == HUGE

---@param x number
---@return string
local function bytes_by_hand(x)
  local sign, exponent, high, low = 0, 2047, 0, 0
  if x < 0 or x == 0 and sub(tostring(x), 1, 1) == "-" then
    sign, x = 128, -x
  end
  if x ~= x then
    high = 8388608
  elseif x < TWO[-1022] then
    local whole = x / TWO[-1074]
    exponent, high, low = 0, floor(whole / TWO[28]), floor(whole % TWO[28])
  elseif x ~= HUGE then
    high, low, exponent = numbers.split(x)
    high, exponent = high - 16777216, exponent + 1075
  end
  local middle = floor(low / 16777216) + high * 16
  return char(low % 256, floor(low / 256) % 256, floor(low / 65536) % 256, middle % 256)
    .. char(floor(middle / 256) % 256, floor(middle / 65536) % 256)
    .. char(floor(middle / 16777216) + exponent % 16 * 16, sign + floor(exponent / 16))
end

---@param bytes string
---@param at integer
---@return number
local function read_by_hand(bytes, at)
  local a, b, c, d, e, f, g, h = byte(bytes, at, at + 7)
  local sign, exponent = h > 127 and -1.0 or 1.0, h % 128 * 16 + floor(g / 16)
  local fraction = (((((g % 16 * 256.0 + f) * 256 + e) * 256 + d) * 256 + c) * 256 + b) * 256 + a
  if exponent == 0 then return sign * fraction * TWO[-1074] end
  if exponent < 2047 then return sign * (fraction + TWO[52]) * TWO[exponent - 1075] end
  if fraction == 0 then return sign * HUGE end
  return HAS_INFINITY and HUGE - HUGE or error("NaN cannot go into Luerl, which has none", 0)
end

---@type fun(x: number): string
doubles.bytes = pack and function(x) return pack("<d", x) end or bytes_by_hand

---@type fun(bytes: string, at: integer): number
doubles.read = unpack and function(bytes, at) return (unpack("<d", bytes, at)) end or read_by_hand

local to_integer = rawget(math, "tointeger") or function() end

---@type table<integer, string> by how many floats they hold
local FORMATS = setmetatable({}, {
  __index = function(formats, count)
    formats[count] = "<" .. rep("d", count)
    return formats[count]
  end,
})

---Reads `count` floats in a row, and makes integers of those that are whole.
---@param bytes string
---@param at integer
---@param count integer
---@return number[]
function doubles.list(bytes, at, count)
  local list = {}
  for done = 0, count - 1, BATCH do
    local size = count - done < BATCH and count - done or BATCH
    local batch = unpack and { unpack(FORMATS[size], bytes, at + 8 * done) }
    if batch and done == 0 then
      -- The first batch is made at its full size, so it serves as the list. `unpack` ends with a position.
      list, batch[size + 1] = batch, nil
    end
    for i = 1, size do
      local x = batch and batch[i] or read_by_hand(bytes, at + 8 * (done + i - 1))
      list[done + i] = to_integer(x) or x
    end
  end
  return list
end

---@param list number[]
---@param count integer
---@return string bytes of the first `count`, in a row
function doubles.bytes_of_list(list, count)
  local pieces, size = {}, pack and BATCH or 1
  for first = 1, count, size do
    local last = count - first < size and count or first + size - 1
    pieces[#pieces + 1] = pack and pack(FORMATS[last - first + 1], spread(list, first, last))
      or bytes_by_hand(list[first] + 0.0)
  end
  return concat(pieces)
end

return doubles
