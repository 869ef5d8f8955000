-- Grows a tree of rules, whose weights add up to a row's logit. It starts from every column alone and crossed with the
-- first, which is the move. Then any rule whose rows' errors part clearly by one more item is split by it, which is how
-- it finds thresholds, and what depends on several columns at once.
local items = require("ranker.items")
local numbers = require("numbers")
local weights = require("ranker.weights")

---@class ranker.Coded
---@field column ranker.Column
---@field codes any[] by row, as `items.encoder` gives them
---@field values? number[] by row, for a number

---@class ranker.Rule: ranker.Term It holds for those of its parent's rows that have its item, or lack it if negative.
---@field item integer
---@field is_word? boolean
---@field children ranker.Rule[]
---@field child_with table<integer, ranker.Rule>
---@field slopes (ranker.Term|{ column: integer })[]

---@alias ranker.Split { rule: ranker.Rule, coded: ranker.Coded, item: integer, gain: number, order: integer }

---Rules are looked for in this many of the newest rows, and then weighed on all.
local SAMPLE_ROWS = 4000
local MOST_ROUNDS, SPLITS_A_ROUND, LEAST_ROWS = 10, 6, 8
local SWEEPS = { first = 15, new = 2, round = 5, last = 15, whole = 4 }
local VARIANCE = { root = 4, alone = 1, crossed = 3, slope = 0.3, word = 0.2, half = 0.1, split = 3 }
---A word's rule is split only once its weight shows that the word matters.
local TELLING_WEIGHT = 0.5

---@class ranker.Tree
---@field coded ranker.Coded[]
---@field sample integer
---@field rules ranker.Rule[]
---@field terms ranker.Term[]
local Tree = {}
Tree.__index = Tree

