-- Tablua's tables, declared once. The SQL that creates them and the SQL that writes a row both come from here,
-- and suit SQLite and PostgreSQL alike.
local keys = require("keys")
local numbers = require("numbers")

local concat = table.concat

---@class tablua.Statement
---@field sql string
---@field params? any[] `false` binds NULL

---@class tablua.Database
---@field exec fun(self: tablua.Database, sql: string, params?: any[]): table[]
---@field batch? fun(self: tablua.Database, statements: tablua.Statement[]) all or nothing

---@class tablua.Column
---@field name string
---@field kind "text"|"integer"|"real"|"flag"
---@field default? string|integer
---@field required? boolean

local schema = { VERSION = "7" }

-- PostgreSQL's REAL has only 32 bits. SQLite reads DOUBLE PRECISION as its REAL.
local SQL_TYPES = { text = "TEXT", integer = "INTEGER", real = "DOUBLE PRECISION", flag = "INTEGER" }

---@param kind string
---@return fun(name: string, default?: string|integer): tablua.Column
local function column_of(kind)
  return function(name, default) return { name = name, kind = kind, default = default } end
end
local text, integer, real, flag = column_of("text"), column_of("integer"), column_of("real"), column_of("flag")

---@param column tablua.Column
---@return tablua.Column
local function required(column)
  column.required = true
  return column
end

local TASK, N, AT = text("task"), integer("n"), text("at")

-- stylua: ignore
local TABLES = {
  meta = { key = { text("key") }, text("value") },
  state = { key = { TASK, N },
    text("stage", ""), integer("passed"), integer("total"), real("pass"), integer("stalls", 0), text("last_verb", ""),
    text("last_outcome", ""), text("cause", ""), flag("pages_ok"), integer("own_checks", 0), text("ask", ""),
    text("versions", "{}"), AT },
  candidate = { key = { TASK, N, text("move") },
    real("jev_p"), real("jev_conf"), real("jev_margin"), text("jev_form", "choice"), real("p_progress"),
    real("p_ship"), real("cost_q50"), real("cost_q90"), flag("explored", 0) },
  decision = { key = { TASK, N },
    required(text("chosen")), required(text("by")), real("propensity"), text("policy", ""), AT },
  action = { key = { TASK, N, integer("i") },
    text("cmd", ""), text("file_kind", ""), text("op", ""), text("target", ""), integer("bytes"), integer("exit"),
    real("duration_ms") },
  outcome = { key = { TASK, N },
    required(text("verb")), required(text("outcome")), required(integer("progress")), flag("regressed", 0),
    flag("same_failure", 0), integer("passed"), integer("total"), text("failing", "[]"), text("note", "") },
  run = { key = { TASK },
    flag("shipped"), flag("answered"), flag("works"), flag("right"), flag("changed"), integer("steps"), real("cost"),
    AT },
  feature = { key = { TASK, N, text("name") }, real("value"), text("form", "") },
  category = { key = { TASK, N, text("name") }, required(text("value")), text("form", "") },
  effect = { key = { TASK, N, text("keyword"), text("arg", "") } },
  label = { key = { TASK, N, text("head"), text("source") }, required(real("value")), AT },
  prediction = { key = { TASK, N, text("head"), text("move") }, required(real("p")) },
  fit = { key = { text("head"), text("schema") }, required(text("id")), required(integer("rows")), AT },
  gate = { key = { text("name") }, required(text("predicate")), integer("version", 1), text("retired_by") },
  control = { key = { TASK, N, integer("i") },
    required(text("id")), text("app", ""), text("verb", ""), text("role", ""), text("label", ""), integer("ord"),
    flag("chosen", 0) },

  -- The order of writing, which SQL does not keep.
  task_order = { key = { TASK }, required(integer("ord")), ordered = true },
  control_order = { key = { TASK, N }, required(integer("ord")), ordered = true },
  -- What the agent needs to resume a request, and to know the day's spending.
  saved_request = { key = { TASK }, required(text("data")), required(integer("steps")), AT },
  saved_step = { key = { TASK, N }, required(text("data")) },
  spending = { key = { text("day"), text("checkpoint") }, required(real("tokens")) },
}

-- stylua: ignore
---The tables that `t:count` accepts.
schema.COUNTABLE = {
  "action", "candidate", "category", "control", "decision", "effect", "feature", "fit", "gate", "label", "outcome",
  "prediction", "run", "state",
}

