-- Cuts Lua into units: top-level statements in whole lines, each with the blank and comment lines above it.
local statements = require("tablua.statements")

local match, sub = string.match, string.sub

---@class tablua.Unit
---@field kind "action"|"fn"|"step"|"local"|"stmt"
---@field name string empty if it has none
---@field source string

local units = {}

local KEYWORDS = { ["if"] = true, ["while"] = true, ["return"] = true, ["repeat"] = true, ["do"] = true }

---@param code string
---@param at integer a statement's first token
---@return string kind, string name
local function identify(code, at)
  local name = match(code, "^function%s+([%w_.:]+)", at)
  if name then return (match(name, "^post%.") or match(name, "^get%.")) and "action" or "fn", name end
  name = match(code, "^local%s+function%s+([%w_]+)", at)
  if name then return "fn", name end
  local opening = match(code, "^test%.step%s*%(%s*[\"']", at)
  if opening then return "step", sub(code, at + #opening, statements.skip_string(code, at + #opening - 1) - 2) end
  name = match(code, "^local%s+([%w_]+)", at)
  if name then return "local", name end
  name = match(code, "^([%a_][%w_.:]*)%s*[=(]", at)
  return "stmt", name and not KEYWORDS[name] and name or ""
end

---A call such as `orchard:verb({ name = "pick" })` or `orchard:measure("picked", f)` declares `verb.pick` or
---`measure.picked`.
---@param code string
---@param span tablua.Span
---@return string?
function units.declares(code, span)
  local opening, method = match(code, "^(%s*[%a_][%w_.]*:([%w_]+)%s*%(?%s*)", span.line)
  if not opening then return nil end
  local function text_at(from)
    local is_quoted = match(code, "^[\"']", from)
    return is_quoted and sub(code, from + 1, statements.skip_string(code, from) - 2)
  end
  local at, depth = span.line + #opening, 0 ---@type integer?, integer
  local name = text_at(at) ---@type string?
  while at and at <= span.last and not name do
    local kind, after = statements.read_token(code, at)
    depth = depth + (kind == "{" and 1 or kind == "}" and -1 or 0)
    if depth == 0 then return nil end
    local key = depth == 1 and kind == "word" and match(code, "^name%s*=%s*", at)
    name, at = key and text_at(at + #key) or nil, string.find(code, "%S", after)
  end
  return name and method .. "." .. name or nil
end

---@class tablua.Span
---@field kind string
---@field name string
---@field names string[] those of all its statements, for a line may hold several
---@field first integer
---@field line integer where the comments above it end
---@field last integer
---@field returns boolean

---Where each unit lies in `code`.
---@param code string
---@return tablua.Span[]
function units.spans(code)
  local spans = {}
  for _, start in ipairs(statements.find(code)) do
    local kind, name = identify(code, start.at)
    if start.lead then
      if spans[1] then spans[#spans].last = start.lead - 1 end
      spans[#spans + 1] = { kind = kind, name = name, names = {}, first = start.lead, line = start.line, last = #code }
    end
    local span = spans[#spans]
    span.returns = match(code, "^[%w_]+", start.at) == "return"
    if name ~= "" then span.names[#span.names + 1] = name end
  end
  return spans
end

---The units' sources always add up to `code`.
---@param code string
---@return tablua.Unit[]
function units.cut(code)
  local list = {}
  for index, span in ipairs(units.spans(code)) do
    list[index] = { kind = span.kind, name = span.name, source = sub(code, span.first, span.last) }
  end
  if code ~= "" and not list[1] then list[1] = { kind = "stmt", name = "", source = code } end
  return list
end

return units
