-- What the core expects of any database port.
local check = require("support.check")
local host = require("host")
local scenario = require("scenario")

scenario("params go to the last of several statements, whose rows come back", function()
  local sql = "create table notes (x text); insert into notes values ('a;b'); select x, ? as y from notes; -- done"
  check.same(host.db:exec(sql, { "z" }), { { x = "a;b", y = "z" } })
end)

scenario("false binds NULL, a NULL column is absent, and no rows is an empty list", function()
  check.same(host.db:exec("select ? as a, ? as b", { false, "b" }), { { b = "b" } })
  check.same(host.db:exec("select 1 as a where 1 = 0"), {})
end)

scenario(
  "a whole number binds as an integer",
  function() check.same(host.db:exec("select 5 / ? as a, 5 / ? as b", { 4 / 2, 0.4 }), { { a = 2, b = 12.5 } }) end
)

scenario("an SQL error raises", function() check.raises("nowhere", host.db.exec, host.db, "select * from nowhere") end)

scenario("a batch is all or nothing", function()
  host.db:exec("create table notes (x integer not null)")
  local insert = "insert into notes values (?)"
  assert(not pcall(host.db.batch, host.db, { { sql = insert, params = { 1 } }, { sql = insert, params = { false } } }))
  host.db:batch({ { sql = insert, params = { 2 } } })
  check.same(host.db:exec("select x from notes"), { { x = 2 } })
end)
