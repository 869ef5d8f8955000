-- Ranks the moves that are open by how often such moves made progress before.
--
--   local learner = require("agent.learn").new({ tablua = t, tabpfn = ranker })
--   local ranking, why = learner:rank("step", { stage = "building", n = 4 }, { "rewrite", "undo" })
local json = require("json")
local numbers = require("numbers")
local settings = require("settings")
local subjects = require("agent.subjects")

-- These are read at each call, so a change reaches the learners that already exist.
local learn = { min_rows = 12, min_each = 3, refit = 25, per_run = 20, per_day = 4000000, model = "v3.5-fast_default" }

---@alias agent.Ranking { name: string, p: number }[]
---@alias agent.Fit { id: string, rows: integer, answers?: table<string, number[]> }

---@class agent.Ledger
---@field called fun(self: agent.Ledger, checkpoint: string, tokens: number)
---@field tokens_today fun(self: agent.Ledger): number

---@class agent.LearnOptions
---@field tablua? Tablua
---@field tabpfn? ports.Ranker
---@field memory? agent.Ledger
---@field on? fun(): boolean
---@field log? fun(line: string)

---@class agent.Learner: agent.LearnOptions
---@field fits table<string, agent.Fit>
---@field paid integer predictions paid for in this run
local Learner = {}
Learner.__index = Learner

local SETTINGS = { tablua = "table", tabpfn = "table", memory = "table", on = "function", log = "function" }
local DAY_SPENT = "today's TabPFN tokens are used up"

---@param options agent.LearnOptions
---@return agent.Learner
function learn.new(options)
  local learner = { fits = {}, paid = 0 }
  for name, value in pairs(settings.check("learn.new", options, SETTINGS)) do
    learner[name] = value
  end
  return setmetatable(learner, Learner)
end

---@param failure any
---@return nil, string
local function unreachable(failure) return nil, "TabPFN could not be reached: " .. tostring(failure) end

---Whether spending `tokens` more would pass the day's allowance.
---@param learner agent.Learner
---@param tokens number
---@return boolean
local function over_day(learner, tokens)
  return (learner.memory and learner.memory:tokens_today() or 0) + tokens > learn.per_day
end

