-- The rows of a spreadsheet, from the columns that the host found in it.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local settings = require("settings")
local spelling = require("spelling")
local typos = require("world.values.typos")

---@class Doubt
---@field line integer
---@field why string

---@class SheetColumn
---@field name string
---@field texts string[]
---@field values? any[] for a column of numbers or truths
---@field doubt? Doubt

---@class Sheet
---@field lines integer[] of the header, and then of each row
---@field columns SheetColumn[]
---@field doubt? Doubt

local sheet = {}

local RULES = { string = true, number = true, integer = true, boolean = true }

---@param file any
---@return boolean
function sheet.is_named(file) return type(file) == "string" and string.find(string.lower(file), "%.[ct]sv$") ~= nil end

---@param file string
---@param doubt? Doubt
local function refuse(file, doubt)
  if doubt then faults.raise(doubt.why, { file = file, line = doubt.line }) end
end

---@param file string
---@param found Sheet
---@param rules table<string, string>
---@return SheetColumn[]
local function wanted_columns(file, found, rules)
  expect.value("the columns for world.data", rules, "table")
  local named, wanted = copy.by_name(found.columns), {}
  for _, name in ipairs(keys.sorted(rules)) do
    expect.value("a column's name", name, "string")
    if string.find(name, "[A-Z ]") then
      faults.raise('write the column "' .. name .. '" in lower case, with _ for a blank', nil, name)
    end
    expect.value('the type of the column "' .. name .. '"', rules[name], "string")
    local rule, optional = string.match(rules[name], "^(.-)(%??)$")
    expect.known('the column "' .. name .. '"', "type", rule, RULES)
    local column = named[name]
    if not column and optional == "" then
      local why = 'there is no column "' .. name .. '". ' .. spelling.hint(name, copy.names(found.columns))
      refuse(file, { line = found.lines[1], why = why })
    end
    local misspelt = not column and typos.meant_by(name, copy.names(found.columns))
    if misspelt and not rules[misspelt] then
      refuse(
        file,
        { line = found.lines[1], why = 'the column "' .. misspelt .. '" would not be read. Rename it "' .. name .. '"' }
      )
    end
    wanted[#wanted + 1] = column and rule == "string" and { name = name, texts = column.texts } or column
  end
  return wanted
end

---@param file string
---@param found Sheet
---@param rules? table<string, string> the columns to read, each with its type. All by default
---@return table[]
function sheet.rows(file, found, rules)
  refuse(file, found.doubt)
  local rows, null = {}, require("json").null
  for i = 2, #found.lines do
    rows[i - 1] = {}
  end
  for _, column in ipairs(rules and wanted_columns(file, found, rules) or found.columns) do
    refuse(file, column.doubt)
    local name, cells = column.name, column.values or column.texts
    for i, row in ipairs(rows) do
      if cells[i] ~= "" and cells[i] ~= null then row[name] = cells[i] end
      local wanted = rules and settings.misfit(row[name], rules[name])
      if wanted then
        local got = row[name] == nil and "its cell is empty" or "got " .. expect.show(row[name])
        refuse(file, { line = found.lines[i + 1], why = name .. " must be " .. wanted .. ", and " .. got })
      end
    end
  end
  return rows
end

return sheet
