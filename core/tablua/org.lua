-- Org syntax: top-level headings, source blocks and drawers. It knows nothing of what they hold.
local strings = require("strings")

local concat, find, lower, match, sub = table.concat, string.find, string.lower, string.match, string.sub

---@class org.Block
---@field lang string
---@field first integer its first line of content, counted in its section
---@field last integer

---@class org.Section
---@field title string
---@field line integer the heading's line in the file
---@field lines string[] as written, the heading first
---@field blocks org.Block[]

local org = {}

---@param text string
---@param change fun(line: string): string
---@return string
local function each_line(text, change)
  local lines = strings.lines(text)
  for index, line in ipairs(lines) do
    lines[index] = change(line)
  end
  return concat(lines)
end

---@param line string
---@return integer? at where the commas start, if Org could take the line for its own syntax
local function syntax_at(line)
  local indent, commas, mark = match(line, "^([ \t]*)(,*)([*#])")
  if mark == "*" or mark and sub(line, #indent + #commas + 2, #indent + #commas + 2) == "+" then return #indent + 1 end
end

---@param line string
---@return string
local function escaped(line)
  local at = syntax_at(line)
  return at and sub(line, 1, at - 1) .. "," .. sub(line, at) or line
end

---@param line string
---@return string
local function unescaped(line)
  local at = syntax_at(line)
  return at and sub(line, at, at) == "," and sub(line, 1, at - 1) .. sub(line, at + 1) or line
end

---@param lang string
---@param text string
---@return string
function org.block(lang, text)
  return "#+begin_src " .. lang .. "\n" .. each_line(strings.terminated(text), escaped) .. "#+end_src\n"
end

---Moves the headings of `prose` a level down, to fit under a section's own.
---@param prose string
---@return string
function org.demote(prose)
  return each_line(prose, function(line) return find(line, "^%*+[ \t]") and "*" .. line or line end)
end

---@param prose string
---@return string
function org.promote(prose)
  return each_line(prose, function(line) return find(line, "^%*%*+[ \t]") and sub(line, 2) or line end)
end

---@param section org.Section
---@return string[] lines the content of all its blocks
function org.content(section)
  local lines = {}
  for _, block in ipairs(section.blocks) do
    for index = block.first, block.last do
      lines[#lines + 1] = unescaped(section.lines[index])
    end
  end
  return lines
end

---The section as written, with its blocks holding `text`. Only the span of lines that differs is touched.
---@param section org.Section with at least one block
---@param text string
---@return string
function org.refill(section, text)
  local old, new = org.content(section), strings.lines(strings.terminated(text))
  local shared, head, tail = math.min(#old, #new), 0, 0
  while head < shared and old[head + 1] == new[head + 1] do
    head = head + 1
  end
  while head + tail < shared and old[#old - tail] == new[#new - tail] do
    tail = tail + 1
  end
  local added = each_line(concat(new, "", head + 1, #new - tail), escaped)

  local lines, seen = strings.lines(concat(section.lines)), 0
  for _, block in ipairs(section.blocks) do
    for index = block.first, block.last do
      seen = seen + 1
      local kept = (seen <= head or seen > #old - tail) and lines[index] or ""
      lines[index] = (seen == head + 1 and added or "") .. kept
    end
  end
  if head == #old then
    local closing = section.blocks[#section.blocks].last + 1
    lines[closing] = added .. lines[closing]
  end
  return concat(lines)
end

---@param lines string[]
---@param opening integer
---@param closer string
---@param stop? string a pattern for lines that the search may not pass
---@return integer?
local function closing_line(lines, opening, closer, stop)
  for index = opening + 1, #lines do
    if lower(strings.trim(lines[index])) == closer then return index end
    if stop and find(lines[index], stop) then return nil end
  end
end

---@param number integer
---@param reason string
---@return nil, string
local function refuse(number, reason) return nil, string.format("line %d: %s", number, reason) end

---@param text string
---@param prose_title string the section in which blocks and drawers are only prose
---@return { preamble: string, sections: org.Section[] }?
---@return string? why
function org.parse(text, prose_title)
  local mark = strings.starts(text, strings.BYTE_ORDER_MARK) and strings.BYTE_ORDER_MARK or ""
  local lines, preamble, sections = strings.lines(sub(text, #mark + 1)), { mark }, {}
  local number = 1
  while lines[number] do
    local line, section, last = lines[number], sections[#sections], number ---@type string, org.Section?, integer?
    local bare = lower(strings.trim(line))
    if find(line, "^%*[ \t]") then
      section = { title = strings.trim(sub(line, 2)), line = number, lines = {}, blocks = {} }
      sections[#sections + 1] = section
    elseif not section then
      if bare ~= "" and not strings.starts(bare, "#+") then
        return refuse(number, "text comes before the first section. Put it under '* " .. prose_title .. "'")
      end
    elseif section.title ~= prose_title and find(bare .. " ", "^#%+begin_src%s") then
      last = closing_line(lines, number, "#+end_src")
      if not last then return refuse(number, "this block is never closed. End it with #+end_src") end
      local lang = match(line, "^%s*%S+[ \t]+(%S+)") or ""
      table.insert(section.blocks, { lang = lang, first = number - section.line + 2, last = last - section.line })
    elseif section.title ~= prose_title and bare == ":properties:" then
      last = closing_line(lines, number, ":end:", "^[*#]")
      if not last then return refuse(number, "this drawer is never closed. End it with :END:") end
    end
    for index = number, last do
      table.insert(section and section.lines or preamble, lines[index])
    end
    number = last + 1
  end
  return { preamble = concat(preamble), sections = sections }
end

return org
