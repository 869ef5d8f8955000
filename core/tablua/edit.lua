-- Changes one named unit of a .lua or .org file. It works on text alone, and compiles source without running it.
--
--   local text, why = edit.apply("sums.lua", text, "add", "local function add(a, b) return a + b end")
local source = require("tablua.source")
local statements = require("tablua.statements")
local strings = require("strings")
local units = require("tablua.units")

local sub, terminated = string.sub, strings.terminated

local edit = {}

local PAGE = "page"

---@param code string
---@param name string
---@return string? error
local function syntax_error(code, name)
  local prelude = statements.prelude(code)
  local blanked = (sub(prelude, -1) == "\n" and "\n" or "") .. sub(code, #prelude + 1)
  local _, failure = load(blanked, "=" .. name, "t")
  return failure
end

---A .lua file is treated as a program with one Code section, whose body is the file byte for byte.
---@param path string
---@param text? string
---@return tablua.Program? rows
---@return string? why
local function open(path, text)
  local extension = type(path) == "string" and string.match(path, "%.(%w+)$")
  if extension == "lua" then return { sections = { { kind = "lua", body = text or "" } } } end
  if extension ~= "org" then return nil, tostring(path) .. " cannot be edited. Only .lua and .org files have units" end
  if not text then return nil, path .. " does not exist. Create it before editing it" end
  local rows, why = source.decode(text)
  return rows, why and path .. " does not decode: " .. why
end

---@class tablua.Named
---@field name string empty for a declaration written without brackets
---@field numbered string as in `name#2`
---@field declares? string as in `verb.pick`
---@field section tablua.Section
---@field span? tablua.Span

---@param rows tablua.Program
---@return tablua.Named[] in file order
local function named_units(rows)
  local named, seen = {}, {}
  for _, section in ipairs(rows.sections) do
    if section.kind == "markup" then named[#named + 1] = { name = PAGE, numbered = PAGE, section = section } end
    for _, span in ipairs(section.kind == "lua" and units.spans(section.body) or {}) do
      local name, declares = span.name, units.declares(section.body, span)
      seen[name] = (seen[name] or 0) + 1
      local numbered = string.format("%s#%d", name, seen[name])
      if name ~= "" or declares then
        named[#named + 1] = { name = name, numbered = numbered, declares = declares, section = section, span = span }
      end
    end
  end
  return named
end

---@param rows tablua.Program
---@param unit string a name, `name#2` for the second unit of that name, or what it declares
---@param is_page boolean
---@return tablua.Named?
local function locate(rows, unit, is_page)
  local declaring
  for _, found in ipairs(named_units(rows)) do
    if is_page == (found.span == nil) then
      if unit == found.name or unit == found.numbered then return found end
      declaring = declaring or unit == found.declares and found or nil
    end
  end
  return declaring
end

---@param path string
---@param unit string
---@return boolean
local function names_page(path, unit) return unit == PAGE and sub(path, -4) == ".org" end

---The names that an edit can give, in file order.
---@param path string
---@param text? string
---@return string[]
function edit.index(path, text)
  local names, rows = {}, open(path, text)
  for _, found in ipairs(rows and named_units(rows) or {}) do
    names[#names + 1] = found.name ~= "" and found.name or nil
  end
  return names
end

---Each unit under the plainest name that reaches it and no other. Only a .lua file's units have a `line`.
---@param path string
---@param text? string
---@return { name: string, kind: string, line?: integer }[]?
---@return string? why
function edit.list(path, text)
  local rows, why = open(path, text)
  if not rows then return nil, why end
  local named, uses, list, line, at = named_units(rows), {}, {}, 1, 1
  for _, found in ipairs(named) do
    for _, name in ipairs({ found.name, found.declares }) do
      uses[name] = (uses[name] or 0) + 1
    end
  end
  for index, found in ipairs(named) do
    local name = uses[found.declares] == 1 and found.declares or uses[found.name] == 1 and found.name or ""
    list[index] = { name = name ~= "" and name or found.numbered, kind = found.span and found.span.kind or PAGE }
    if text and found.span and sub(path, -4) == ".lua" then
      line, at = line + select(2, string.gsub(sub(text, at, found.span.line - 1), "\n", "")), found.span.line
      list[index].line = line
    end
  end
  return list
end

---A unit's source, with the comments above it.
---@param path string
---@param text? string
---@param unit string
---@return string? source
---@return string? why
function edit.read(path, text, unit)
  local rows, why = open(path, text)
  if not rows then return nil, why end
  local found = locate(rows, unit, names_page(path, unit))
  if not found then return nil, path .. " has no unit named '" .. tostring(unit) .. "'" end
  local body, span = found.section.body, found.span
  return span and sub(body, math.max(span.first, #statements.prelude(body) + 1), span.last) or body
end

---@param code string
---@param name string
---@param old? tablua.Span the unit it replaces, whose other names it may keep
---@return string? why
local function wrong_name(code, name, old)
  local allowed, defined = { [name] = true }, false
  for index, kept in ipairs(old and old.names or {}) do
    allowed[kept] = allowed[kept] or index > 1
  end
  for _, span in ipairs(units.spans(code)) do
    local declares = units.declares(code, span)
    defined = defined or span.name == name or declares == name
    for index, other in ipairs(span.names) do
      if not (allowed[other] or index == 1 and declares == name) then
        local what = index == 1 and declares or other
        return "the source defines '" .. what .. "', but the edit is to '" .. name .. "'. Give each unit its own edit"
      end
    end
  end
  if not defined then return "the source does not define '" .. name .. "'. Start it with that unit's statement" end
end

---@param body string
---@param code string
---@param old? tablua.Span
---@return string
local function spliced(body, code, old)
  local floor = #statements.prelude(body) + 1
  if old then
    local brings_comments = units.spans(code)[1].line > 1
    local first = brings_comments and math.max(old.first, floor) or old.line
    return sub(body, 1, first - 1) .. code .. sub(body, old.last + 1)
  end
  local spans = units.spans(body)
  local closing = spans[#spans]
  local at = closing and closing.returns and math.max(closing.first, floor) or #body + 1
  local before = sub(body, 1, at - 1)
  return (before == strings.BYTE_ORDER_MARK and before or terminated(before)) .. code .. sub(body, at)
end

---@param rows tablua.Program
---@param kind string
---@return tablua.Section section the last of that kind, made if there is none
local function section_for(rows, kind)
  for index = #rows.sections, 1, -1 do
    if rows.sections[index].kind == kind then return rows.sections[index] end
  end
  local section = source.section(kind, "", "lua")
  source.add(rows, section)
  return section
end

---Replaces the unit of that name, or adds it at the end, above a closing `return`.
---@param path string
---@param text? string nil for a file that does not exist
---@param unit string
---@param code string the unit's new source
---@return string? text
---@return string? why
function edit.apply(path, text, unit, code)
  if type(unit) ~= "string" or unit == "" then return nil, "an edit needs the name of a unit, as text" end
  local rows, why = open(path, text)
  if not rows then return nil, why end
  if type(code) ~= "string" then return nil, "the source does not compile: it is " .. type(code) .. ", not text" end
  code = terminated(code)
  local _, failure = load(code, "=" .. unit, "t")
  if failure then return nil, "the source does not compile: " .. failure end

  local is_page = names_page(path, unit)
  local found = locate(rows, unit, is_page)
  local section = found and found.section or section_for(rows, is_page and "markup" or "lua")
  local body = code
  if not is_page then
    why = wrong_name(code, found and unit == found.numbered and found.name or unit, found and found.span)
    if why then return nil, why end
    body = spliced(section.body, code, found and found.span)
    -- A file that is already broken may be mended one unit at a time.
    failure = syntax_error(body, path)
    if failure and not syntax_error(section.body, path) then
      return nil, "with this edit the whole file does not compile: " .. failure
    end
    if failure and not found and not locate({ sections = { { kind = "lua", body = body } } }, unit, false) then
      return nil, "an unfinished statement would swallow the new unit. Mend that first: " .. failure
    end
  end
  if sub(path, -4) == ".lua" then return body end
  section.body, section.units = body, nil
  return source.compile(rows)
end

return edit
