-- Small jobs on text that take linear time and need nothing Luerl lacks.
local byte, find, sub = string.byte, string.find, string.sub

local strings = {}

strings.BYTE_ORDER_MARK = string.char(239, 187, 191)

---@param text string
---@param prefix string
---@return boolean
function strings.starts(text, prefix) return sub(text, 1, #prefix) == prefix end

---@param text string
---@param fragment string
---@return boolean
function strings.contains(text, fragment) return find(text, fragment, 1, true) ~= nil end

---@param text string
---@return string
function strings.trim(text)
  local first, last = find(text, "[^ \t\r\n]"), #text
  if not first then return "" end
  while find(sub(text, last, last), "[ \t\r\n]") do
    last = last - 1
  end
  return sub(text, first, last)
end

---`text` with a final newline, unless it is empty.
---@param text string
---@return string
function strings.terminated(text) return (text == "" or sub(text, -1) == "\n") and text or text .. "\n" end

---Each line keeps its ending, so the lines add up to `text`.
---@param text string
---@return string[]
function strings.lines(text)
  local lines, at = {}, 1
  while at <= #text do
    local stop = find(text, "\n", at, true) or #text
    lines[#lines + 1] = sub(text, at, stop)
    at = stop + 1
  end
  return lines
end

---Replaces every `old`, which is plain text and not a pattern.
---@param text string
---@param old string
---@param new string
---@return string
function strings.replace(text, old, new)
  if old == "" then return text end
  local pieces, at = {}, 1
  local first, last = find(text, old, 1, true)
  while first and last do
    pieces[#pieces + 1] = sub(text, at, first - 1) .. new
    at = last + 1
    first, last = find(text, old, at, true)
  end
  return table.concat(pieces) .. sub(text, at)
end

---@param text string
---@param at integer
---@return boolean
local function inside_character(text, at) return at <= #text and byte(text, at) >= 0x80 and byte(text, at) < 0xC0 end

---At most the first `size` bytes, without splitting a UTF-8 character.
---@param text string
---@param size integer
---@return string
function strings.head(text, size)
  while size > 0 and inside_character(text, size + 1) do
    size = size - 1
  end
  return sub(text, 1, size)
end

---At most the last `size` bytes, without splitting a UTF-8 character.
---@param text string
---@param size integer
---@return string
function strings.tail(text, size)
  if #text <= size then return text end
  local first = #text - size + 1
  while inside_character(text, first) do
    first = first + 1
  end
  return sub(text, first)
end

---@param text string
---@return string sentence with a full stop, if it lacked an ending
function strings.ended(text) return find(text, "[A-Za-z0-9)]$") and text .. "." or text end

return strings
