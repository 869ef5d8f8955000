-- Numbers as words for a prompt, and a model's words made fit to be said.
local json = require("json")
local numbers = require("numbers")
local statements = require("tablua.statements")
local strings = require("strings")
local witness = require("world.sim.witness")

local abs, byte, find, floor, gsub, match, sub =
  math.abs, string.byte, string.find, math.floor, string.gsub, string.match, string.sub

local text = {}

local ELLIPSIS = string.char(226, 128, 166)
local BLANK = "[ \t\r\n]"

---What rounding took from `a * b`, by Dekker's splitting.
---@param a number
---@param b number
---@return number
local function product_error(a, b)
  local function split(x)
    local scaled = 134217729.0 * x
    local high = scaled - (scaled - x)
    return high, x - high
  end
  local a_high, a_low = split(a)
  local b_high, b_low = split(b)
  return a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low
end

---Rounds to so many significant digits. 8.35 is a little under that in binary, and gives 8.3.
---@param x number
---@param digits integer
---@return number
function text.rounded(x, digits)
  local size, scale, least = abs(x) + 0.0, 1.0, 1.0
  for _ = 2, digits do
    least = least * 10
  end
  if not (size > 1e-15 and size < 10 * least) then return x end
  while size * scale < least do
    scale = scale * 10
  end
  local whole = floor(size * scale + 0.5)
  if whole - size * scale == 0.5 and product_error(size, scale) < 0 then whole = whole - 1 end
  return (x < 0 and -whole or whole) / scale
end

---@param value any
---@return string
function text.exact(value) return type(value) == "number" and numbers.text(value, 15) or tostring(value) end

---Small models do better with few digits.
---@param value any
---@return string
function text.amount(value)
  if not numbers.is_finite(value) then return text.exact(value) end
  local rounded = abs(value) >= 10 and floor(value + 0.5) or text.rounded(value, 2)
  if abs(rounded) >= 1e-4 or abs(rounded) < 1e-6 then return text.exact(rounded) end
  return (gsub(numbers.fixed(rounded, 7), "0+$", ""))
end

---@param code integer a byte of UTF-8
---@return integer
local function units(code) return code >= 240 and 2 or (code < 128 or code >= 192) and 1 or 0 end

---In UTF-16 units, as JSON schemas are mostly enforced.
---@param words string
---@return integer
function text.length(words)
  local count = 0
  for at = 1, #words do
    count = count + units(byte(words, at))
  end
  return count
end

---@param words string
---@return string
function text.one_line(words) return (gsub(strings.trim(words), BLANK .. "+", " ")) end

---Words that ran into their limit end at their last whole sentence, or else at their last whole word.
---@param words string
---@return string
function text.rounded_off(words)
  local sentences = match(words .. " ", "^(.*[.!?])" .. BLANK)
  return sentences or (gsub(words, BLANK .. "+[^ \t\r\n]*$", ELLIPSIS))
end

---Words that a server let run past their limit are brought within it. Anything else is given back as it is.
---@generic T
---@param words T
---@param most? number
---@return T
function text.within(words, most)
  if type(words) ~= "string" or text.length(words) <= (most or math.huge) then return words end
  -- The last character is kept for an ellipsis.
  local count = 0
  for at = 1, #words do
    count = count + units(byte(words, at))
    if count >= most then return text.rounded_off(sub(words, 1, at - 1)) end
  end
  return words
end

text.quotable = witness.quotable

---@param words string
---@return string
function text.quoted(words) return '"' .. text.quotable(words) .. '"' end

---A model's words, fit to be kept and put in later prompts.
---@param words any
---@param most integer
---@return string? words nothing if there are none
function text.tidied(words, most)
  if type(words) ~= "string" then return nil end
  local kept = text.length(words) == most and text.rounded_off(words) or text.within(words, most)
  kept = text.one_line(text.quotable(kept))
  return kept ~= "" and kept or nil
end

---The text under `key` in an answer that was cut short inside it.
---@param answer string
---@param key string
---@return string
function text.so_far(answer, key)
  local _, start = find(answer, '[{,]%s*"' .. key .. '"%s*:%s*"')
  if not start then return "" end
  -- It may have been cut in the middle of an escape, or after its closing quote.
  local stop = statements.skip_string(answer, start) - 1
  for last = math.min(stop, #answer), math.max(start, stop - 7), -1 do
    local words = json.decode(sub(answer, start, last) .. '"')
    if words then return words end
  end
  return ""
end

return text
