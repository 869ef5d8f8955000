-- Tablua keeps an agent's steps as rows, and reads them back as tables to learn from.
--
--   local t = require("tablua").open(db)
--   t:state({ task = "job", n = 1, passed = 1, total = 3 })
--   t:decision({ task = "job", n = 1, chosen = "fix_failure", by = "jev" })
--   t:outcome({ task = "job", n = 1, verb = "fix_failure", outcome = "complete", passed = 2 })
--   local train, labels = t:training("progress")
local Writer = require("tablua.writer")
local calendar = require("calendar")
local controls = require("tablua.controls")
local heads = require("tablua.heads")
local moves = require("tablua.moves")
local progress = require("tablua.progress")
local schema = require("tablua.schema")
local settings = require("settings")

---@class tablua.Training
---@field columns string[]
---@field rows (string|number)[][]
---@field keys { task: string, n: integer }[]

---@alias tablua.Tally { rows: integer, positive: integer }
---@alias tablua.Score { n: integer, right: integer, brier?: number }

local tablua = {
  columns = moves.columns({ after = true, features = moves.FEATURES }),
  before = moves.BEFORE,
  categorical = moves.CATEGORICAL,
  row = moves.row,
}

---The verbs that must make a check pass to count as progress. Add your own.
---@type table<string, boolean>
tablua.changes = {
  write_feature = true,
  write_steps = true,
  write_code = true,
  write_page = true,
  fix_failure = true,
  rewrite = true,
  undo = true,
}

---@type tablua.ProgressRule
function tablua.progress(outcome, before) return progress.judge(outcome, before, tablua.changes) end

---Like `tablua.progress`, but a step that leaves fewer checks passing never counts.
---@type tablua.ProgressRule
function tablua.strict_progress(outcome, before)
  return progress.regressed(outcome, before) and 0 or tablua.progress(outcome, before)
end

---@class Tablua: tablua.Writer
---@field prefixes string[] the databases that training reads, in order
---@field feature_names string[]
local Tablua = setmetatable({}, { __index = Writer })
Tablua.__index = Tablua

---@param t Tablua
---@param prefix string
local function create_tables(t, prefix)
  t:atomically(function()
    for _, statement in ipairs(schema.create(prefix)) do
      t:send(statement.sql)
    end
  end)
end

---Creates whichever of Tablua's tables are missing, and returns a handle.
---@param db tablua.Database
---@param options? { clock?: (fun(): string), progress?: tablua.ProgressRule, features?: string[] }
---@return Tablua
function tablua.open(db, options)
  if not db or not db.exec then error('tablua.open needs a database, such as require("host").db', 0) end
  options = settings.check("tablua.open", options, { clock = "function?", progress = "function?", features = "table?" })
  local t = setmetatable({
    db = db,
    clock = options.clock or function() return calendar.text(os.time()) end,
    rule = options.progress or tablua.progress,
    feature_names = options.features or moves.FEATURES,
    prefixes = { "" },
  }, Tablua)
  create_tables(t, "")
  return t
end

---Reads another SQLite file's rows in training, ahead of all that are read so far.
---@param name string
---@param path string
function Tablua:attach(name, path)
  if type(name) ~= "string" or not string.find(name, "^[A-Za-z_][A-Za-z0-9_]*$") then
    error("t:attach: '" .. tostring(name) .. "' is not a name. Use letters, digits and _, with no digit first", 0)
  end
  self.db:exec('attach database ? as "' .. name .. '"', { path })
  local prefix = '"' .. name .. '".'
  create_tables(self, prefix)
  table.insert(self.prefixes, 1, prefix)
end

---One row for each step that has a state, a decision, an outcome and a label for `head`, oldest first.
---@param head string `progress`, `ship`, `contrib`, `effect:<Keyword>` or `control`
---@param options? { before?: boolean } `before` keeps only the columns known before the decider answers
---@return tablua.Training, (0|1)[] labels
function Tablua:training(head, options)
  options = settings.check("t:training", options, { before = "boolean?" })
  if head == "control" then return controls.training(self) end
  return moves.training(
    self,
    head,
    options.before and {} or { after = true, features = self.feature_names, missing = -1 }
  )
end

---How many rows `t:training` would give, and how many are labelled 1, without reading them.
---@param head string
---@return tablua.Tally
function Tablua:tally(head) return head == "control" and controls.tally(self) or moves.tally(self, head) end

---Whether `t:training` would give at least `rows` rows. Most often a bare count can tell, with no join.
---@param head string
---@param rows integer
---@return boolean
function Tablua:has_rows(head, rows)
  local source = head == "control" and "control" or "outcome"
  local most = heads.tally(self, "select cast(count(*) as integer) as total from @tablua_" .. source).rows
  return most >= rows and self:tally(head).rows >= rows
end

---How the logged predictions did on the moves that were then taken.
---@param head string
---@return tablua.Score
function Tablua:scored(head) return heads.score(self.db, head) end

---@param head string
---@param schema_name string
---@return { id: string, rows: integer }?
function Tablua:fitted(head, schema_name)
  return self.db:exec('select id, "rows" from tablua_fit where head = ? and "schema" = ?', { head, schema_name })[1]
end

---@param name string a table's name without `tablua_`
---@return integer
function Tablua:count(name)
  for _, known in ipairs(schema.COUNTABLE) do
    if known == name then return self.db:exec("select cast(count(*) as integer) as n from tablua_" .. name)[1].n end
  end
  error("t:count: unknown table '" .. tostring(name) .. "'. Use one of " .. table.concat(schema.COUNTABLE, ", "), 0)
end

local CLAIM_TASK = [[insert into tablua_task_order (task, ord) select cast(? as text), cast(? as integer)
  where not exists (select 1 from tablua_state where task = ?) and not exists (select 1 from tablua_run where task = ?)
  on conflict do nothing returning task]]

---Claims a task id that nothing in this database uses, even if another process is asking too.
---@return string
function Tablua:new_task()
  local ord = self.db:exec("select coalesce(max(ord), 0) as ord from tablua_task_order")[1].ord
  while true do
    ord = ord + 1
    local task = string.format("task-%d", ord)
    if self.db:exec(CLAIM_TASK, { task, ord, task, task })[1] then return task end
  end
end

return tablua
