-- The writing half of a Tablua handle. Each call is atomic where the database offers `batch`.
local features = require("tablua.features")
local progress = require("tablua.progress")
local schema = require("tablua.schema")

---@class tablua.Writer
---@field db tablua.Database
---@field clock fun(): string
---@field rule tablua.ProgressRule
---@field private pending? { statements: tablua.Statement[], states: table<string, table>, tasks: table, at?: string }
local Writer = {}

local MAX_CONTROLS = 200
local MOST_ROWS_A_STATEMENT = 32
local STAMPED = { state = true, decision = true, run = true, label = true, fit = true, saved_request = true }

local NOTE_TASK = [[insert into tablua_task_order (task, ord)
  values (?, (select coalesce(max(ord), 0) + 1 from tablua_task_order)) on conflict do nothing]]
local NOTE_CONTROLS = [[insert into tablua_control_order (task, n, ord)
  values (?, ?, (select coalesce(max(ord), 0) + 1 from tablua_control_order)) on conflict do nothing]]
local FORGET_CATEGORY = 'delete from tablua_category where task = ? and n = ? and "name" = ?'

---@param values any[] those of a row keyed by step
---@return string
local function step_of(values) return string.format("%d:%s", values[2], values[1]) end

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
  if not self.pending then
    return self:atomically(function() self:send(sql, params) end)
  end
  table.insert(self.pending.statements, { sql = sql, params = params })
end

---@private
---@param task string
function Writer:note(task)
  if self.pending.tasks[task] then return end
  self.pending.tasks[task] = true
  self:send(NOTE_TASK, { task })
end

---Replaces one row of any Tablua table.
---@param name string
---@param fields table
---@param overrides? table
function Writer:put(name, fields, overrides)
  local pending, own = self.pending, overrides or {}
  if not pending then
    return self:atomically(function() self:put(name, fields, overrides) end)
  end
  if STAMPED[name] then
    pending.at = pending.at or self.clock()
    own.at = pending.at
  end
  local values = schema.values(name, fields, own)
  if name ~= "fit" and name ~= "gate" then self:note(values[1]) end
  if name == "state" then pending.states[step_of(values)] = { passed = fields.passed, total = fields.total } end
  self:send(schema.upsert_sql(name, 1), values)
end

---Replaces rows of one step that differ by `move`, in as few statements as may be.
---@param name "candidate"|"prediction"
---@param rows table[]
---@param shared table the fields that they have in common
function Writer:put_moves(name, rows, shared)
  self:atomically(function()
    local values, moves, count = {}, {}, 0
    for index, row in ipairs(rows) do
      schema.values(name, row, shared, values)
      moves[schema.as_text(row.move)], count = true, count + 1
      -- PostgreSQL refuses a statement that writes one row twice.
      local following = rows[index + 1]
      if type(following) ~= "table" or moves[schema.as_text(following.move)] or count == MOST_ROWS_A_STATEMENT then
        self:note(values[1])
        self:send(schema.upsert_sql(name, count), values)
        values, moves, count = {}, {}, 0
      end
    end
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
  local checked = schema.values("outcome", outcome, { progress = 0 })
  local step = { checked[1], checked[2] }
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
function Writer:candidates(task, n, candidates) self:put_moves("candidate", candidates, { task = task, n = n }) end

---Adds to a step's features. Text is a category, and a boolean is 1 or 0.
---@param task string
---@param n integer
---@param values tablua.Features
---@param form? string
function Writer:features(task, n, values, form)
  self:atomically(function()
    for _, name in ipairs(features.check("t:features", values)) do
      local value, is_text = values[name], type(values[name]) == "string"
      if type(value) == "boolean" then value = value and 1 or 0 end
      self:put(is_text and "category" or "feature", { task = task, n = n, name = name, value = value, form = form })
      -- A category wins over a number of the same name.
      if not is_text then self:send(FORGET_CATEGORY, { task, n, name }) end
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
