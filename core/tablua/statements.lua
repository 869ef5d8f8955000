-- Finds where Lua's top-level statements begin, in one pass and without parsing them, so it also reads broken code.
local strings = require("strings")

local find, match, sub = string.find, string.match, string.sub

---@class tablua.StatementStart
---@field at integer its first token
---@field line integer? the start of its line, unless it shares that line with the statement before
---@field lead integer? the start of the blank and comment lines above it; nil when `line` is

local statements = {}

---@param words string[]
---@return table<string, boolean>
local function set_of(words)
  local set = {}
  for _, word in ipairs(words) do
    set[word] = true
  end
  return set
end

local OPENS = set_of({ "function", "if", "do", "for", "while", "repeat", "(", "[", "{" })
local CLOSES = set_of({ "end", "until", ")", "]", "}" })
local CONTINUES = set_of({ "and", "or", "in", "then", "else", "elseif", "end", "until" })
local WANTS_MORE = set_of({ "and", "or", "not", "in", "local", "return", "until", "goto", "function" })
local FINISHES = set_of({ ")", "]", "}", ";", "...", "::", "string" })

---@param code string
---@param at integer
---@return integer? after nil if no long bracket opens here
local function skip_long_bracket(code, at)
  local level = match(code, "^%[(=*)%[", at)
  if not level then return nil end
  local _, last = find(code, "]" .. level .. "]", at, true)
  return (last or #code) + 1
end

---An unclosed string ends with its line.
---@param code string
---@param start integer the opening quote
---@return integer after
function statements.skip_string(code, start)
  local quote, at = sub(code, start, start), start + 1
  while true do
    local stop = find(code, "[\\\n" .. quote .. "]", at)
    if not stop then return #code + 1 end
    local mark = sub(code, stop, stop)
    if mark == quote then return stop + 1 end
    if mark == "\n" then return stop end
    local escaped = match(code, "^z%s*", stop + 1) or match(code, "^\r\n", stop + 1) or " "
    at = stop + 1 + #escaped
  end
end

---@param code string
---@param at integer not a blank
---@return "word"|"comment"|"string"|string kind for any other token, its text
---@return integer after
local function read_token(code, at)
  local word = match(code, "^[A-Za-z_][A-Za-z0-9_]*", at)
  if word then return "word", at + #word end
  local mark = sub(code, at, at)
  if mark == '"' or mark == "'" then return "string", statements.skip_string(code, at) end
  if mark == "-" and sub(code, at + 1, at + 1) == "-" then
    return "comment", skip_long_bracket(code, at + 2) or find(code, "[\r\n]", at) or #code + 1
  end
  local after = mark == "[" and skip_long_bracket(code, at)
  if after then return "string", after end
  -- A number ends a statement as a string does.
  local number = match(code, "^%d[%w.]*", at)
  if number then return "string", at + #number end
  mark = (mark == "." or mark == ":") and match(code, "^[" .. mark .. "]+", at) or mark
  return mark, at + #mark
end

statements.read_token = read_token

---The byte-order mark and `#!` line that a file may open with. Lua skips both when it loads a file.
---@param code string
---@return string
function statements.prelude(code)
  local mark = strings.starts(code, strings.BYTE_ORDER_MARK) and strings.BYTE_ORDER_MARK or ""
  return mark .. (match(code, "^#[^\n]*\n?", #mark + 1) or "")
end

---@param code string
---@param margin_from? integer past this point, a statement in the first column is top-level whatever is still open
---@return tablua.StatementStart[] starts
---@return boolean unclosed
local function scan(code, margin_from)
  local starts, depth, awaits_do, finished, declaring = {}, 0, {}, true, false
  local origin = #statements.prelude(code) + 1
  local lead, line = 1, origin ---@type integer?, integer?
  local at = find(code, "[^ \t\r\f\v]", origin)
  while at do
    local kind, after = read_token(code, at)
    if kind == "\n" then
      lead, line = lead or after, after
    elseif kind ~= "comment" then
      local token = kind == "word" and sub(code, at, after - 1) or kind
      local could_start = kind == "word" and finished and not CONTINUES[token]
      if could_start and margin_from and at > margin_from and at == line then depth = 0 end
      if #starts == 0 or could_start and depth == 0 then starts[#starts + 1] = { at = at, line = line, lead = lead } end

      if token == "do" and awaits_do[depth] then
        awaits_do[depth] = false
      elseif OPENS[token] then
        depth = depth + 1
        awaits_do[depth] = token == "for" or token == "while"
      elseif CLOSES[token] and depth > 0 then
        depth = depth - 1
      end
      -- Among the names of a `local`, ">" closes an attribute and compares nothing.
      local ends_names = could_start or CONTINUES[token] or token == "=" or token == "function"
      declaring = token == "local" or declaring and not ends_names
      finished = kind == "word" and not WANTS_MORE[token] or FINISHES[kind] == true or declaring and kind == ">"
      lead, line = nil, nil
    end
    at = find(code, "[^ \t\r\f\v]", after)
  end
  return starts, depth > 0
end

---A statement that is never closed would swallow the rest of the file, and an edit to it would then delete all that.
---So from there on, indentation decides.
---@param code string
---@return tablua.StatementStart[]
function statements.find(code)
  local starts, unclosed = scan(code)
  return unclosed and scan(code, starts[#starts].at) or starts
end

return statements
