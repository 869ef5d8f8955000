-- JSON that reads and writes the same on every Lua.
local keys = require("keys")
local numbers = require("numbers")

local byte, char, find, gsub, match, sub = string.byte, string.char, string.find, string.gsub, string.match, string.sub
local concat, floor = table.concat, math.floor

local json = {}

---Stands for `null`. When an object is read, a key whose value is `null` is left out.
json.null = setmetatable({}, { __tostring = function() return "null" end })

local MAX_DEPTH = 100
local LIST, VERBATIM = {}, {}
local UNESCAPED = { ['"'] = '"', ["\\"] = "\\", ["/"] = "/", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local ESCAPED = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }
local WORDS = { ["true"] = true, ["false"] = false, null = json.null }
local BYTE_ORDER_MARK = char(239, 187, 191)

---Raises the position and the reason as one string, because Luerl cannot raise a table.
---@param at integer
---@param reason string
local function fail(at, reason) error(string.format("%d:%s", at, reason), 0) end

---@param text string
---@param at integer
---@return integer at, string character the next one that is not blank, or "" at the end
local function peek(text, at)
  at = find(text, "[^ \t\r\n]", at) or #text + 1
  return at, sub(text, at, at)
end

---@param text string
---@param at integer
---@param wanted string
local function unexpected(text, at, wanted)
  local found = match(text, "^[%w_]+", at) or sub(text, at, at)
  if found == "" then fail(at, "the text ends where " .. wanted .. " should be") end
  if found == "/" or found == "#" then fail(at, "JSON has no comments. Remove this one") end
  if found == "'" then fail(at, "JSON has no single quotes. Use double quotes") end
  fail(at, "expected " .. wanted .. " but found '" .. (find(found, "^[!-~]") and found or "?") .. "'")
end

---@param code integer
---@return string
local function utf8_of(code)
  if code < 0x80 then return char(code) end
  local tail, room = "", 0x40
  while code >= room do
    tail, code, room = char(0x80 + code % 0x40) .. tail, floor(code / 0x40), floor(room / 2)
  end
  return char(0x100 - 2 * room + code) .. tail
end

---@param text string
---@param at integer the backslash
---@return string, integer after
local function read_escape(text, at)
  local plain = UNESCAPED[sub(text, at + 1, at + 1)]
  if plain then return plain, at + 2 end
  local hex = match(text, "^u(%x%x%x%x)", at + 1)
  if not hex then fail(at, "this backslash starts no known escape. Write \\\\ for a backslash") end
  local code = floor(tonumber(hex, 16))
  if code < 0xD800 or code > 0xDFFF then return utf8_of(code), at + 6 end
  local low = code < 0xDC00 and match(text, "^[\\]u([dD][c-fC-F]%x%x)", at + 6)
  if not low then return utf8_of(0xFFFD), at + 6 end
  return utf8_of(0x10000 + (code - 0xD800) * 0x400 + floor(tonumber(low, 16)) - 0xDC00), at + 12
end

