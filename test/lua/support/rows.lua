-- Tablua handles and histories for tests.
local tablua = require("tablua")

local rows = { NOW = "2030-01-01T00:00:00Z" }

function rows.open(db)
  return tablua.open(db or require("host").db, { clock = function() return rows.NOW end })
end

function rows.of(t, name, order)
  local sql = "select * from tablua_" .. name .. " order by " .. (order or "1, 2")
  return t.db:exec(sql)
end

function rows.step(t, task, n, verb, outcome)
  t:atomically(function()
    t:state({ task = task, n = n })
    t:decision({ task = task, n = n, chosen = verb or "fix", by = "jev" })
    t:outcome({ task = task, n = n, verb = verb or "fix", outcome = outcome or "complete" })
  end)
end

---`good` steps that made progress, then `bad` ones that did not.
function rows.history(t, task, good, bad)
  for n = 1, good + bad do
    rows.step(t, task, n, "fix", n <= good and "complete" or "broken")
  end
end

---The host's database, noting each call and how many rows it gave.
function rows.watched()
  local db, watched = require("host").db, { calls = {}, rows_read = 0 }
  function watched:exec(sql, params)
    local found = db:exec(sql, params)
    table.insert(self.calls, { sql = sql })
    self.rows_read = self.rows_read + #found
    return found
  end
  function watched:batch(statements)
    table.insert(self.calls, { batch = statements })
    return db:batch(statements)
  end
  return watched
end

return rows
