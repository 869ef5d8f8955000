-- Gets a learner its predictions as cheaply as it can: fits are reused, and a paid port's answers too.
local json = require("json")
local numbers = require("numbers")

---@alias agent.Fit { id: string, rows: integer, schema?: string, answers?: table<string, number[]> }

local forecast = {}

local DAY_SPENT = "today's TabPFN tokens are used up"

---@param failure any
---@return nil, string
local function unreachable(failure) return nil, "the ranker could not be reached: " .. tostring(failure) end

---@param learner agent.Learner
---@return number tokens
local function left_today(learner)
  return learner.rules.per_day - (learner.memory and learner.memory:tokens_today() or 0)
end

---@param learner agent.Learner
---@param subject agent.Subject
---@return agent.Fit?, string? why
local function fit_afresh(learner, subject)
  local t = learner.tablua --[[@as Tablua]]
  local tally = t:tally(subject.head)
  if
    tally.rows < learner.rules.min_rows
    or math.min(tally.positive, tally.rows - tally.positive) < learner.rules.min_each
  then
    local needs = "no past outcomes to speak of: %d rows, %d with progress. It takes %d, and %d of each kind"
    return nil, string.format(needs, tally.rows, tally.positive, learner.rules.min_rows, learner.rules.min_each)
  end
  local train, labels = subject.training()
  local options =
    { model = learner.rules.model, cache = true, categorical = subject.categorical, words = subject.words }
  local ok, id =
    pcall(learner.ranker.fit, learner.ranker, { columns = train.columns, rows = train.rows }, labels, options)
  if not ok then return unreachable(id) end
  t:fit(subject.head, subject.schema, id, #labels)
  if learner.log then learner.log(string.format("fitted %s on %d rows", subject.name, #labels)) end
  learner.fits[subject.name] = { id = id, rows = #labels, schema = subject.schema }
  return learner.fits[subject.name]
end

---The history is read only when a fit is due.
---@param learner agent.Learner
---@param subject agent.Subject
---@return agent.Fit?, string? why
local function current_fit(learner, subject)
  local t = learner.tablua --[[@as Tablua]]
  local function if_fresh(fit)
    local due = fit and fit.rows + math.max(learner.rules.refit, math.floor(fit.rows * learner.rules.refit_share))
    return fit and not t:has_rows(subject.head, due) and fit or nil
  end
  local held = learner.fits[subject.name]
  local fit = held and held.schema == subject.schema and if_fresh(held)
    or if_fresh(t:fitted(subject.head, subject.schema))
  if not fit then return fit_afresh(learner, subject) end
  learner.fits[subject.name], fit.schema = fit, subject.schema
  return fit
end

---Charges for one prediction, or says why it cannot be afforded.
---@param learner agent.Learner
---@param subject agent.Subject
---@param fit agent.Fit
---@param test ports.Table
---@return true?, string? why
local function pay(learner, subject, fit, test)
  local port = learner.ranker --[[@as ports.Ranker]]
  if port.free then return true end
  if learner.paid >= learner.rules.per_run then return nil, "the TabPFN predictions for this run are used up" end
  local ok, tokens = pcall(port.estimate, port, {
    operation = "cache_predict",
    model = learner.rules.model,
    train_rows = fit.rows,
    test_rows = #test.rows,
    raw_columns = #test.columns,
  })
  if not ok then return unreachable(tokens) end
  if type(tokens) ~= "number" then return unreachable("its estimate is not a number") end
  if tokens > left_today(learner) then return nil, DAY_SPENT end
  learner.paid = learner.paid + 1
  if learner.memory then learner.memory:called(subject.name, tokens) end
  return true
end

---@param port ports.Ranker
---@param fit agent.Fit
---@param test ports.Table
---@return number[] chances of progress, row by row
local function predict(port, fit, test)
  local predictions, chances = port:predict(fit.id, test), {}
  for index = 1, #test.rows do
    local classes = predictions[index]
    chances[index] = type(classes) == "table" and classes[#classes]
    if not numbers.is_finite(chances[index]) then error("a row came back with no probability", 0) end
  end
  return chances
end

---The step number is left out, or no two steps would share an answer.
---@param test ports.Table
---@return string
local function cache_key(test)
  local cells = {}
  for _, row in ipairs(test.rows) do
    for index, column in ipairs(test.columns) do
      if column ~= "n" then cells[#cells + 1] = row[index] end
    end
  end
  return json.encode(cells)
end

---@param learner agent.Learner
---@param subject agent.Subject
---@param test ports.Table
---@return number[]? chances, string? why
function forecast.chances(learner, subject, test)
  if not learner.ranker.free and left_today(learner) <= 0 then return nil, DAY_SPENT end
  local fit, why = current_fit(learner, subject)
  if not fit then return nil, why end
  local key = not learner.ranker.is_embedded and cache_key(test)
  if key and fit.answers and fit.answers[key] then return fit.answers[key] end
  local paid, unaffordable = pay(learner, subject, fit, test)
  if not paid then return nil, unaffordable end

  local ok, chances = pcall(predict, learner.ranker, fit, test)
  if not ok then
    -- Servers forget fits.
    fit, why = fit_afresh(learner, subject)
    if not fit then return nil, why end
    ok, chances = pcall(predict, learner.ranker, fit, test)
    if not ok then return unreachable(chances) end
  end
  if key then
    fit.answers = fit.answers or {}
    fit.answers[key] = chances
  end
  return chances
end

return forecast