---@param text string
---@param start integer the opening quote
---@return string, integer after
local function read_string(text, start)
  local pieces, at = {}, start + 1
  while true do
    local stop = find(text, '[%c"\\]', at) or 0
    if stop == 0 then fail(start, 'this string is never closed. End it with "') end
    local mark = sub(text, stop, stop)
    pieces[#pieces + 1] = sub(text, at, stop - 1)
    if mark == '"' then return concat(pieces), stop + 1 end
    if mark == "\\" then
      pieces[#pieces + 1], at = read_escape(text, stop)
    elseif byte(mark) > 31 then
      pieces[#pieces + 1], at = mark, stop + 1
    else
      fail(stop, "a string holds a line break or a control character. Close the string, or use an escape such as \\n")
    end
  end
end

---@param text string
---@param at integer
---@return number, integer after
local function read_number(text, at)
  local token = match(text, "^[%w.+-]+", at)
  local whole, rest = match(token, "^(%-?%d+)(.*)$")
  local fraction = rest and match(rest, "^%.%d+") or ""
  local exponent = rest and sub(rest, #fraction + 1)
  if not whole or find(whole, "^%-?0%d") or not (exponent == "" or find(exponent, "^[eE][+-]?%d+$")) then
    fail(at, "'" .. token .. "' is not a number. Write numbers like 12, -0.5 or 1e6")
  end
  -- With a point it is read as a float, so that no Lua wraps a long one around.
  local value = tonumber(whole .. (fraction == "" and ".0" or fraction) .. exponent) --[[@as number]]
  if not numbers.is_finite(value) then fail(at, token .. " is too large a number") end
  if math.abs(value) < numbers.TWO[53] and floor(value) == value then value = floor(value) end
  return value, at + #token
end

local read_value

---@param text string
---@param start integer the opening bracket
---@param closer "]"|"}"
---@param depth integer
---@return table, integer after
local function read_members(text, start, closer, depth)
  if depth > MAX_DEPTH then fail(start, "lists and objects are nested over 100 deep. Flatten them") end
  local result = {}
  local at, mark = peek(text, start + 1)
  while mark ~= closer do
    local key = #result + 1 ---@type integer|string
    if closer == "}" then
      if mark ~= '"' then unexpected(text, at, "a key in double quotes") end
      key, at = read_string(text, at)
      at, mark = peek(text, at)
      if mark ~= ":" then unexpected(text, at, "':' after the key") end
      at = at + 1
    end
    local value, after = read_value(text, at, depth)
    if closer == "]" or value ~= json.null then result[key] = value end
    at, mark = peek(text, after)
    if mark == "," then
      local comma = at
      at, mark = peek(text, at + 1)
      if mark == closer then fail(comma, "a trailing comma comes before '" .. closer .. "'. Remove it") end
    elseif mark ~= closer then
      unexpected(text, at, "',' or '" .. closer .. "'")
    end
  end
  return result, at + 1
end

---@param text string
---@param from integer
---@param depth integer
---@return any, integer after
function read_value(text, from, depth)
  local at, mark = peek(text, from)
  if mark == '"' then return read_string(text, at) end
  if mark == "{" or mark == "[" then return read_members(text, at, mark == "{" and "}" or "]", depth + 1) end
  if find(mark, "[%d-]") then return read_number(text, at) end
  local word = match(text, "^[%w_]+", at) or ""
  if WORDS[word] == nil then unexpected(text, at, "a value") end
  return WORDS[word], at + #word
end

---@param text string
---@return any
local function read_document(text)
  local value, after = read_value(text, sub(text, 1, 3) == BYTE_ORDER_MARK and 4 or 1, 0)
  local at, mark = peek(text, after)
  if mark ~= "" then unexpected(text, at, "the end of the text") end
  return value
end

---Whole numbers come back as integers wherever the Lua's integers can hold them.
---@param text string
---@return any value nil if `text` is not JSON
---@return string? message
---@return integer? line
function json.decode(text)
  if type(text) ~= "string" then return nil, "expected JSON text but got " .. type(text), 1 end
  local ok, result = pcall(read_document, text)
  if ok then return result end
  local at, message = match(tostring(result), "^(%d+):(.*)$")
  if not at then error(result, 0) end
  local _, breaks = gsub(sub(text, 1, floor(tonumber(at) or 1) - 1), "\n", "")
  return nil, message, breaks + 1
end

---Marks `items` as a list, so that it is written as `[]` and not `{}` when it is empty.
---@generic T: table
---@param items T
---@return T
function json.list(items) return setmetatable(items, LIST) end

---Stands for JSON that is written as it is, with its keys in their own order. The caller sees that it is valid.
---@param text string
---@return table
function json.verbatim(text) return setmetatable({ text = text }, VERBATIM) end

---`%c` also matches DEL, and on Luerl some bytes of UTF-8. Those stay as they are.
---@param mark string
---@return string
local function escape(mark)
  return ESCAPED[mark] or byte(mark) > 31 and mark or "\\" .. string.format("u%04x", byte(mark))
end

---@param trail (string|integer)[]
---@param depth integer
---@return string
local function path_of(trail, depth)
  local path = "value"
  for index = 1, depth - 1 do
    local key = trail[index]
    local form = type(key) == "string" and ".%s" or "[%d]"
    path = path .. string.format(form, key)
  end
  return path
end

---@param value any
---@param trail (string|integer)[] the keys that lead to the value, for errors
---@param depth integer
---@return string
local function write(value, trail, depth)
  local kind = type(value)
  if kind == "string" then return '"' .. gsub(value, '[%c"\\]', escape) .. '"' end
  if numbers.is_finite(value) then return numbers.text(value, 15) end
  if value == nil or value == json.null then return "null" end
  if kind == "boolean" then return tostring(value) end
  if kind ~= "table" then error("JSON cannot hold " .. path_of(trail, depth) .. ", which is " .. tostring(value), 0) end
  if getmetatable(value) == VERBATIM then return value.text end
  if depth > MAX_DEPTH then error("JSON cannot hold a table that contains itself or is nested over 100 deep", 0) end
  local names, parts = keys.sorted(value), {}
  local is_list = names[1] == 1 or getmetatable(value) == LIST
  for index, name in ipairs(names) do
    trail[depth] = name
    if is_list and name == index then
      parts[index] = write(value[name], trail, depth + 1)
    elseif not is_list and type(name) == "string" then
      parts[index] = write(name, trail, depth) .. ":" .. write(value[name], trail, depth + 1)
    else
      error(
        "JSON cannot hold " .. path_of(trail, depth) .. ". Give it only text keys, or make it a list without holes",
        0
      )
    end
  end
  return is_list and "[" .. concat(parts, ",") .. "]" or "{" .. concat(parts, ",") .. "}"
end

---Keys are sorted, and fractions keep 15 significant digits. Raises on what JSON cannot hold.
---@param value any
---@return string
function json.encode(value) return write(value, {}, 1) end

return json
