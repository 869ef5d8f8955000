-- The database port for LuaJIT without the host, over the system's SQLite.
local ffi = require("ffi")
local load_library = require("ports.library")

ffi.cdef([[
  typedef struct sqlite3 sqlite3;
  typedef struct sqlite3_stmt sqlite3_stmt;
  int sqlite3_open(const char *path, sqlite3 **db);
  int sqlite3_close_v2(sqlite3 *db);
  int sqlite3_busy_timeout(sqlite3 *db, int ms);
  int sqlite3_get_autocommit(sqlite3 *db);
  const char *sqlite3_errmsg(sqlite3 *db);
  int sqlite3_prepare_v2(sqlite3 *db, const char *sql, int bytes, sqlite3_stmt **statement, const char **tail);
  int sqlite3_step(sqlite3_stmt *statement);
  int sqlite3_reset(sqlite3_stmt *statement);
  int sqlite3_finalize(sqlite3_stmt *statement);
  int sqlite3_bind_parameter_count(sqlite3_stmt *statement);
  int sqlite3_bind_null(sqlite3_stmt *statement, int index);
  int sqlite3_bind_int64(sqlite3_stmt *statement, int index, int64_t value);
  int sqlite3_bind_double(sqlite3_stmt *statement, int index, double value);
  int sqlite3_bind_text(sqlite3_stmt *statement, int index, const char *text, int bytes, intptr_t lifetime);
  int sqlite3_column_count(sqlite3_stmt *statement);
  const char *sqlite3_column_name(sqlite3_stmt *statement, int index);
  int sqlite3_column_type(sqlite3_stmt *statement, int index);
  double sqlite3_column_double(sqlite3_stmt *statement, int index);
  const void *sqlite3_column_blob(sqlite3_stmt *statement, int index);
  int sqlite3_column_bytes(sqlite3_stmt *statement, int index);
]])

local C = load_library("SQLite", { "libsqlite3.so.0", "sqlite3" })

local OK, ROW, DONE = 0, 100, 101
local INTEGER, FLOAT, NULL = 1, 2, 5
local COPY_THE_TEXT = -1
local BUSY_TIMEOUT_MS = 5000
local MAX_KEPT_STATEMENTS = 100

---@class FfiDatabase: tablua.Database
---@field handle? any
---@field kept table<string, any> prepared statements by their SQL
---@field kept_count integer
local Database = {}
Database.__index = Database

---@param handle any
local function fail(handle) error("SQLite: " .. ffi.string(C.sqlite3_errmsg(handle)), 0) end

---Whether `sql` holds only blanks, semicolons and comments from `at` on.
---@param sql string
---@param at integer
---@return boolean
local function is_spent(sql, at)
  local first = sql:find("[^%s;]", at)
  if not first then return true end
  local after = sql:match("^%-%-[^\n]*()", first) or sql:match("^/%*.-%*/()", first)
  return after ~= nil and is_spent(sql, after)
end

