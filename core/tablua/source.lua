-- A program as rows: one org file holding its notes, feature, steps, code and page.
--
--   local rows = source.decode(text)
--   assert(source.compile(rows) == text)
local org = require("tablua.org")
local settings = require("settings")
local strings = require("strings")
local units = require("tablua.units")

local concat, match, terminated = table.concat, string.match, strings.terminated

---@class tablua.Scenario
---@field name string
---@field text string from its `Scenario:` line up to the next
---@field lines { keyword: string, text: string }[]

---@class tablua.Section
---@field kind "notes"|"feature"|"steps"|"lua"|"markup"
---@field body string
---@field head? string
---@field scenarios? tablua.Scenario[]
---@field units? tablua.Unit[]
---@field lang? string
---@field written? string the section as it stood in the file, which keeps its prose and layout

---@class tablua.Program
---@field sections tablua.Section[]
---@field preamble? string the blank and `#+` lines above the first section

local source = {}

local KINDS = { "notes", "feature", "steps", "lua", "markup" }
local TITLES = { notes = "Notes", feature = "Feature", steps = "Steps", lua = "Code", markup = "Page" }
local KEYWORDS = { Given = true, When = true, Then = true, And = true, But = true }
local KIND_OF, RANK, FILES = {}, {}, {}
for rank, kind in ipairs(KINDS) do
  KIND_OF[TITLES[kind]], RANK[kind], FILES[kind] = kind, rank, "string?"
end

