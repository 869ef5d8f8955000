-- Lua values as bytes: the wire between host and Lua, and the body of a snapshot.
--
-- Each value is a tag, some text and ";".
--   n; t; f;     nil, true, false          s5;hello     a string, by its length in bytes
--   i-12;        an integer                [2;…         a list of 2 values, which may be nil
--   d;…          a float, in 8 bytes       {2;…         2 keys, each followed by its value
--
-- The host has three more forms for long lists, which Lua reads with far fewer steps for each value.
--   #9;…         9 numbers as floats; those that are whole are integers
--   $9;…         9 strings: the list of their lengths, and then all their bytes
--   r9;…         9 records: the list of their keys, and for each key the list of the records that have it (nil
--                for all of them) and the list of its values
local doubles = require("doubles")

local byte, format, sub, concat = string.byte, string.format, string.sub, table.concat
local floor, math_type = math.floor, math.type
local error, next, rawget, setmetatable, tonumber, type = error, next, rawget, setmetatable, tonumber, type
local getmetatable, pcall, double_bytes = getmetatable, pcall, doubles.bytes

local codec = {}

local MAX_DEPTH = 150

-- Marks a table that arrived as an empty record, so that it does not go back as an empty list.
local EMPTY_RECORD = {}

-- Printing a number is the slowest part of writing, so the text of the small ones is kept.
local MOST_KEPT = 4096

---@param tag string
---@return table<integer, string>
local function heads(tag)
  local pattern = tag .. "%d;"
  return setmetatable({}, {
    __index = function(kept, number)
      local head = format(pattern, number)
      if number >= 0 and number < MOST_KEPT then kept[number] = head end
      return head
    end,
  })
end

local STRING_HEAD, INTEGER_HEAD, LIST_HEAD, RECORD_HEAD = heads("s"), heads("i"), heads("["), heads("{")

---@type fun(x: number): string
local number_type = math_type
  or function(x)
    local is_integer = floor(x) == x and x >= -2147483648 and x <= 2147483647 and (x ~= 0 or 1 / x > 0)
    return is_integer and "integer" or "float"
  end

---How long `t` is as a list, or nil if it has other keys or is mostly holes.
---@param t table
---@return integer? length, integer count
local function measure(t)
  local count, last, is_list = 0, 0, true
  for key in next, t do
    count = count + 1
    -- A list's keys nearly always come in order, and then need no closer look.
    if is_list and (key == count or type(key) == "number" and key >= 1 and floor(key) == key) then
      if key > last then last = key end
    else
      is_list = false
    end
  end
  if count == 0 and getmetatable(t) == EMPTY_RECORD then return nil, 0 end
  return is_list and (last == count and count or last <= 2 * count + 32 and floor(last)) or nil, count
end

local SHORT_TEXT = 40

---@param value any
---@param out string[]
---@param n integer how many pieces `out` holds
---@param depth integer
---@param texts table<any, string> the bytes of the booleans and short strings met so far, since keys come again
---@return integer n
local function write(value, out, n, depth, texts)
  local kind = type(value)
  n = n + 1
  if kind == "number" then
    out[n] = number_type(value) == "integer" and INTEGER_HEAD[value] or "d;" .. double_bytes(value)
  elseif kind == "string" and #value <= SHORT_TEXT then
    local text = STRING_HEAD[#value] .. value
    out[n], texts[value] = text, text
  elseif kind == "string" then
    out[n], out[n + 1] = STRING_HEAD[#value], value
    return n + 1
  elseif kind == "boolean" or kind == "nil" then
    out[n] = texts[value] or "n;"
  elseif kind ~= "table" then
    error("a " .. kind .. " cannot leave Lua. Pass numbers, strings, booleans and tables of them", 0)
  elseif depth >= MAX_DEPTH then
    error("a table that holds itself, or is nested over " .. MAX_DEPTH .. " deep, cannot leave Lua", 0)
  else
    local length, count = measure(value)
    out[n] = length and LIST_HEAD[length] or RECORD_HEAD[count]
    if not length then
      for key, item in next, value do
        local text = texts[key]
        out[n + 1] = text
        n = text and n + 1 or write(key, out, n, depth + 1, texts)
        text = texts[item]
        out[n + 1] = text
        n = text and n + 1 or write(item, out, n, depth + 1, texts)
      end
      return n
    end
    local is_dense = length == count
    for i = 1, length do
      local item = is_dense and value[i] or rawget(value, i)
      local text = texts[item]
      out[n + 1] = text
      n = text and n + 1 or write(item, out, n, depth + 1, texts)
    end
  end
  return n
end

---@param value any
---@return string bytes
function codec.encode(value)
  local out = {}
  write(value, out, 0, 0, { [true] = "t;", [false] = "f;" })
  return concat(out)
end

local STRING, INTEGER, FLOAT, LIST, RECORD, TRUE, FALSE, NIL, NUMBERS, STRINGS, ROWS = byte("sid[{tfn#$r", 1, 11)
local SEMICOLON, MINUS, ZERO = byte(";-0", 1, 3)

local DIGIT = {}
for digit = 0, 9 do
  DIGIT[ZERO + digit] = digit
end

local function corrupt() error("the bytes are cut short or are not Moonvale's", 0) end

-- Luerl reads every numeral as a float, but its own integers have no bound.
local READS_INTEGERS = not math_type or math_type(tonumber("1")) == "integer"

---Reads a tag, and the number after it if there is one.
---@param bytes string
---@param at integer
---@return integer tag, integer number, integer after
local function read_head(bytes, at)
  local tag, digit = byte(bytes, at, at + 1)
  local number, stop, sign = 0, at + 1, 1
  if digit == MINUS then
    sign, stop, digit = -1, stop + 1, byte(bytes, stop + 1)
  end
  while digit ~= SEMICOLON do
    if not digit or digit < ZERO or digit > ZERO + 9 or stop > at + 21 then corrupt() end
    number, stop = number * 10 + (digit - ZERO), stop + 1
    digit = byte(bytes, stop)
  end
  if stop <= at + 10 or not READS_INTEGERS then return tag, sign * number, stop + 1 end
  -- Too long for fengari's integers, and for a sum of LuaJIT's floats to round as it should.
  local text = sub(bytes, at + 1, stop - 1)
  local whole, float = tonumber(text), tonumber(text .. ".0")
  local exact = whole + 0.0 == float and whole or float
  ---@cast exact integer
  return tag, exact, stop + 1
end

---@type fun(bytes: string, at: integer, depth: integer): any, integer
local read

---@param bytes string
---@param at integer
---@param count integer
---@param depth integer
---@return string[], integer after
local function read_strings(bytes, at, count, depth)
  local list
  list, at = read(bytes, at, depth + 1)
  for i = 1, count do
    local after = at + list[i]
    list[i], at = sub(bytes, at, after - 1), after
  end
  return list, at
end

---@param bytes string
---@param at integer
---@param count integer
---@param depth integer
---@return table[], integer after
local function read_rows(bytes, at, count, depth)
  local rows = {}
  local keys, holders, values
  keys, at = read(bytes, at, depth + 1)
  local is_narrow = #keys <= 4
  -- Naming keys makes room for that many, so that a row is not rebuilt as it grows.
  for i = 1, count do
    rows[i] = is_narrow and { a = nil, b = nil, c = nil } or { a = nil, b = nil, c = nil, d = nil, e = nil }
  end
  for k = 1, #keys do
    local key = keys[k]
    holders, at = read(bytes, at, depth + 1)
    values, at = read(bytes, at, depth + 1)
    for i = 1, holders and #holders or count do
      rows[holders and holders[i] or i][key] = values[i]
    end
  end
  return rows, at
end

function read(bytes, start, depth)
  -- Most heads have no more than two digits, and are read with one call.
  local tag, first, second, third = byte(bytes, start, start + 3)
  local number, at = DIGIT[first], start + 3
  if first == SEMICOLON then
    number, at = 0, start + 2
  elseif number and third == SEMICOLON and DIGIT[second] then
    number, at = number * 10 + DIGIT[second], start + 4
  elseif not number or second ~= SEMICOLON then
    tag, number, at = read_head(bytes, start)
  end
  if tag == STRING and number >= 0 and at + number <= #bytes + 1 then
    return sub(bytes, at, at + number - 1), at + number
  end
  if tag == INTEGER then return number, at end
  if tag == TRUE or tag == FALSE then return tag == TRUE, at end
  if tag == NIL then return nil, at end

  local least_size = tag == FLOAT and 8 or tag == NUMBERS and 8 * number or number
  if number < 0 or at + least_size > #bytes + 1 or depth > MAX_DEPTH then corrupt() end
  if tag == FLOAT then return doubles.read(bytes, at), at + 8 end
  if tag == NUMBERS then return doubles.list(bytes, at, number), at + least_size end
  if tag == STRINGS then return read_strings(bytes, at, number, depth) end
  if tag == ROWS then return read_rows(bytes, at, number, depth) end

  local t = {}
  local key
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
  -- The packed forms trust their parts for speed, so damage to one can raise any error.
  local ok, value, after = pcall(read, bytes, 1, 0)
  if not ok and value == "not enough memory" then error(value, 0) end
  if after ~= #bytes + 1 then corrupt() end
  return value
end

return codec
