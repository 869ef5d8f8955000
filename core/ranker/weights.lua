-- Logistic regression by coordinate descent, on terms that each list their rows. It uses only arithmetic that every
-- Lua rounds alike, so the same rows give the same weights on all of them.

---@class ranker.Term
---@field rows integer[] in order
---@field sampled integer how many of those are in the sample, which is the first rows of the table
---@field values? number[] by row. Without them it is 1 in each of its rows
---@field variance number of its weight, before any row is seen
---@field weight number

---@class ranker.Descent
---@field labels (0|1)[]
---@field count integer of the rows that are in play
---@field is_sample boolean
---@field logits number[]
---@field errors number[] each row's label, less its chance
---@field curves number[] how fast its chance moves with its logit

local weights = {}

local MOST_LOGIT, LEAST_CURVE, LONGEST_STEP = 16.0, 0.002, 1.5
---Of the Student's t that is each weight's prior. Its long tails let the few terms that matter grow, and hold the rest.
local DEGREES = 3
---A sweep that moves no weight by this many standard errors, squared, is the last.
local SETTLED = 0.01

---The logistic function, with e^x as a short series to the 32nd power, since `math.exp` differs between Luas.
---@param logit number
---@return number
function weights.chance(logit)
  local x = logit < 0 and -logit or logit
  x = (x < MOST_LOGIT and x or MOST_LOGIT) / 32
  x = 1 + x * (1 + x * (0.5 + x / 6))
  x = x * x
  x = x * x
  x = x * x
  x = x * x
  x = x * x
  return logit < 0 and 1 / (1 + x) or x / (1 + x)
end

---@param descent ranker.Descent
---@param term ranker.Term
---@param into number[] by row
---@param amount number is added for each of the term's rows, times its value
local function spread(descent, term, into, amount)
  local rows, values = term.rows, term.values
  for k = 1, descent.is_sample and term.sampled or #rows do
    local i = rows[k]
    into[i] = into[i] + (values and values[i] * amount or amount)
  end
end

---@param descent ranker.Descent
function weights.refresh(descent)
  local labels, logits, errors, curves, chance =
    descent.labels, descent.logits, descent.errors, descent.curves, weights.chance
  for i = 1, descent.count do
    local p = chance(logits[i])
    errors[i], curves[i] = labels[i] - p, p * (1 - p) + LEAST_CURVE
  end
end

---@param labels (0|1)[]
---@param count integer
---@param terms ranker.Term[] with the weights to start from
---@return ranker.Descent
function weights.start(labels, count, terms)
  local descent = { labels = labels, count = count, is_sample = count < #labels, logits = {}, errors = {}, curves = {} }
  for i = 1, count do
    descent.logits[i] = 0.0
  end
  for _, term in ipairs(terms) do
    if term.weight ~= 0 then spread(descent, term, descent.logits, term.weight) end
  end
  weights.refresh(descent)
  return descent
end

---One Newton step for one weight. The errors follow it along their tangents, and the logits are left behind.
---@param descent ranker.Descent
---@param term ranker.Term
---@return number size of the step, in standard errors squared
local function improve(descent, term)
  local errors, curves, rows, values, weight = descent.errors, descent.curves, term.rows, term.values, term.weight
  local count, curve =
    descent.is_sample and term.sampled or #rows, (DEGREES + 1) / (DEGREES * term.variance + weight * weight)
  local slope = -curve * weight
  if values then
    for k = 1, count do
      local i = rows[k]
      local value = values[i]
      slope, curve = slope + errors[i] * value, curve + curves[i] * value * value
    end
  else
    for k = 1, count do
      local i = rows[k]
      slope, curve = slope + errors[i], curve + curves[i]
    end
  end
  local step = math.max(-LONGEST_STEP, math.min(LONGEST_STEP, slope / curve))
  local size = step * step * curve
  if size < SETTLED / 10 then return size end
  term.weight = weight + step
  for k = 1, count do
    local i = rows[k]
    errors[i] = errors[i] - curves[i] * (values and values[i] * step or step)
  end
  return size
end

---@param descent ranker.Descent
---@param terms ranker.Term[] those to move
---@param most_sweeps integer
function weights.solve(descent, terms, most_sweeps)
  local logits, errors, curves, before = descent.logits, descent.errors, descent.curves, {}
  for _ = 1, most_sweeps do
    local largest = 0
    for i = 1, descent.count do
      before[i] = errors[i]
    end
    for _, term in ipairs(terms) do
      largest = math.max(largest, improve(descent, term))
    end
    for i = 1, descent.count do
      logits[i] = logits[i] + (before[i] - errors[i]) / curves[i]
    end
    weights.refresh(descent)
    if largest < SETTLED then return end
  end
end

return weights
