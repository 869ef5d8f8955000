-- The embedded ranker: the chance that a row's label is 1. A fit's id is the whole model as text, so it can be kept
-- anywhere and read by any Lua.
local fit = require("ranker.fit")
local items = require("ranker.items")
local json = require("json")
local settings = require("settings")
local strings = require("strings")
local weights = require("ranker.weights")

local floor, format, type = math.floor, string.format, type

---@class ranker.Model
---@field columns ranker.Column[]
---@field root ranker.Stored
---@field encoders? function[]

---A rule as its item, its weight, its slopes as column and weight in turn, and then its children.
---@alias ranker.Stored any[]

local ranker = {}

local FORMAT = "embedded-1:"
---Older rows are left out, which bounds the time that a fit takes.
local MOST_ROWS, MOST_COLUMNS = 50000, 250
local UNITS_A_LOGIT, MOST_KEPT = 1000, 8
local NULL = json.null
-- `model` and `cache` are the learner's words for TabPFN. There is one model here, and every fit is kept.
local FIT = { categorical = "table?", words = "table?", task = "string?", model = "string?", cache = "boolean?" }

---@param call string
---@param given any
---@param options table
local function check(call, given, options)
  local columns = type(given) == "table" and type(given.rows) == "table" and given.columns
  if type(columns) ~= "table" or not columns[1] then error(call .. " takes a table of `columns` and `rows`", 0) end
  if #columns > MOST_COLUMNS then error(format("%s takes at most %d columns", call, MOST_COLUMNS), 0) end
  if (options.task or "classification") ~= "classification" or (options.output or "probas") ~= "probas" then
    error(call .. ": the embedded ranker only classifies. For regression, give a TabPFN `key`", 0)
  end
end

---@param call string
---@param given ports.Table
---@param index integer
---@param from integer the last row to take, which comes first
---@param to integer
---@return any[] cells with `json.null` for none, and a boolean as 1 or 0
---@return boolean has_text
local function cells_of(call, given, index, from, to)
  local cells, rows, has_text, width = {}, given.rows, false, #given.columns
  for at = from, to, -1 do
    local row = rows[at]
    if index == 1 and (type(row) ~= "table" or row[width + 1] ~= nil) then
      error(format("%s: row %d needs one cell for each of the %d columns", call, at, width), 0)
    end
    local cell = row[index]
    local kind = type(cell)
    if kind == "string" then
      has_text = true
    elseif kind == "boolean" then
      cell = cell and 1 or 0
    elseif kind ~= "number" or cell - cell ~= 0 then
      if cell ~= nil and cell ~= NULL then
        error(format("%s: '%s' of row %d must be text or a finite number", call, given.columns[index], at), 0)
      end
      cell = NULL
    end
    cells[from - at + 1] = cell
  end
  return cells, has_text
end

---@param column ranker.Column
---@param cells any[]
---@return ranker.Coded
local function coded_as(column, cells)
  local encode, codes, code_of, values = items.encoder(column), {}, {}, column.deviation and {}
  for i = 1, #cells do
    local cell = cells[i]
    local code = code_of[cell]
    if not code then
      code = encode(cell)
      code_of[cell] = code
    end
    codes[i] = code
    if values then values[i] = items.standardized(column, cell) end
  end
  return { column = column, codes = codes, values = values }
end

