-- A user's own facts about a step. Numbers are rows of tablua_feature, and categories of tablua_category.
local heads = require("tablua.heads")
local keys = require("keys")
local numbers = require("numbers")
local settings = require("settings")

---@alias tablua.Features table<string, number|string|boolean>

local features = {}

local MOST = 200
local AT_STEP = [[select "name", "value" as amount, cast(null as text) as category from tablua_feature
    where task = ? and n = ?
  union all select "name", cast(null as double precision), "value" from tablua_category where task = ? and n = ?]]
local NUMBER = [[(select f."value" from @tablua_feature f where f.task = s.task and f.n = s.n and f."name" = ?)]]
local CATEGORY = [[(select f."value" from @tablua_category f where f.task = s.task and f.n = s.n and f."name" = ?)]]
local MARK = "feature:"
local NOTE = [[insert into tablua_meta ("key", "value") values (?, '') on conflict do nothing]]

---@param place string
---@param values any
---@return string[] names sorted
function features.check(place, values)
  if type(values) ~= "table" then error(place .. ' must be a table, such as { size = 3, plan = "free" }', 0) end
  local names = keys.sorted(values)
  for _, name in ipairs(names) do
    local value = values[name]
    if type(name) ~= "string" then error(place .. " must give each value a name, such as { size = 3 }", 0) end
    if not (numbers.is_finite(value) or type(value) == "string" or type(value) == "boolean") then
      error(place .. ": '" .. name .. "' must be a finite number, text or a boolean, not " .. settings.show(value), 0)
    end
  end
  return names
end

---@param t Tablua
---@param task string
---@param n integer
---@return tablua.Features
function features.at(t, task, n)
  local values = {}
  for _, row in ipairs(t.db:exec(AT_STEP, { task, n, task, n })) do
    values[row.name] = row.category or row.amount
  end
  return values
end

---The features that have ever been there before a decision, with those of `values`. Only these can be learned from: one
---that is written afterwards may give the outcome away, and would be missing when it is wanted.
---@param t Tablua
---@param values tablua.Features
---@param is_kept boolean whether they are of a real step, and so count from now on
---@return string[] names sorted
function features.foreknown(t, values, is_kept)
  local known = {}
  for _, row in ipairs(t.db:exec([[select "key" from tablua_meta where "key" like ?]], { MARK .. "%" })) do
    known[string.sub(row.key, #MARK + 1)] = true
  end
  local new = {}
  for _, name in ipairs(features.check("the features", values)) do
    new[#new + 1], known[name] = not known[name] and name or nil, true
  end
  local names = keys.sorted(known)
  if #names > MOST then
    error("a learner takes " .. MOST .. " features, and '" .. new[#new] .. "' is one more. Make names into values", 0)
  end
  for _, name in ipairs(is_kept and new or {}) do
    t:send(NOTE, { MARK .. name })
  end
  return names
end

---@param t Tablua
---@param but string[][] lists of names to leave out
---@return string[] names of the features that have been written
function features.written(t, but)
  local names = {}
  for _, row in ipairs(t.db:exec('select "name" from tablua_feature union select "name" from tablua_category')) do
    names[row.name] = true
  end
  for _, list in ipairs(but) do
    for _, name in ipairs(list) do
      names[name] = nil
    end
  end
  return keys.sorted(names)
end

---SQL for the features of the step `s`. Each expression takes its feature's name.
---@param t Tablua
---@param names string[]
---@return string[][] expressions for each name: its number, and its category if it has ever had one
function features.expressions(t, names)
  local is_category, expressions = {}, {}
  for _, row in ipairs(names[1] and heads.gather(t, 'select distinct "name" from @tablua_category') or {}) do
    is_category[row.name] = true
  end
  for index, name in ipairs(names) do
    expressions[index] = { NUMBER, is_category[name] and CATEGORY or nil }
  end
  return expressions
end

return features
