-- The writing half of a Tablua handle. Each call is atomic where the database offers `batch`.
local keys = require("keys")
local progress = require("tablua.progress")
local schema = require("tablua.schema")

---@class tablua.Writer
---@field db tablua.Database
---@field clock fun(): string
---@field rule tablua.ProgressRule
---@field private pending? { statements: tablua.Statement[], states: table<string, table>, tasks: table, at?: string }
local Writer = {}

local MAX_CONTROLS = 200
local STAMPED = { state = true, decision = true, run = true, label = true, fit = true, saved_request = true }

local NOTE_TASK = [[insert into tablua_task_order (task, ord)
  values (?, (select coalesce(max(ord), 0) + 1 from tablua_task_order)) on conflict do nothing]]
local NOTE_CONTROLS = [[insert into tablua_control_order (task, n, ord)
  values (?, ?, (select coalesce(max(ord), 0) + 1 from tablua_control_order)) on conflict do nothing]]

---@param statement tablua.Statement a row keyed by step
---@return string
local function step_of(statement) return string.format("%d:%s", statement.params[2], statement.params[1]) end

---Holds back every write made inside `write`, then sends them as one `db:batch`. If `write` raises, none is sent.
---Reads inside it do not see the held rows, except that `t:outcome` sees its step's state.
---@param write fun()
function Writer:atomically(write)
  if self.pending then return write() end
  local statements = {}
  self.pending = { statements = statements, states = {}, tasks = {} }
  local ok, failure = pcall(write)
  self.pending = nil
  if not ok then error(failure, 0) end
  if #statements > 1 and self.db.batch then return self.db:batch(statements) end
  for _, statement in ipairs(statements) do
    self.db:exec(statement.sql, statement.params)
  end
end

---Runs a statement of your own, as part of the batch if there is one.
---@param sql string
---@param params? any[]
function Writer:send(sql, params)
  self:atomically(function() table.insert(self.pending.statements, { sql = sql, params = params }) end)
end

---Replaces one row of any Tablua table.
---@param name string
---@param fields table
---@param overrides? table
function Writer:put(name, fields, overrides)
  if type(fields) ~= "table" then error("tablua: the " .. name .. " row must be a table of fields", 0) end
  self:atomically(function()
    local pending, own = self.pending, overrides or {}
    ---@cast pending -nil
    if STAMPED[name] then
      pending.at = pending.at or self.clock()
      own.at = pending.at
    end
    local row = schema.upsert(name, fields, own)
    local task = name ~= "fit" and name ~= "gate" and row.params[1]
    if task and not pending.tasks[task] then
      pending.tasks[task] = true
      self:send(NOTE_TASK, { task })
    end
    if name == "state" then pending.states[step_of(row)] = { passed = fields.passed, total = fields.total } end
    table.insert(pending.statements, row)
  end)
end

---Where the work stood before a step.
---@param state table
function Writer:state(state) self:put("state", state, { pass = type(state) == "table" and progress.pass(state) }) end

---The move taken, and by whom.
---@param decision { task: string, n: integer, chosen: string, by: string, propensity?: number, policy?: string }
function Writer:decision(decision) self:put("decision", decision) end

---One call that the move made.
---@param action table
function Writer:action(action) self:put("action", action) end

---How the task ended.
---@param run table
function Writer:run(run) self:put("run", run) end

---A gate that the task ran under. It is only a record.
---@param gate { name: string, predicate: string, version?: integer, retired_by?: string }
function Writer:gate(gate) self:put("gate", gate) end

---How a step turned out, judged against the step's state row.
---@param outcome table
---@return 0|1 progress
function Writer:outcome(outcome)
  if type(outcome) ~= "table" then error("tablua: the outcome row must be a table of fields", 0) end
  local checked = schema.upsert("outcome", outcome, { progress = 0 })
  local step = { checked.params[1], checked.params[2] }
  local before = self.pending and self.pending.states[step_of(checked)]
    or self.db:exec("select passed, total from tablua_state where task = ? and n = ?", step)[1]
  local made = self.rule(outcome, before)
  self:put("outcome", outcome, { progress = made })
  return made
end

---Adds to the moves that were open at a step.
---@param task string
---@param n integer
---@param candidates table[]
function Writer:candidates(task, n, candidates)
  self:atomically(function()
    for _, candidate in ipairs(candidates) do
      self:put("candidate", candidate, { task = task, n = n })
    end
  end)
end

---Adds to a step's feature values.
---@param task string
---@param n integer
---@param values table<string, number>
---@param form? string
function Writer:features(task, n, values, form)
  self:atomically(function()
    for _, name in ipairs(keys.sorted(values)) do
      self:put("feature", { task = task, n = n, name = name, value = values[name], form = form })
    end
  end)
end

---Replaces a step's effects. An empty list leaves a marker row, which means that nothing was seen to happen.
---@param task string
---@param n integer
---@param effects { keyword: string, arg?: string }[]
function Writer:effects(task, n, effects)
  self:atomically(function()
    self:send("delete from tablua_effect where task = ? and n = ?", { task, n })
    for _, effect in ipairs(effects[1] and effects or { { keyword = "" } }) do
      self:put("effect", effect, { task = task, n = n })
    end
  end)
end

---Replaces the controls that were on screen at a step.
---@param task string
---@param n integer
---@param verb string
---@param app string
---@param controls tablua.Control[]
---@param chosen_id? string|number
function Writer:controls(task, n, verb, app, controls, chosen_id)
  local chosen = chosen_id and schema.as_text(chosen_id)
  self:atomically(function()
    self:send("delete from tablua_control where task = ? and n = ?", { task, n })
    for i = 1, math.min(#controls, MAX_CONTROLS) do
      local control = controls[i]
      local place = { task = task, n = n, i = i, app = app, verb = verb, ord = control.order }
      place.chosen = schema.as_text(control.id) == chosen
      self:put("control", { id = control.id, role = control.role, label = control.label }, place)
    end
    self:send(NOTE_CONTROLS, { task, n })
  end)
end

---A label given after the fact.
---@param task string
---@param n integer
---@param head string
---@param value number
---@param source string
function Writer:label(task, n, head, value, source)
  self:put("label", { task = task, n = n, head = head, value = value, source = source })
end

---@param task string
---@param n integer
---@param head string
---@param move string
---@param p number
function Writer:prediction(task, n, head, move, p)
  self:put("prediction", { task = task, n = n, head = head, move = move, p = p })
end

---Keeps a fit, in place of any other for this head and schema.
---@param head string
---@param schema_name string
---@param id string
---@param rows integer how many rows it was fitted on
function Writer:fit(head, schema_name, id, rows)
  self:put("fit", { head = head, schema = schema_name, id = id, rows = rows })
end

return Writer