---@param parent? ranker.Rule
---@param item integer
---@param rows integer[]
---@param variance number
---@return ranker.Rule
function Tree:add(parent, item, rows, variance)
  local rule = parent and parent.child_with[item]
  if rule then
    rule.variance = math.max(rule.variance, variance)
    return rule
  end
  local sampled = 0
  while (rows[sampled + 1] or math.huge) <= self.sample do
    sampled = sampled + 1
  end
  -- stylua: ignore
  rule = { item = item, rows = rows, sampled = sampled, variance = variance, weight = 0.0,
    children = {}, child_with = {}, slopes = {} }
  self.rules[#self.rules + 1], self.terms[#self.terms + 1] = rule, rule
  if parent then
    parent.children[#parent.children + 1], parent.child_with[item] = rule, rule
  end
  return rule
end

---@param list integer[]
---@param item integer
---@return boolean
local function has(list, item)
  for k = 1, #list do
    if list[k] == item then return true end
  end
  return false
end

---@param rows integer[]
---@param count integer how many of them to part
---@param coded ranker.Coded
---@param item integer
---@return integer[] with, integer[] without
local function parted(rows, count, coded, item)
  local with, without, codes, kind = {}, {}, coded.codes, coded.column.type
  local is_words, last = kind == "words", kind == "number" and coded.column.last or item
  for k = 1, count do
    local i = rows[k]
    local code = codes[i]
    if is_words and has(code, item) or not is_words and code >= item and code <= last then
      with[#with + 1] = i
    else
      without[#without + 1] = i
    end
  end
  return with, without
end

---@param rule ranker.Rule
---@param coded ranker.Coded
---@param item integer
---@param variance number
---@return ranker.Rule[] sides
function Tree:split(rule, coded, item, variance)
  local with, without = parted(rule.rows, #rule.rows, coded, item)
  return { self:add(rule, item, with, variance), self:add(rule, -item, without, variance) }
end

---@param rows integer[]
---@param coded ranker.Coded a column of categories or of words
---@return table<integer, integer[]> rows by item
local function grouped(rows, coded)
  local groups, codes = { [items.NONE] = {} }, coded.codes
  for item = coded.column.first, coded.column.last do
    groups[item] = {}
  end
  if coded.column.type == "words" then
    for _, i in ipairs(rows) do
      for _, item in ipairs(codes[i]) do
        table.insert(groups[item], i)
      end
    end
  else
    for k = 1, #rows do
      local i = rows[k]
      local group = groups[codes[i]]
      group[#group + 1] = i
    end
  end
  return groups
end

---Gives a rule the plain terms of each column from `from` on.
---@param rule ranker.Rule
---@param from integer
---@param variance number of a category's weight
function Tree:cross(rule, from, variance)
  for index = from, #self.coded do
    local coded = self.coded[index]
    local column = coded.column
    if coded.values then
      local slope = { column = index, rows = rule.rows, sampled = rule.sampled, values = coded.values, weight = 0.0 }
      slope.variance = VARIANCE.slope
      rule.slopes[#rule.slopes + 1], self.terms[#self.terms + 1] = slope, slope
      -- Two numbers may matter only together, and then no split by one would come first.
      self:split(rule, coded, column.first + math.ceil(#column.values / 2), VARIANCE.half)
    elseif column.type ~= "number" and column.values[1] then
      local groups, is_word = grouped(rule.rows, coded), column.type == "words"
      for item = column.first, column.last do
        if groups[item][1] then
          self:add(rule, item, groups[item], is_word and VARIANCE.word or variance).is_word = is_word
        end
      end
    end
  end
end

---What a split would gain, in the units of chi squared.
---@param error_in number the sum over the rows that have the item
---@param curve_in number
---@param error_all number and over all of the rule's
---@param curve_all number
---@return number
local function gain_of(error_in, curve_in, error_all, curve_all)
  local error_out = error_all - error_in
  return error_in * error_in / (curve_in + 1)
    + error_out * error_out / (curve_all - curve_in + 1)
    - error_all * error_all / (curve_all + 1)
end

---@param descent ranker.Descent
---@param rows integer[]
---@param count integer
---@return number errors, number curves
local function sums(descent, rows, count)
  local errors, curves, error, curve = descent.errors, descent.curves, 0.0, 0.0
  for k = 1, count do
    local i = rows[k]
    error, curve = error + errors[i], curve + curves[i]
  end
  return error, curve
end

---@param descent ranker.Descent
---@param rule ranker.Rule
---@param coded ranker.Coded
---@param error_of number[] is given the sums over the rule's rows, by item
---@param curve_of number[]
local function sum_by_item(descent, rule, coded, error_of, curve_of)
  local errors, curves, rows, codes = descent.errors, descent.curves, rule.rows, coded.codes
  for item = coded.column.first, coded.column.last do
    error_of[item], curve_of[item] = 0.0, 0.0
  end
  if coded.column.type == "words" then
    for k = 1, rule.sampled do
      local i = rows[k]
      local list, error, curve = codes[i], errors[i], curves[i]
      for at = 1, #list do
        local item = list[at]
        error_of[item], curve_of[item] = error_of[item] + error, curve_of[item] + curve
      end
    end
  else
    for k = 1, rule.sampled do
      local i = rows[k]
      local item = codes[i]
      error_of[item], curve_of[item] = error_of[item] + errors[i], curve_of[item] + curves[i]
    end
  end
end

---@param descent ranker.Descent
---@return ranker.Split[] splits each rule's best, and the best of those first
---@return integer tried
function Tree:splits(descent)
  local splits, tried, error_of, curve_of = {}, 0, { [items.NONE] = 0.0 }, { [items.NONE] = 0.0 }
  for order, rule in ipairs(self.rules) do
    if rule.sampled >= LEAST_ROWS and not (rule.is_word and math.abs(rule.weight) < TELLING_WEIGHT) then
      local best = { rule = rule, gain = 0, order = order }
      local error_all, curve_all = sums(descent, rule.rows, rule.sampled)
      for _, coded in ipairs(self.coded) do
        local column, error_in, curve_in = coded.column, 0.0, 0.0
        if column.values[1] then sum_by_item(descent, rule, coded, error_of, curve_of) end
        for item = column.values[1] and column.last or 0, column.first, -1 do
          -- A number that has reached a cut has reached those below it too.
          local carried = column.type == "number" and 1 or 0
          error_in, curve_in = error_in * carried + error_of[item], curve_in * carried + curve_of[item]
          local gain = curve_of[item] > 0 and gain_of(error_in, curve_in, error_all, curve_all) or 0
          tried = tried + (gain > 0 and 1 or 0)
          if gain > best.gain then
            best.gain, best.coded, best.item = gain, coded, item
          end
        end
      end
      splits[#splits + 1] = best
    end
  end
  table.sort(splits, function(a, b) return a.gain > b.gain or a.gain == b.gain and a.order < b.order end)
  return splits, tried
end

---@param descent ranker.Descent
---@return boolean has_grown
function Tree:grow(descent)
  local splits, tried = self:splits(descent)
  -- By luck alone, the best of `tried` gains about twice the logarithm of that.
  local least, made = 1.2 * numbers.exponent(tried + 1), 0
  for _, split in ipairs(splits) do
    if split.gain < least or made == SPLITS_A_ROUND then break end
    -- An earlier split of this round may have explained the same errors.
    local rule = split.rule
    local with = parted(rule.rows, rule.sampled, split.coded, split.item)
    local error_in, curve_in = sums(descent, with, #with)
    if gain_of(error_in, curve_in, sums(descent, rule.rows, rule.sampled)) >= least then
      weights.solve(descent, self:split(rule, split.coded, split.item, VARIANCE.split), SWEEPS.new)
      made = made + 1
    end
  end
  return made > 0
end

---@param coded ranker.Coded[]
---@param labels (0|1)[] newest first
---@return ranker.Rule root
return function(coded, labels)
  local tree = setmetatable({ coded = coded, sample = math.min(#labels, SAMPLE_ROWS), rules = {}, terms = {} }, Tree)
  local all = {}
  for i = 1, #labels do
    all[i] = i
  end
  local root, moves = tree:add(nil, 0, all, VARIANCE.root), coded[1].column
  tree:cross(root, 1, VARIANCE.alone)
  for item = moves.first, moves.type == "category" and moves.last or 0 do
    tree:cross(root.child_with[item], 2, VARIANCE.crossed)
  end

  local descent = weights.start(labels, tree.sample, tree.terms)
  weights.solve(descent, tree.terms, SWEEPS.first)
  for _ = 1, MOST_ROUNDS do
    if not tree:grow(descent) then break end
    weights.solve(descent, tree.terms, SWEEPS.round)
  end
  if descent.is_sample then
    weights.solve(weights.start(labels, #labels, tree.terms), tree.terms, SWEEPS.whole)
  else
    weights.solve(descent, tree.terms, SWEEPS.last)
  end
  return root
end