---@param learner agent.Learner
---@param subject agent.Subject
---@return agent.Fit?, string? why
local function fit_afresh(learner, subject)
  local t = learner.tablua --[[@as Tablua]]
  local tally = t:tally(subject.head)
  if tally.rows < learn.min_rows or math.min(tally.positive, tally.rows - tally.positive) < learn.min_each then
    local needs = "no past outcomes to speak of: %d rows, %d with progress. It takes %d, and %d of each kind"
    return nil, string.format(needs, tally.rows, tally.positive, learn.min_rows, learn.min_each)
  end
  local train, labels = learner:training(subject.name)
  local options = { model = learn.model, cache = true, categorical = train.categorical }
  local ok, id =
    pcall(learner.tabpfn.fit, learner.tabpfn, { columns = train.columns, rows = train.rows }, labels, options)
  if not ok then return unreachable(id) end
  t:fit(subject.head, subject.schema, id, #labels)
  if learner.log then learner.log(string.format("fitted %s on %d rows", subject.name, #labels)) end
  learner.fits[subject.name] = { id = id, rows = #labels }
  return learner.fits[subject.name]
end

---The history is read only when a fit is due.
---@param learner agent.Learner
---@param subject agent.Subject
---@return agent.Fit?, string? why
local function current_fit(learner, subject)
  local t = learner.tablua --[[@as Tablua]]
  local function if_fresh(fit) return fit and not t:has_rows(subject.head, fit.rows + learn.refit) and fit or nil end
  local fit = if_fresh(learner.fits[subject.name]) or if_fresh(t:fitted(subject.head, subject.schema))
  if not fit then return fit_afresh(learner, subject) end
  learner.fits[subject.name] = fit
  return fit
end

---Charges for one prediction, or says why it cannot be afforded.
---@param learner agent.Learner
---@param subject agent.Subject
---@param fit agent.Fit
---@param test ports.Table
---@return true?, string? why
local function pay(learner, subject, fit, test)
  local port = learner.tabpfn --[[@as ports.Ranker]]
  if port.free then return true end
  if learner.paid >= learn.per_run then return nil, "the TabPFN predictions for this run are used up" end
  local ok, tokens = pcall(port.estimate, port, {
    operation = "cache_predict",
    model = learn.model,
    train_rows = fit.rows,
    test_rows = #test.rows,
    raw_columns = #test.columns,
  })
  if not ok then return unreachable(tokens) end
  if type(tokens) ~= "number" then return unreachable("its estimate is not a number") end
  if over_day(learner, tokens) then return nil, DAY_SPENT end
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
local function chances_for(learner, subject, test)
  local fit, why = current_fit(learner, subject)
  if not fit then return nil, why end
  local key = cache_key(test)
  if fit.answers and fit.answers[key] then return fit.answers[key] end
  local paid, unaffordable = pay(learner, subject, fit, test)
  if not paid then return nil, unaffordable end

  local ok, chances = pcall(predict, learner.tabpfn, fit, test)
  if not ok then
    -- Servers forget fits.
    fit, why = fit_afresh(learner, subject)
    if not fit then return nil, why end
    ok, chances = pcall(predict, learner.tabpfn, fit, test)
    if not ok then return unreachable(chances) end
  end
  fit.answers = fit.answers or {}
  fit.answers[key] = chances
  return chances
end

---Best first, and ties in the caller's order. A port that fails gives a refusal, not an error.
---@param checkpoint "step"|"control"
---@param ctx table where the work stands; with `task`, the predictions are logged at step `at`
---@param candidates string[]|tablua.Control[]
---@return agent.Ranking?, string? why
function Learner:rank(checkpoint, ctx, candidates)
  local subject, t = subjects.named(checkpoint), self.tablua
  if self.on and not self.on() then return nil, "learning is turned off" end
  if not self.tabpfn then return nil, "TabPFN is not set up. Give learn.new a `tabpfn`, such as ports.ranker" end
  if not t then return nil, "there are no past outcomes. Give learn.new a `tablua`" end
  if not self.tabpfn.free and self.memory and self.memory:tokens_today() >= learn.per_day then return nil, DAY_SPENT end
  if not candidates[1] then return {} end

  local chances, why = chances_for(self, subject, subject.test(t, ctx, candidates))
  if not chances then return nil, why end
  local ranking = {}
  t:atomically(function()
    for index, candidate in ipairs(candidates) do
      local entry, place = { name = subject.name_of(candidate), p = chances[index] }, index
      while place > 1 and ranking[place - 1].p < entry.p do
        place = place - 1
      end
      table.insert(ranking, place, entry)
      if ctx.task then t:prediction(ctx.task, ctx.at or 0, subject.head, entry.name, entry.p) end
    end
  end)
  return ranking
end

---Starts a new allowance of `learn.per_run` predictions.
function Learner:new_run() self.paid = 0 end

---What a fit would be made from.
---@param checkpoint "step"|"control"
---@return { columns: string[], rows: any[][], categorical: integer[] }, (0|1)[] labels
function Learner:training(checkpoint)
  local subject = subjects.named(checkpoint)
  local train, labels = { columns = subject.columns(), rows = {} }, {}
  if self.tablua then
    train, labels = self.tablua:training(subject.head, { before = true })
  end
  return { columns = train.columns, rows = train.rows, categorical = subject.categorical }, labels
end

---@param checkpoint "step"|"control"
---@return tablua.Score
function Learner:record(checkpoint)
  local head = subjects.named(checkpoint).head
  return self.tablua and self.tablua:scored(head) or { n = 0, right = 0 }
end

---The record as one line, for a model to read.
---@param checkpoint "step"|"control"
---@return string
function Learner:record_line(checkpoint)
  local record = self:record(checkpoint)
  if record.n == 0 then return "its predictions are not scored yet" end
  return string.format(
    "its predictions were right %d of %d times, Brier %s",
    record.right,
    record.n,
    numbers.fixed(record.brier, 2)
  )
end

return learn
