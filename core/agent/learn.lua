-- Ranks the moves that are open by how often such moves made progress before.
--
--   local learner = require("agent.learn").new({ tablua = t, ranker = require("ports.ranker").new() })
--   local ranking, why = learner:rank("step", { features = { size = 3 }, n = 4 }, { "rewrite", "undo" })
local controls = require("tablua.controls")
local digest = require("world.values.digest")
local features = require("tablua.features")
local forecast = require("agent.forecast")
local json = require("json")
local moves = require("tablua.moves")
local numbers = require("numbers")
local schema = require("tablua.schema")
local settings = require("settings")
local shallow_copy = require("shallow_copy")

---These are read at each call, so a change reaches the learners that already exist.
---@class agent.LearnRules
local learn = {
  min_rows = 12,
  min_each = 3,
  refit = 25,
  ---A fit reads the whole history, so the longer that is, the less often one is made.
  refit_share = 0.1,
  per_run = 20,
  per_day = 4000000,
  model = "v3.5-fast_default",
}

---@alias agent.Ranking { name: string, p: number }[]

---@class agent.Ledger
---@field called fun(self: agent.Ledger, checkpoint: string, tokens: number)
---@field tokens_today fun(self: agent.Ledger): number

---@class agent.LearnOptions
---@field tablua? Tablua
---@field ranker? ports.Ranker
---@field tabpfn? ports.Ranker another name for it
---@field words? boolean false to learn nothing from a request's text
---@field memory? agent.Ledger
---@field on? fun(): boolean
---@field log? fun(line: string)

---@class agent.Learner: agent.LearnOptions
---@field rules agent.LearnRules
---@field fits table<string, agent.Fit>
---@field lines table<string, { text: string, uses_left: number }>
---@field has_looked_for_unused? boolean
---@field paid integer predictions paid for in this run
local Learner = {}
Learner.__index = Learner

local STALE_SHARE = 0.02
-- stylua: ignore
local SETTINGS = { tablua = "table?", ranker = "table?", tabpfn = "table?", words = "boolean?", memory = "table?",
  on = "function?", log = "function?" }

---What a learner can rank at a checkpoint: moves at `step`, and things on a screen at `control`.
---@class agent.Subject
---@field name string
---@field head string
---@field schema string changes with the columns, so that an older fit is not used
---@field columns string[]
---@field categorical integer[] complete once `training` has been called
---@field words? integer[]
---@field training fun(): tablua.Training, (0|1)[]
---@field rows fun(candidates: any[]): any[][]
---@field name_of fun(candidate: any): string

---@param learner agent.Learner
---@param used string[]
local function say_unused(learner, used)
  if learner.has_looked_for_unused then return end
  learner.has_looked_for_unused = true
  local unused, say = features.written(learner.tablua, { used, moves.FEATURES }), learner.log or print
  if not unused[1] then return end
  local advice = ", which have only been written after their steps were ranked. Set req.features before the step"
  say("the learner cannot use the features " .. table.concat(unused, ", ") .. advice)
end

---@param rows any[][]
---@param column integer
---@return boolean
local function has_text(rows, column)
  for _, row in ipairs(rows) do
    if type(row[column]) == "string" then return true end
  end
  return false
end