---@param rule ranker.Rule
---@return ranker.Stored? stored nothing for a rule that adds nothing
local function stored(rule)
  local function units(term) return floor(term.weight * UNITS_A_LOGIT + 0.5) end
  local slopes = json.list({})
  local list = { rule.item, units(rule), slopes }
  for _, slope in ipairs(rule.slopes) do
    table.insert(slopes, slope.column)
    table.insert(slopes, units(slope))
  end
  for _, child in ipairs(rule.children) do
    list[#list + 1] = stored(child)
  end
  return (rule.item == 0 or list[2] ~= 0 or slopes[1] or list[4]) and list or nil
end

---A column is of categories if `categorical` has its position, from 0, or if it holds any text.
---@param train ports.Table
---@param labels (0|1)[]
---@param options? { categorical?: integer[], words?: integer[] }
---@return string id
function ranker.fit(train, labels, options)
  options = settings.check("ranker:fit", options, FIT)
  check("ranker:fit", train, options)
  local count, given = #train.rows, type(labels) == "table" and #labels or 0
  if count ~= given or count == 0 then
    error(format("ranker:fit has %d rows and %d labels. Give one a row", count, given), 0)
  end
  local oldest, newest_first, kinds = math.max(1, count - MOST_ROWS + 1), {}, {}
  for at = count, oldest, -1 do
    if labels[at] ~= 0 and labels[at] ~= 1 then error("the embedded ranker takes only the labels 0 and 1", 0) end
    newest_first[count - at + 1] = labels[at]
  end
  for _, place in ipairs(options.categorical or {}) do
    kinds[place] = "category"
  end
  for _, place in ipairs(options.words or {}) do
    kinds[place] = "words"
  end

  local columns, coded = {}, {}
  for index, name in ipairs(train.columns) do
    local cells, has_text = cells_of("ranker:fit", train, index, count, oldest)
    local first = index == 1 and items.NONE + 1 or columns[index - 1].last + 1
    columns[index] = items.column(name, kinds[index - 1] or has_text and "category" or "number", cells, first)
    coded[index] = coded_as(columns[index], cells)
  end
  return FORMAT .. json.encode({ columns = columns, root = stored(fit(coded, newest_first)) })
end

local kept, kept_count = {}, 0 ---@type table<string, ranker.Model>, integer

---@param id any
---@return ranker.Model
local function model_of(id)
  if kept[id or false] then return kept[id] end
  local model = type(id) == "string" and strings.starts(id, FORMAT) and json.decode(string.sub(id, #FORMAT + 1))
  if not model then error("there is no fit " .. settings.show(id) .. ". Fit again", 0) end
  model.encoders = {}
  for index, column in ipairs(model.columns) do
    model.encoders[index] = items.encoder(column)
  end
  if kept_count == MOST_KEPT then
    kept, kept_count = {}, 0
  end
  kept[id], kept_count = model, kept_count + 1
  return model
end

---@param rule ranker.Stored
---@param has table<integer, true> the row's items
---@param values number[] its numbers by column, standardized
---@return number
local function units_of(rule, has, values)
  local sum, slopes = rule[2] + 0.0, rule[3]
  for k = 1, #slopes, 2 do
    sum = sum + values[slopes[k]] * slopes[k + 1]
  end
  for k = 4, #rule do
    local item = rule[k][1]
    if has[item] or item < 0 and not has[-item] then sum = sum + units_of(rule[k], has, values) end
  end
  return sum
end

---@param id string
---@param test ports.Table
---@param options? table
---@return number[][] chances of 0 and of 1, for each row
function ranker.predict(id, test, options)
  check("ranker:predict", test, settings.check("ranker:predict", options, { task = "string?", output = "string?" }))
  local model, count, names, has, values, chances = model_of(id), #test.rows, {}, {}, {}, {}
  for index, column in ipairs(model.columns) do
    names[index] = column.name
  end
  if table.concat(names, ", ") ~= table.concat(test.columns, ", ") then
    error("this fit needs the columns that it was made with: " .. table.concat(names, ", "), 0)
  end
  for i = 1, count do
    has[i], values[i] = {}, {}
  end
  for index, column in ipairs(model.columns) do
    local cells, code = cells_of("ranker:predict", test, index, count, 1), nil
    for i, cell in ipairs(cells) do
      code = cell == cells[i - 1] and code or model.encoders[index](cell)
      if column.type == "words" then
        for _, item in ipairs(code) do
          has[i][item] = true
        end
      else
        for item = column.type == "number" and column.first or code, code do
          has[i][item] = true
        end
      end
      values[i][index] = column.deviation and items.standardized(column, cell)
    end
  end
  for i = 1, count do
    local p = floor(weights.chance(units_of(model.root, has[i], values[i]) / UNITS_A_LOGIT) * 1e6 + 0.5) / 1e6
    chances[count - i + 1] = { 1 - p, p }
  end
  return chances
end

---@return table
function ranker.limits() return { max_rows = MOST_ROWS, max_cols = MOST_COLUMNS, max_classes = 2 } end

return ranker