---@param columns tablua.Column[]
---@param form string where `@` stands for the quoted name
---@return string
local function listed(columns, form)
  local parts = {}
  for index, column in ipairs(columns) do
    parts[index] = string.gsub(form, "@", '"' .. column.name .. '"')
  end
  return concat(parts, ", ")
end

local COLUMNS = {}
for name, spec in pairs(TABLES) do
  local columns = {}
  for _, column in ipairs(spec.key) do
    columns[#columns + 1] = required(column)
  end
  for _, column in ipairs(spec) do
    columns[#columns + 1] = column
  end
  COLUMNS[name] = columns
end

local upserts = {}

---The SQL that replaces `count` whole rows, whose keys must differ.
---@param name string the table's short name
---@param count integer
---@return string
function schema.upsert_sql(name, count)
  local known = upserts[name] or {}
  if not known[count] then
    local spec, marks = TABLES[name], "(" .. listed(COLUMNS[name], "?") .. ")"
    upserts[name], known[count] =
      known,
      string.format(
        "insert into tablua_%s (%s) values %s on conflict (%s) do %s",
        name,
        listed(COLUMNS[name], "@"),
        string.rep(marks .. ", ", count - 1) .. marks,
        listed(spec.key, "@"),
        spec[1] and "update set " .. listed(spec, "@ = excluded.@") or "nothing"
      )
  end
  return known[count]
end

---@param column tablua.Column
---@return string
local function definition(column)
  local sql, default = '"' .. column.name .. '" ' .. SQL_TYPES[column.kind], column.default
  if column.required or default then sql = sql .. " not null" end
  if not default then return sql end
  return sql .. " default " .. (type(default) == "number" and numbers.text(default) or "'" .. default .. "'")
end

---The statements that create whatever is missing.
---@param prefix string `""`, or an attached database's quoted name and a dot
---@return tablua.Statement[]
function schema.create(prefix)
  local statements = {}
  local function add(form, ...) statements[#statements + 1] = { sql = string.format(form, prefix, ...) } end
  for _, name in ipairs(keys.sorted(TABLES)) do
    local definitions = {}
    for index, column in ipairs(COLUMNS[name]) do
      definitions[index] = definition(column)
    end
    local key = listed(TABLES[name].key, "@")
    add("create table if not exists %stablua_%s (%s, primary key (%s))", name, concat(definitions, ", "), key)
    if TABLES[name].ordered then add("create index if not exists %stablua_%s_ord on tablua_%s (ord)", name, name) end
  end
  add([[insert into %stablua_meta ("key", "value") values ('version', '%s') on conflict do nothing]], schema.VERSION)
  return statements
end

---Ids compare as text, and 3.0 must read "3" on every Lua.
---@param id any
---@return string
function schema.as_text(id) return type(id) == "number" and numbers.text(id) or tostring(id) end

---@param table_name string
---@param column tablua.Column
---@param value any
---@return string|number|false
local function stored(table_name, column, value)
  local kind = column.kind
  if kind == "flag" and type(value) == "boolean" then return value and 1 or 0 end
  if not value then
    if column.default or not column.required then return column.default or false end
    error("tablua: the " .. table_name .. " row needs '" .. column.name .. "'", 0)
  end
  if kind == "text" then
    if type(value) == "string" or type(value) == "number" then return schema.as_text(value) end
  elseif numbers.is_whole(value) or kind == "real" and numbers.is_finite(value) then
    return value
  end
  local wanted = ({ text = "text", integer = "a whole number", real = "a finite number", flag = "a boolean" })[kind]
  local found = type(value) == "number" and numbers.text(value) or "a " .. type(value)
  error("tablua: '" .. column.name .. "' of the " .. table_name .. " row must be " .. wanted .. ", not " .. found, 0)
end

---A whole row's values, checked and with their defaults.
---@param name string the table's short name
---@param fields table
---@param overrides table fields that win over those in `fields`
---@param params? any[] the list to add them to
---@return any[] params
function schema.values(name, fields, overrides, params)
  if type(fields) ~= "table" then error("tablua: the " .. name .. " row must be a table of fields", 0) end
  params = params or {}
  local columns, count = COLUMNS[name], #params
  for index = 1, #columns do
    local column = columns[index]
    local value = overrides[column.name]
    if value == nil then value = fields[column.name] end
    -- Most values are text or missing, and need no more thought.
    if value == nil and not column.required then
      value = column.default or false
    elseif column.kind ~= "text" or type(value) ~= "string" then
      value = stored(name, column, value)
    end
    params[count + index] = value
  end
  return params
end

return schema
