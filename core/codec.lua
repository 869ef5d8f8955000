-- Lua values as bytes: the wire between host and Lua, and the body of a snapshot.
--
-- Each value is a tag, some text and ";".
--   n; t; f;     nil, true, false          s5;hello     a string, by its length in bytes
--   i-12;        an integer                [2;…         a list of 2 values, which may be nil
--   d0x1p-1;     a float                   {2;…         2 keys, each followed by its value
-- Floats leave in hexadecimal, since no two Luas print decimals alike.
local numbers = require("numbers")

local byte, find, format, sub, concat = string.byte, string.find, string.format, string.sub, table.concat
local floor, math_type, HUGE = math.floor, math.type, math.huge
local error, next, rawget, setmetatable, tonumber, type = error, next, rawget, setmetatable, tonumber, type
local getmetatable = getmetatable

local codec = {}

local MAX_DEPTH = 150

-- Marks a table that arrived as an empty record, so that it does not go back as an empty list.
local EMPTY_RECORD = {}

---@param x number
---@return string
local function float_text(x)
  if x ~= x then return "nan" end
  if x < 0 then return "-" .. float_text(-x) end
  if x == HUGE then return "inf" end
  if x == 0 then return find(format("%.1f", x), "-", 1, true) and "-0.0" or "0.0" end
  return format("0x%x%07xp%d", numbers.split(x))
end

---@param x number
---@return boolean
local function is_integer(x)
  if math_type then return math_type(x) == "integer" end
  return floor(x) == x and x >= -2147483648 and x <= 2147483647
end

---How long `t` is as a list, or nil if it has other keys or is mostly holes.
---@param t table
---@return integer? length, integer count
local function measure(t)
  local count, last, is_list = 0, 0, true
  for key in next, t do
    count = count + 1
    if is_list and type(key) == "number" and key >= 1 and floor(key) == key then
      if key > last then last = key end
    else
      is_list = false
    end
  end
  if count == 0 and getmetatable(t) == EMPTY_RECORD then return nil, 0 end
  return is_list and last <= 2 * count + 32 and floor(last) or nil, count
end

---@param value any
---@param out string[]
---@param n integer how many pieces `out` holds
---@param depth integer
---@return integer n
local function write(value, out, n, depth)
  local kind = type(value)
  n = n + 1
  if kind == "string" then
    out[n] = "s" .. #value .. ";" .. value
  elseif kind == "number" then
    out[n] = is_integer(value) and format("i%d;", value) or "d" .. float_text(value) .. ";"
  elseif kind == "boolean" then
    out[n] = value and "t;" or "f;"
  elseif kind == "nil" then
    out[n] = "n;"
  elseif kind ~= "table" then
    error("a " .. kind .. " cannot leave Lua. Pass numbers, strings, booleans and tables of them", 0)
  elseif depth >= MAX_DEPTH then
    error("a table that holds itself, or is nested over " .. MAX_DEPTH .. " deep, cannot leave Lua", 0)
  else
    local length, count = measure(value)
    if length then
      out[n] = "[" .. length .. ";"
      for i = 1, length do
        n = write(rawget(value, i), out, n, depth + 1)
      end
    else
      out[n] = "{" .. count .. ";"
      for key, item in next, value do
        n = write(item, out, write(key, out, n, depth + 1), depth + 1)
      end
    end
  end
  return n
end

---@param value any
---@return string bytes
function codec.encode(value)
  local out = {}
  write(value, out, 0, 0)
  return concat(out)
end

local STRING, INTEGER, FLOAT, LIST, RECORD, TRUE, FALSE, NIL = byte("sid[{tfn", 1, 8)

local function corrupt() error("the bytes are cut short or are not Moonvale's", 0) end

---@param text string
---@return number
local function read_float(text)
  if text == "inf" then return HUGE end
  if text == "-inf" then return -HUGE end
  if text == "nan" then return HUGE - HUGE end
  return (tonumber(text) or corrupt()) * 1.0
end

-- Luerl reads every numeral as a float.
local read_integer = tonumber
if math_type and math_type(tonumber("1")) == "float" then
  read_integer = function(text) return floor(tonumber(text) or corrupt()) end
end

---@param bytes string
---@param at integer
---@param depth integer
---@return any value, integer after
local function read(bytes, at, depth)
  local tag, stop = byte(bytes, at), find(bytes, ";", at, true)
  if not stop or depth > MAX_DEPTH then corrupt() end
  if tag == FLOAT then return read_float(sub(bytes, at + 1, stop - 1)), stop + 1 end
  if tag == TRUE or tag == FALSE then return tag == TRUE, stop + 1 end
  if tag == NIL then return nil, stop + 1 end

  local number = read_integer(sub(bytes, at + 1, stop - 1)) or corrupt()
  if tag == INTEGER then return number, stop + 1 end
  if number < 0 or stop + number > #bytes then corrupt() end
  if tag == STRING then return sub(bytes, stop + 1, stop + number), stop + number + 1 end

  local t, key = {}, nil
  at = stop + 1
  if tag == LIST then
    for i = 1, number do
      t[i], at = read(bytes, at, depth + 1)
    end
  elseif tag ~= RECORD then
    corrupt()
  elseif number == 0 then
    setmetatable(t, EMPTY_RECORD)
  else
    for _ = 1, number do
      key, at = read(bytes, at, depth + 1)
      t[key], at = read(bytes, at, depth + 1)
    end
  end
  return t, at
end

---@param bytes string
---@return any value
function codec.decode(bytes)
  local value, after = read(bytes, 1, 0)
  if after ~= #bytes + 1 then corrupt() end
  return value
end

return codec
