-- Ranks the moves that are open by how often such moves made progress before.
--
--   local learner = require("agent.learn").new({ tablua = t, tabpfn = ranker })
--   local ranking, why = learner:rank("step", { stage = "building", n = 4 }, { "rewrite", "undo" })
local controls = require("tablua.controls")
local forecast = require("agent.forecast")
local moves = require("tablua.moves")
local numbers = require("numbers")
local schema = require("tablua.schema")
local settings = require("settings")

---These are read at each call, so a change reaches the learners that already exist.
---@class agent.LearnRules
local learn = { min_rows = 12, min_each = 3, refit = 25, per_run = 20, per_day = 4000000, model = "v3.5-fast_default" }

---@alias agent.Ranking { name: string, p: number }[]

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
---@field rules agent.LearnRules
---@field fits table<string, agent.Fit>
---@field lines table<string, { text: string, uses_left: number }>
---@field paid integer predictions paid for in this run
local Learner = {}
Learner.__index = Learner

local STALE_SHARE = 0.02
local SETTINGS = { tablua = "table?", tabpfn = "table?", memory = "table?", on = "function?", log = "function?" }

---What a learner can rank at a checkpoint: moves at `step`, and things on a screen at `control`.
---@class agent.Subject
---@field name string
---@field head string
---@field schema string changes with the columns, so that an older fit is not used
---@field categorical integer[]
---@field columns fun(): string[]
---@field test fun(t: Tablua, ctx: table, candidates: any[]): ports.Table
---@field name_of fun(candidate: any): string

---@type table<string, agent.Subject>
local SUBJECTS = {
  step = {
    name = "step",
    head = "progress",
    schema = "t2",
    categorical = moves.CATEGORICAL,
    columns = moves.columns,
    name_of = tostring,
    test = function(_, ctx, names)
      local rows = {}
      for index, name in ipairs(names) do
        rows[index] = moves.row(ctx, name)
      end
      return { columns = moves.columns(), rows = rows }
    end,
  },
  control = {
    name = "control",
    head = "control",
    schema = "t1",
    categorical = controls.CATEGORICAL,
    columns = controls.columns,
    name_of = function(control) return schema.as_text(control.id) end,
    test = function(t, ctx, shown) return { columns = controls.columns(), rows = controls.rows(t, ctx, shown) } end,
  },
}

---@param checkpoint string
---@return agent.Subject
local function subject_named(checkpoint)
  return SUBJECTS[checkpoint]
    or error("learn: unknown checkpoint '" .. tostring(checkpoint) .. "'. Use step or control", 0)
end

---@param options agent.LearnOptions
---@return agent.Learner
function learn.new(options)
  local learner = { rules = learn, fits = {}, lines = {}, paid = 0 }
  for name, value in pairs(settings.check("learn.new", options, SETTINGS)) do
    learner[name] = value
  end
  return setmetatable(learner, Learner)
end

---Best first, and ties in the caller's order. A port that fails gives a refusal, not an error.
---@param checkpoint "step"|"control"
---@param ctx table where the work stands; with `task`, the predictions are logged at step `at`
---@param candidates string[]|tablua.Control[]
---@return agent.Ranking?, string? why
function Learner:rank(checkpoint, ctx, candidates)
  local subject, t = subject_named(checkpoint), self.tablua
  if self.on and not self.on() then return nil, "learning is turned off" end
  if not self.tabpfn then return nil, "TabPFN is not set up. Give learn.new a `tabpfn`, such as ports.ranker" end
  if not t then return nil, "there are no past outcomes. Give learn.new a `tablua`" end
  if not candidates[1] then return {} end

  local chances, why = forecast.chances(self, subject, subject.test(t, ctx, candidates))
  if not chances then return nil, why end
  local ranking, predictions = {}, {}
  for index, candidate in ipairs(candidates) do
    local entry, place = { name = subject.name_of(candidate), p = chances[index] }, index
    while place > 1 and ranking[place - 1].p < entry.p do
      place = place - 1
    end
    table.insert(ranking, place, entry)
    predictions[index] = { move = entry.name, p = entry.p }
  end
  if ctx.task then t:put_moves("prediction", predictions, { task = ctx.task, n = ctx.at or 0, head = subject.head }) end
  return ranking
end

---Starts a new allowance of `learn.per_run` predictions.
function Learner:new_run() self.paid = 0 end

---What a fit would be made from.
---@param checkpoint "step"|"control"
---@return { columns: string[], rows: any[][], categorical: integer[] }, (0|1)[] labels
function Learner:training(checkpoint)
  local subject = subject_named(checkpoint)
  local train, labels = { columns = subject.columns(), rows = {} }, {}
  if self.tablua then
    train, labels = self.tablua:training(subject.head, { before = true })
  end
  return { columns = train.columns, rows = train.rows, categorical = subject.categorical }, labels
end

---@param checkpoint "step"|"control"
---@return tablua.Score
function Learner:record(checkpoint)
  local head = subject_named(checkpoint).head
  return self.tablua and self.tablua:scored(head) or { n = 0, right = 0 }
end

---@param record tablua.Score
---@return string
local function line_of(record)
  if record.n == 0 then return "its predictions are not scored yet" end
  return string.format(
    "its predictions were right %d of %d times, Brier %s",
    record.right,
    record.n,
    numbers.fixed(record.brier, 2)
  )
end

---The record as one line, for a model to read.
---@param checkpoint "step"|"control"
---@return string
function Learner:record_line(checkpoint) return line_of(self:record(checkpoint)) end

---`record_line`, which reads every prediction, but only now and then once the record is too long to change quickly.
---@param checkpoint "step"|"control"
---@return string
function Learner:recent_record_line(checkpoint)
  local kept = self.lines[checkpoint]
  if not kept or kept.uses_left < 1 then
    local record = self:record(checkpoint)
    kept = { text = line_of(record), uses_left = record.n * STALE_SHARE }
    self.lines[checkpoint] = kept
  end
  kept.uses_left = kept.uses_left - 1
  return kept.text
end

return learn
