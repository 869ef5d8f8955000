-- Summaries of a list, for measures and habits.
local expect = require("world.values.expect")

local statistics = {}

---@param bodies Body[]
---@param name string
---@return number[]
local function values_of(bodies, name)
  local values = {}
  for i, body in ipairs(bodies) do
    values[i] = body[name]
    if type(values[i]) ~= "number" then
      expect.value(expect.show(name) .. " of " .. expect.show(body), values[i], "number")
    end
  end
  return values
end

---@param bodies Body[]
---@param name string
---@return number
function statistics.sum(bodies, name)
  local total = 0
  for _, value in ipairs(values_of(bodies, name)) do
    total = total + value
  end
  return total
end

---The Gini coefficient: 0 when all hold the same, and near 1 when one holds everything.
---@param bodies Body[]
---@param name string
---@return number
function statistics.gini(bodies, name)
  local values, total, weighted = values_of(bodies, name), 0.0, 0.0
  table.sort(values)
  for rank, value in ipairs(values) do
    total, weighted = total + value, weighted + (2.0 * rank - #values - 1) * value
  end
  return total == 0 and 0 or weighted / (#values * total)
end

---@generic T
---@param list T[]
---@param score fun(item: T): number|false|nil
---@return T? item, number? score
function statistics.least(list, score)
  local best, lowest
  for _, item in ipairs(list) do
    local value = score(item)
    if value and type(value) ~= "number" then expect.value("w:least: a score", value, "number") end
    if value and (not lowest or value < lowest) then
      best, lowest = item, value
    end
  end
  return best, lowest
end

return statistics