---Cuts Gherkin into its head and its scenarios.
---@param feature string
---@return string head
---@return tablua.Scenario[]
local function cut_feature(feature)
  local head, scenarios, texts = {}, {}, {}
  for _, line in ipairs(strings.lines(feature)) do
    local name = match(line, "^%s*Scenario:(.*)") or match(line, "^%s*Scenario Outline:(.*)")
    if name then
      scenarios[#scenarios + 1], texts[#texts + 1] = { name = strings.trim(name), lines = {} }, {}
    end
    table.insert(texts[#texts] or head, line)
    local keyword, text = match(line, "^%s*(%a+)[ \t](.*)")
    if scenarios[1] and KEYWORDS[keyword] then
      table.insert(scenarios[#scenarios].lines, { keyword = keyword, text = strings.trim(text) })
    end
  end
  for index, scenario in ipairs(scenarios) do
    scenario.text = concat(texts[index])
  end
  return concat(head), scenarios
end

---A section, with its body cut into units or scenarios.
---@param kind string
---@param body string
---@param lang? string
---@return tablua.Section
function source.section(kind, body, lang)
  local section = { kind = kind, body = terminated(body) }
  if kind == "feature" then
    section.head, section.scenarios = cut_feature(section.body)
  elseif kind == "steps" or kind == "lua" then
    section.units = units.cut(section.body)
  elseif kind == "markup" then
    section.lang = lang or "lui"
  end
  return section
end

---Puts `section` where the canonical order has it.
---@param rows tablua.Program
---@param section tablua.Section
function source.add(rows, section)
  local at = #rows.sections + 1
  while at > 1 and RANK[rows.sections[at - 1].kind] > RANK[section.kind] do
    at = at - 1
  end
  table.insert(rows.sections, at, section)
end

---@param parsed org.Section
---@return tablua.Section
local function read_section(parsed)
  local kind, block = KIND_OF[parsed.title], parsed.blocks[1]
  local body = kind == "notes" and org.promote(concat(parsed.lines, "", 2)) or concat(org.content(parsed))
  return source.section(kind, body, block and block.lang ~= "" and block.lang or "lua")
end

---@param text string
---@return tablua.Program? rows
---@return string? why
function source.decode(text)
  if type(text) ~= "string" then return nil, "expected the text of an org file but got " .. type(text) end
  local file, why = org.parse(text, TITLES.notes)
  if not file then return nil, why end
  local rows = { sections = {}, preamble = file.preamble ~= "" and file.preamble or nil }
  for index, parsed in ipairs(file.sections) do
    if not KIND_OF[parsed.title] then
      local unknown = "line %d: unknown heading '* %s'. Use Notes, Feature, Steps, Code or Page"
      return nil, string.format(unknown, parsed.line, parsed.title)
    end
    rows.sections[index] = read_section(parsed)
    rows.sections[index].written = concat(parsed.lines)
  end
  return rows
end

---@param section tablua.Section
---@return string text from its units or scenarios if it has them
local function text_of(section)
  if not section.units and not section.scenarios then return terminated(section.body or "") end
  local pieces = { terminated(section.head or "") }
  for index, piece in ipairs(section.units or section.scenarios or {}) do
    pieces[index + 1] = terminated(piece.source or piece.text)
  end
  return concat(pieces)
end

---@param section tablua.Section
---@return string
local function canonical(section)
  local out = { "* " .. TITLES[section.kind] .. "\n" }
  if not section.units and not section.scenarios then
    section = source.section(section.kind, section.body or "", section.lang)
  end
  if section.kind == "notes" then out[2] = org.demote(section.body) end
  if section.kind == "markup" then out[2] = org.block(section.lang, section.body) end
  if (section.head or "") ~= "" then out[2] = org.block("feature", section.head) end
  for _, scenario in ipairs(section.scenarios or {}) do
    out[#out + 1] = "** Scenario: " .. scenario.name .. "\n" .. org.block("feature", scenario.text)
  end
  for _, unit in ipairs(section.units or {}) do
    local name = string.gsub(unit.name or "", "[\r\n]", " ")
    out[#out + 1] = "** " .. (name ~= "" and name or unit.kind) .. "\n:PROPERTIES:\n:kind: " .. unit.kind .. "\n"
    out[#out + 1] = (name ~= "" and ":name: " .. name .. "\n" or "") .. ":END:\n" .. org.block("lua", unit.source)
  end
  return concat(out)
end

---@param section tablua.Section
---@return string
local function write_section(section)
  local file = section.written and org.parse(section.written, TITLES.notes)
  local parsed = file and file.sections[1]
  if not parsed or KIND_OF[parsed.title] ~= section.kind then return canonical(section) end

  local was = read_section(parsed)
  if section.body and section.body ~= was.body and text_of(section) == was.body then
    section = source.section(section.kind, section.body, section.lang)
  end
  local layout, old_layout, written = canonical(section), canonical(was), concat(parsed.lines)
  if layout == old_layout then return written end
  local text = text_of(section)
  local hand_written = written ~= old_layout and section.kind ~= "notes"
  if not hand_written or text == was.body or section.lang ~= was.lang then return layout end
  if parsed.blocks[1] then return org.refill(parsed, text) end
  return terminated(written) .. match(layout, "\n(.*)")
end

---Unchanged rows give back the very bytes they were decoded from. A change keeps the prose around it.
---@param rows tablua.Program
---@return string
function source.compile(rows)
  local out = { rows.preamble or "" }
  for index, section in ipairs(rows.sections) do
    if not TITLES[section.kind] then
      error("source.compile: unknown kind '" .. tostring(section.kind) .. "'. Use " .. concat(KINDS, ", "), 0)
    end
    if out[index] ~= strings.BYTE_ORDER_MARK then out[index] = terminated(out[index]) end
    out[index + 1] = write_section(section)
  end
  return concat(out)
end

---@param files { notes?: string, feature?: string, steps?: string, lua?: string, markup?: string }
---@return tablua.Program
function source.from_files(files)
  files = settings.check("source.from_files", files, FILES)
  local rows = { sections = {} }
  for _, kind in ipairs(KINDS) do
    if (files[kind] or "") ~= "" then source.add(rows, source.section(kind, files[kind])) end
  end
  return rows
end

return source
