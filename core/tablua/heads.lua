-- A head is something to predict about a step. Each is an SQL expression over the step's outcome row `o`: 1, 0, or
-- NULL for a step that has no such label. `@` stands before each table, for the name of the database that holds it.
local heads = {}

local LABELS = {
  progress = "o.progress",
  ship = [[(select case when r.shipped = 1 and r.works = 1 then 1 else 0 end
    from @tablua_run r where r.task = o.task)]],
  contrib = [[(select case when l."value" >= 0.5 then 1 else 0 end from @tablua_label l
    where l.task = o.task and l.n = o.n and l.head = 'contrib' and l."source" = 'jev_hindsight')]],
}
local EFFECT = [[(select max(case when e.keyword = ? then 1 else 0 end)
  from @tablua_effect e where e.task = o.task and e.n = o.n)]]

---@param head string
---@return string sql
---@return string[] params
function heads.label(head)
  if LABELS[head] then return LABELS[head], {} end
  local keyword = type(head) == "string" and string.match(head, "^effect:(.+)$")
  if keyword then return EFFECT, { keyword } end
  error("tablua: unknown head '" .. tostring(head) .. "'. Use progress, ship, contrib, control or effect:<Keyword>", 0)
end

---Runs `sql` in each database that training reads, the most recently attached first, and joins the rows.
---@param t Tablua
---@param sql string
---@param params? any[]
---@return table[]
function heads.gather(t, sql, params)
  local all = {}
  for _, prefix in ipairs(t.prefixes) do
    for _, row in ipairs(t.db:exec((string.gsub(sql, "@", prefix)), params)) do
      all[#all + 1] = row
    end
  end
  return all
end

---@param t Tablua
---@param sql string selects `total` and `positive`
---@param params? any[]
---@return tablua.Tally
function heads.tally(t, sql, params)
  local tally = { rows = 0, positive = 0 }
  for _, row in ipairs(heads.gather(t, sql, params)) do
    tally.rows, tally.positive = tally.rows + (row.total or 0), tally.positive + (row.positive or 0)
  end
  return tally
end

local CHOSE_MOVE = "select 1 from tablua_decision d where d.task = p.task and d.n = p.n and d.chosen = p.move"
local CHOSE_CONTROL =
  "select 1 from tablua_control c where c.task = p.task and c.n = p.n and c.chosen = 1 and c.id = p.move"
local SCORE = [[select cast(count(*) as integer) as n, avg((p - y) * (p - y)) as brier,
    cast(sum(case when (p >= 0.5) = (y = 1) then 1 else 0 end) as integer) as agreed
  from (select p.p, %s as y from tablua_prediction p join tablua_outcome o on o.task = p.task and o.n = p.n
    where p.head = ? and exists (%s)) scored
  where y is not null]]

---@param db tablua.Database
---@param head string
---@return tablua.Score
function heads.score(db, head)
  local label, params = heads.label(head == "control" and "progress" or head)
  params[#params + 1] = head
  local sql = string.format(SCORE, string.gsub(label, "@", ""), head == "control" and CHOSE_CONTROL or CHOSE_MOVE)
  local row = db:exec(sql, params)[1]
  return { n = row.n, right = row.agreed or 0, brier = row.brier }
end

return heads
