-- A world's source as tokens, for the few questions that only its text can answer.
local faults = require("sandbox.faults")
local statements = require("tablua.statements")

local find, gsub, sub = string.find, string.gsub, string.sub

---@class Token
---@field text string
---@field line integer
---@field at integer its first byte
---@field is_name boolean a word that is no keyword

local tokens = {}

local KEYWORDS = {}
gsub(
  "and break do else elseif end false for function if in local nil not or repeat return then true until while",
  "%a+",
  function(word) KEYWORDS[word] = true end
)
local BLOCKS = { ["function"] = 1, ["if"] = 1, ["do"] = 1, ["repeat"] = 1, ["end"] = -1, ["until"] = -1 }
local BRACKETS = { ["("] = 1, ["["] = 1, ["{"] = 1, [")"] = -1, ["]"] = -1, ["}"] = -1 }
local NONE = { text = "", line = 0, at = 0, is_name = false }

-- Reading past either end gives a token that matches nothing.
local ENDLESS = { __index = function() return NONE end }

---@param sources Sources
---@param file string
---@return Token[] without comments. Loop over it with `#`, and not `ipairs`
function tokens.of(sources, file)
  sources.tokens = sources.tokens or {}
  if sources.tokens[file] then return sources.tokens[file] end
  local text, list, count, line = sources.texts[file], {}, 0, 1
  local at, next_break = find(text, "%S"), find(text, "\n", 1, true)
  while at do
    while next_break and next_break < at do
      line, next_break = line + 1, find(text, "\n", next_break + 1, true)
    end
    local kind, after = statements.read_token(text, at)
    if kind ~= "comment" then
      local token = sub(text, at, after - 1)
      if kind == "string" then token = gsub(token, "\r", "") end
      count = count + 1
      list[count] = { text = token, line = line, at = at, is_name = kind == "word" and not KEYWORDS[token] }
    end
    at = find(text, "%S", after)
  end
  sources.tokens[file] = setmetatable(list, ENDLESS)
  return list
end

---@param sources Sources
---@return string[] files the world's Lua files, in order
function tokens.files(sources)
  local files = {}
  for file in next, sources.texts do
    if find(file, "%.lua$") then files[#files + 1] = file end
  end
  table.sort(files)
  return files
end

---The bracket that matches the one at `from`.
---@param list Token[]
---@param from integer
---@return integer
function tokens.partner(list, from)
  local step = BRACKETS[list[from].text]
  local at, depth = from, step
  while depth ~= 0 and list[at] ~= NONE do
    at = at + step
    depth = depth + (BRACKETS[list[at].text] or 0)
  end
  return at
end

---Where the expression that ends at `last` starts, if it is one such as `me`, `me.bag[i]` or `w:body(id).bag`.
---@param list Token[]
---@param last integer
---@return integer?
function tokens.path_start(list, last)
  local at = last
  while true do
    local text = list[at].text
    if text == "]" or text == ")" then
      at = tokens.partner(list, at) - 1
      local before = list[at]
      if not (before.is_name or before.text == "]" or before.text == ")") then return text == ")" and at + 1 or nil end
    elseif not list[at].is_name then
      return nil
    elseif list[at - 1].text == "." or list[at - 1].text == ":" then
      at = at - 2
    else
      return at
    end
  end
end

---Where such an expression ends, from the name that it starts with.
---@param list Token[]
---@param first integer
---@return integer
function tokens.path_end(list, first)
  local at = first
  while true do
    local text = list[at + 1].text
    if text == "." or text == ":" then
      at = at + 2
    elseif text == "[" or text == "(" then
      at = tokens.partner(list, at + 1)
    else
      return at
    end
  end
end

---Whether the token is the `=` of an assignment or of a table's field, and no part of a comparison.
---@param list Token[]
---@param at integer
---@return boolean
function tokens.is_assignment(list, at)
  return list[at].text == "=" and list[at + 1].text ~= "=" and not find(list[at - 1].text, "^[=~<>]$")
end

---The text of the functions that start on a line, or of those among them that end on `last_line`.
---@param sources Sources
---@param place Place
---@param last_line? integer
---@return string[] code, integer functions
function tokens.code_at(sources, place, last_line)
  local list, code, count = tokens.of(sources, place.file), {}, 0
  for start = 1, #list do
    if list[start].line == place.line and list[start].text == "function" then
      local stop, depth = start, 1
      while depth > 0 and stop < #list do
        stop = stop + 1
        depth = depth + (BLOCKS[list[stop].text] or 0)
      end
      count = count + 1
      for i = start, list[stop].line == (last_line or list[stop].line) and stop or 0 do
        code[#code + 1] = list[i].text
      end
    end
  end
  return code, count
end

---The text of one of the world's functions, or of all that start and end on the same lines as it.
---@param sources Sources
---@param fn function
---@return string[]
function tokens.code_of(sources, fn)
  local place, last_line = faults.definition(fn, sources)
  return place and tokens.code_at(sources, place, last_line) or {}
end

---The line that declares a local or a parameter, looking back from a function that uses it.
---@param sources Sources
---@param name string
---@param used_at Place
---@return Place
function tokens.declaration(sources, name, used_at)
  local list = tokens.of(sources, used_at.file)
  for at = #list, 1, -1 do
    if list[at].text == name and list[at].line <= used_at.line then
      local before = at - 1
      while list[before].text == "," and list[before - 1].is_name do
        before = before - 2
      end
      if list[before].text == "(" then before = (tokens.path_start(list, before - 1) or before) - 1 end
      if find(" local for function ", " " .. list[before].text .. " ", 1, true) then
        return { file = used_at.file, line = list[at].line }
      end
    end
  end
  return used_at
end

return tokens