---@param handle any
---@param statement any
---@param params any[]
local function bind(handle, statement, params)
  local marks = C.sqlite3_bind_parameter_count(statement)
  if #params > marks then error(("SQLite: %d values were given for %d ? marks"):format(#params, marks), 0) end
  for index = 1, marks do
    local value = params[index] == true and 1 or params[index]
    local status
    if not value then
      status = C.sqlite3_bind_null(statement, index)
    elseif type(value) == "string" then
      status = C.sqlite3_bind_text(statement, index, value, #value, COPY_THE_TEXT)
    elseif type(value) ~= "number" then
      error(("SQLite: value %d is a %s. Bind text, a number or a boolean"):format(index, type(value)), 0)
    elseif value == math.floor(value) and math.abs(value) < 2 ^ 63 then
      status = C.sqlite3_bind_int64(statement, index, value)
    else
      status = C.sqlite3_bind_double(statement, index, value)
    end
    if status ~= OK then fail(handle) end
  end
end

---@param statement any
---@return table
local function read_row(statement)
  local row = {}
  for index = 0, C.sqlite3_column_count(statement) - 1 do
    local name, kind = ffi.string(C.sqlite3_column_name(statement, index)), C.sqlite3_column_type(statement, index)
    if kind == INTEGER or kind == FLOAT then
      row[name] = C.sqlite3_column_double(statement, index)
    elseif kind ~= NULL then
      local bytes = C.sqlite3_column_blob(statement, index)
      row[name] = bytes == nil and "" or ffi.string(bytes, C.sqlite3_column_bytes(statement, index))
    end
  end
  return row
end

---@param handle any
---@param statement any
---@param params any[]
---@return table[]
local function run(handle, statement, params)
  bind(handle, statement, params)
  local rows, status = {}, C.sqlite3_step(statement)
  while status == ROW do
    rows[#rows + 1] = read_row(statement)
    status = C.sqlite3_step(statement)
  end
  if status ~= DONE then fail(handle) end
  return rows
end

---@param statement any
local function finalize(statement) C.sqlite3_finalize(ffi.gc(statement, nil)) end

---@param db FfiDatabase
local function forget_statements(db)
  for _, statement in pairs(db.kept) do
    finalize(statement)
  end
  db.kept, db.kept_count = {}, 0
end

---Prepares the first statement of `sql`. One that stands alone is kept for the next time.
---@param db FfiDatabase
---@param sql string
---@return any statement, string? rest
local function prepare(db, sql)
  if sql:find("\0", 1, true) then error("SQLite: the SQL holds a NUL byte. Pass such text as a ? value", 0) end
  local prepared, tail = ffi.new("sqlite3_stmt *[1]"), ffi.new("const char *[1]")
  if C.sqlite3_prepare_v2(db.handle, sql, #sql, prepared, tail) ~= OK then fail(db.handle) end
  local statement, rest = ffi.gc(prepared[0], C.sqlite3_finalize), ffi.string(tail[0])
  if not is_spent(rest, 1) then return statement, rest end
  if db.kept_count == MAX_KEPT_STATEMENTS then forget_statements(db) end
  db.kept[sql], db.kept_count = statement, db.kept_count + 1
  return statement, nil
end

---Runs each statement of `sql`. `params` go to the last one, whose rows are returned.
---@param sql string
---@param params? any[]
---@return table[]
function Database:exec(sql, params)
  if not self.handle then error("SQLite: this database is closed. Open it again", 0) end
  local statement, rest = self.kept[sql], nil
  if not statement then
    if is_spent(sql, 1) then return {} end
    statement, rest = prepare(self, sql)
  end
  local ok, result = pcall(run, self.handle, statement, not rest and params or {})
  if rest then
    finalize(statement)
  else
    C.sqlite3_reset(statement)
  end
  if not ok then error(result, 0) end
  if rest then return self:exec(rest, params) end
  return result
end

---Runs all the statements or none. A savepoint lets it nest in the caller's own transaction.
---@param statements tablua.Statement[]
function Database:batch(statements)
  self:exec("savepoint batch")
  local ok, failure = pcall(function()
    for _, statement in ipairs(statements) do
      self:exec(statement.sql, statement.params)
    end
    self:exec("release batch")
  end)
  if ok then return end
  -- Some failures, such as a full disk, have already ended the transaction.
  if C.sqlite3_get_autocommit(self.handle) == 0 then self:exec("rollback to batch; release batch") end
  error(failure, 0)
end

function Database:close()
  forget_statements(self)
  if self.handle then C.sqlite3_close_v2(ffi.gc(self.handle, nil)) end
  self.handle = nil
end

local sqlite = {}

---@param path string a file, made if it is missing, or `:memory:`
---@return FfiDatabase
function sqlite.open(path)
  local opened = ffi.new("sqlite3 *[1]")
  local status = C.sqlite3_open(path, opened)
  local handle = ffi.gc(opened[0], C.sqlite3_close_v2)
  if status ~= OK then error("SQLite cannot open " .. path .. ". Check that its folder exists and is writable", 0) end
  C.sqlite3_busy_timeout(handle, BUSY_TIMEOUT_MS)
  return setmetatable({ handle = handle, kept = {}, kept_count = 0 }, Database)
end

return sqlite