---@param learner agent.Learner
---@param ctx table
---@return agent.Subject
local function steps(learner, ctx)
  local t, values = assert(learner.tablua), {} ---@type Tablua, table<string, any>
  if ctx.task and ctx.at then values = features.at(t, ctx.task, ctx.at) end
  for _, name in ipairs(features.check("ctx.features", ctx.features or {})) do
    local value = ctx.features[name]
    values[name] = value == true and 1 or value or 0
  end
  local has_words = learner.words ~= false and (learner.ranker or {}).is_embedded == true
  local reading = { features = features.foreknown(t, values, ctx.task ~= nil), missing = json.null, words = has_words }
  local columns = moves.columns(reading)
  local function rows(names)
    local list = {}
    for index, name in ipairs(names) do
      local row = moves.row(ctx, name)
      for _, feature in ipairs(reading.features) do
        row[#row + 1] = values[feature] or json.null
      end
      row[#row + 1], list[index] = has_words and (ctx.ask or "") or nil, row
    end
    return list
  end
  local categorical = shallow_copy(moves.CATEGORICAL)
  return {
    name = "step",
    head = "progress",
    schema = table.concat({ "t2", columns[moves.BEFORE + 1] and digest({ { list = columns, pairs = {} } }) }, " "),
    columns = columns,
    categorical = categorical,
    words = has_words and { #columns - 1 } or nil,
    training = function()
      if ctx.task then say_unused(learner, reading.features) end
      local train, labels = moves.training(t, "progress", reading)
      for index = moves.BEFORE + 1, moves.BEFORE + #reading.features do
        categorical[#categorical + 1] = has_text(train.rows, index) and index - 1 or nil
      end
      return train, labels
    end,
    rows = rows,
    name_of = tostring,
  }
end

---@param learner agent.Learner
---@param ctx table
---@return agent.Subject
local function on_screen(learner, ctx)
  local t = learner.tablua --[[@as Tablua]]
  return {
    name = "control",
    head = "control",
    schema = "t1",
    columns = controls.columns(),
    categorical = controls.CATEGORICAL,
    training = function() return t:training("control") end,
    rows = function(shown) return controls.rows(t, ctx, shown) end,
    name_of = function(control) return schema.as_text(control.id) end,
  }
end

local CHECKPOINTS = {
  step = { head = "progress", subject = steps, columns = moves.columns({}), categorical = moves.CATEGORICAL },
  control = { head = "control", subject = on_screen, columns = controls.columns(), categorical = controls.CATEGORICAL },
}

---@param checkpoint string
---@return table
local function checkpoint_named(checkpoint)
  return CHECKPOINTS[checkpoint]
    or error("learn: unknown checkpoint '" .. tostring(checkpoint) .. "'. Use step or control", 0)
end

---@param options agent.LearnOptions
---@return agent.Learner
function learn.new(options)
  local learner = { rules = learn, fits = {}, lines = {}, paid = 0 }
  for name, value in pairs(settings.check("learn.new", options, SETTINGS)) do
    learner[name] = value
  end
  if learner.ranker and learner.tabpfn then error("learn.new: `tabpfn` is another name for `ranker`. Give one", 0) end
  learner.ranker = learner.ranker or learner.tabpfn
  if learner.words and not (learner.ranker or {}).is_embedded then
    error("learn.new: only the embedded ranker reads `words`, so that no request's text leaves this machine", 0)
  end
  return setmetatable(learner, Learner)
end

---Best first, and ties in the caller's order. A port that fails gives a refusal, not an error.
---@param checkpoint "step"|"control"
---@param ctx table where the work stands; with `task`, the predictions are logged at step `at`
---@param candidates string[]|tablua.Control[]
---@return agent.Ranking?, string? why
function Learner:rank(checkpoint, ctx, candidates)
  local point, t = checkpoint_named(checkpoint), self.tablua
  if self.on and not self.on() then return nil, "learning is turned off" end
  if not self.ranker then return nil, "a ranker is not set up. Give learn.new a `ranker`, from ports.ranker" end
  if not t then return nil, "there are no past outcomes. Give learn.new a `tablua`" end
  if not candidates[1] then return {} end

  local subject = point.subject(self, ctx)
  local chances, why = forecast.chances(self, subject, { columns = subject.columns, rows = subject.rows(candidates) })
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
---@return { columns: string[], rows: any[][], categorical: integer[], words?: integer[] }, (0|1)[] labels
function Learner:training(checkpoint)
  local point = checkpoint_named(checkpoint)
  if not self.tablua then return { columns = point.columns, rows = {}, categorical = point.categorical }, {} end
  local subject = point.subject(self, {})
  local train, labels = subject.training()
  return { columns = train.columns, rows = train.rows, categorical = subject.categorical, words = subject.words },
    labels
end

---@param checkpoint "step"|"control"
---@return tablua.Score
function Learner:record(checkpoint)
  local head = checkpoint_named(checkpoint).head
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
