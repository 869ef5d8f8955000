-- Folds the case, the encoding and the accents out of UTF-8 text, as src/names.ts does.
local tables = require("unicode.tables")

local byte, char, find, format, match = string.byte, string.char, string.find, string.format, string.match
local concat, floor, tonumber = table.concat, math.floor, tonumber

local unicode = {}

local CAPITAL_I, DOT_ABOVE = 0x49, 0x307
local FIRST_SYLLABLE, LAST_SYLLABLE = 0xAC00, 0xD7A3
-- A byte that is not UTF-8 stands as a lone surrogate, which no character is.
local STRAY_BYTES = 0xDC00

---Reads a table's entries as they are wanted, since a world's names use few of them.
---@param text string
---@return fun(code: integer): integer[]|false
local function reader(text)
  local known = {}
  return function(code)
    if code < 0x80 then return false end
    if known[code] ~= nil then return known[code] end
    local _, at = find(text, format(" %x=", code), 1, true)
    local codes = at and {} or false
    while codes do
      local digits, comma = match(string.sub(text, at + 1, at + 7), "^([0-9a-f]*)(,?)")
      if digits ~= "" then codes[#codes + 1] = floor(tonumber(digits, 16)) end
      if comma == "" then break end
      at = at + #digits + 1
    end
    known[code] = codes
    return codes
  end
end

local listed_parts, ranks = reader(tables.parts), reader(tables.ranks)
local listed_capitals, plain = reader(tables.capitals), reader(tables.plain)

---@param code integer
---@return integer[]|false
local function parts(code)
  if code < FIRST_SYLLABLE or code > LAST_SYLLABLE then return listed_parts(code) end
  local index = code - FIRST_SYLLABLE
  local final = index % 28
  return { 0x1100 + floor(index / 588), 0x1161 + floor(index % 588 / 28), final > 0 and 0x11A7 + final or nil }
end

---@param code integer
---@return integer[]|false
local function capitals(code) return code >= 0x61 and code <= 0x7A and { code - 0x20 } or listed_capitals(code) end

---@param code integer
---@return integer rank 0 for all but a mark
local function rank_of(code)
  local rank = ranks(code)
  return rank and rank[1] or 0
end

---@param text string
---@param at integer
---@return integer code, integer size
local function character_at(text, at)
  local lead = byte(text, at)
  if lead < 0x80 then return lead, 1 end
  if lead < 0xC2 or lead > 0xF4 then return STRAY_BYTES + lead, 1 end
  local size = lead < 0xE0 and 2 or lead < 0xF0 and 3 or 4
  if at + size - 1 > #text then return STRAY_BYTES + lead, 1 end
  local code = lead % (size == 2 and 0x20 or size == 3 and 0x10 or 0x08)
  for i = at + 1, at + size - 1 do
    local tail = byte(text, i)
    if tail < 0x80 or tail > 0xBF then return STRAY_BYTES + lead, 1 end
    code = code * 64 + tail - 0x80
  end
  return code, size
end

---@param text string
---@return integer[]
local function decode(text)
  local codes, at = {}, 1
  while at <= #text do
    local code, size = character_at(text, at)
    codes[#codes + 1] = code
    at = at + size
  end
  return codes
end

---@param code integer
---@param sixes integer how many groups of six bits lie below the one wanted
---@return integer
local function tail_byte(code, sixes) return 0x80 + floor(code / 64 ^ sixes) % 64 end

---@param code integer
---@return string
local function bytes_of(code)
  if code < 0x80 then return char(code) end
  if code < 0x800 then return char(0xC0 + floor(code / 0x40), tail_byte(code, 0)) end
  if code < 0x10000 then return char(0xE0 + floor(code / 0x1000), tail_byte(code, 1), tail_byte(code, 0)) end
  return char(0xF0 + floor(code / 0x40000), tail_byte(code, 2), tail_byte(code, 1), tail_byte(code, 0))
end

---@param codes integer[]
---@return string
local function encode(codes)
  local pieces = {}
  for i, code in ipairs(codes) do
    pieces[i] = bytes_of(code)
  end
  return concat(pieces)
end

---@param codes integer[]
---@param change fun(code: integer): integer[]|false
---@return integer[]
local function replaced(codes, change)
  local result = {}
  for _, code in ipairs(codes) do
    for _, each in ipairs(change(code) or { code }) do
      result[#result + 1] = each
    end
  end
  return result
end

---Puts the marks on each letter in Unicode's order, since they may be typed in any.
---@param codes integer[]
local function sort_marks(codes)
  for i = 2, #codes do
    local code, at = codes[i], i
    local rank = rank_of(code)
    while rank > 0 and at > 1 and rank_of(codes[at - 1]) > rank do
      codes[at] = codes[at - 1]
      at = at - 1
    end
    codes[at] = code
  end
end

---@param text string
---@return integer[]
local function fold(text)
  local codes, result = replaced(decode(text), parts), {}
  sort_marks(codes)
  for _, code in ipairs(replaced(codes, capitals)) do
    if code ~= DOT_ABOVE or result[#result] ~= CAPITAL_I then result[#result + 1] = code end
  end
  return result
end

---@param text string
---@return string
function unicode.folded(text) return encode(fold(text)) end

---@param text string
---@return string
function unicode.unaccented(text) return encode(replaced(fold(text), plain)) end

return unicode
