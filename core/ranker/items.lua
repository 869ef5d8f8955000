-- Turns a table's cells into items: numbered facts about a row, which is all that a fit sees of it. An item is a
-- category, a word, or a number's having reached one of its column's cuts.
local json = require("json")
local names = require("names")
local numbers = require("numbers")

local find, floor, sub, type = string.find, math.floor, string.sub, type

---@class ranker.Column
---@field name string
---@field type "category"|"words"|"number"
---@field first integer its first item. A number's is that it is there at all, and each cut has the next
---@field last integer
---@field values (string|number|boolean)[] its categories, its words, or its cuts
---@field mean? number
---@field deviation? number none if the numbers are all alike

local items = {}

---The item of a cell that is missing, or too rare to have one.
items.NONE = 1

local MOST_CATEGORIES, MOST_WORDS, MOST_CUTS = 100, 400, 31
local MOST_WORDS_A_TEXT, SAMPLE_ROWS, MOST_DEVIATIONS = 100, 1000, 3
local NULL = json.null

---@param text any
---@return string[] words each once, and all in one case
local function words_in(text)
  local words, seen = {}, {}
  if type(text) ~= "string" then return words end
  text = names.folded(text)
  local first, last = find(text, "[^%s%p]+")
  while first and last and #words < MOST_WORDS_A_TEXT do
    local word = sub(text, first, last)
    words[#words + 1], seen[word] = not seen[word] and word or nil, true
    first, last = find(text, "[^%s%p]+", last + 1)
  end
  return words
end

---@param cells any[]
---@param count integer
---@return any[] distinct in the order that they were met, since `pairs` has none
---@return table<any, integer> counts
local function counted(cells, count)
  local distinct, counts = {}, {}
  for i = 1, count do
    local cell = cells[i]
    local seen = counts[cell]
    if not seen then distinct[#distinct + 1] = cell end
    counts[cell] = (seen or 0) + 1
  end
  return distinct, counts
end

---What all rows have says nothing of any.
---@param distinct any[]
---@param counts table<any, integer>
---@param bounds { least: integer, rows: integer, most: integer }
---@return any[]
local function commonest(distinct, counts, bounds)
  local kept, place = {}, {}
  for i, value in ipairs(distinct) do
    if value ~= NULL and counts[value] >= bounds.least and counts[value] < bounds.rows then
      kept[#kept + 1], place[value] = value, i
    end
  end
  table.sort(kept, function(a, b) return counts[a] > counts[b] or counts[a] == counts[b] and place[a] < place[b] end)
  for i = #kept, bounds.most + 1, -1 do
    kept[i] = nil
  end
  return kept
end

---@param cells any[]
---@return string[]
local function vocabulary(cells)
  local texts, rows_with = counted(cells, #cells)
  local distinct, counts = {}, {}
  for _, text in ipairs(texts) do
    for _, word in ipairs(words_in(text)) do
      if not counts[word] then distinct[#distinct + 1] = word end
      counts[word] = (counts[word] or 0) + rows_with[text]
    end
  end
  return commonest(distinct, counts, { least = 2, rows = #cells, most = MOST_WORDS })
end

---@param column ranker.Column gains its cuts, mean and deviation
---@param cells any[]
local function measure(column, cells)
  local present, sample, sum, squares = {}, {}, 0.0, 0.0
  for i = 1, #cells do
    if cells[i] ~= NULL then present[#present + 1] = cells[i] end
  end
  for i = 1, #present, math.ceil((#present + 1) / SAMPLE_ROWS) do
    sample[#sample + 1], sum = present[i] + 0.0, sum + present[i]
  end
  table.sort(sample)
  local cut_at = 0
  for i = 2, #sample do
    if sample[i] > sample[i - 1] and i - cut_at >= #sample / (MOST_CUTS + 1) then
      column.values[#column.values + 1], cut_at = sample[i - 1] / 2 + sample[i] / 2, i
    end
  end
  -- A flag that is nearly always set still gets its cut.
  if sample[1] and not column.values[1] and sample[#sample] > sample[1] then
    column.values[1] = sample[1] / 2 + sample[#sample] / 2
  end
  local mean = sum / #sample
  for _, value in ipairs(sample) do
    squares = squares + (value - mean) * (value - mean)
  end
  local deviation = math.sqrt(squares / #sample)
  if column.values[1] and numbers.is_finite(deviation) and deviation > 0 then
    column.mean, column.deviation = mean, deviation
  end
end

---@param name string
---@param kind "category"|"words"|"number"
---@param cells any[] with `json.null` for each that is missing
---@param first integer
---@return ranker.Column
function items.column(name, kind, cells, first)
  local column = { name = name, type = kind, first = first, values = {} }
  if kind == "number" then
    measure(column, cells)
  elseif kind == "words" then
    column.values = vocabulary(cells)
  else
    local distinct, counts = counted(cells, #cells)
    column.values = commonest(distinct, counts, { least = 1, rows = #cells, most = MOST_CATEGORIES })
  end
  column.last = first + #column.values - (kind == "number" and 0 or 1)
  return column
end

---@param column ranker.Column
---@return fun(cell: any): integer|integer[] encode gives a category's item, a number's highest, or a text's list
function items.encoder(column)
  local values, first, item_of = column.values, column.first, {}
  if column.type == "number" then
    return function(cell)
      if type(cell) ~= "number" then return items.NONE end
      local low, high = 0, #values
      while low < high do
        local middle = floor((low + high + 1) / 2)
        if cell >= values[middle] then
          low = middle
        else
          high = middle - 1
        end
      end
      return first + low
    end
  end
  for i, value in ipairs(values) do
    item_of[value] = first + i - 1
  end
  if column.type == "category" then
    return function(cell) return item_of[cell] or items.NONE end
  end
  return function(cell)
    local list = {}
    for _, word in ipairs(words_in(cell)) do
      list[#list + 1] = item_of[word]
    end
    return list
  end
end

---@param column ranker.Column one with a deviation
---@param cell any
---@return number deviations from the mean, held in so that one wild value cannot decide a row
function items.standardized(column, cell)
  local value = type(cell) == "number" and (cell - column.mean) / column.deviation or 0.0
  return value > MOST_DEVIATIONS and MOST_DEVIATIONS or value < -MOST_DEVIATIONS and -MOST_DEVIATIONS or value
end

return items
