-- Decided steps as a table to learn from: one row a step, oldest first.
local heads = require("tablua.heads")

local format = string.format

local moves = {}

-- stylua: ignore
---Each column's name, the table it comes from, and its value when missing.
local COLUMNS = {
  { "move", "d.chosen", "" }, { "stage", "s.stage", "" }, { "pass", "s.pass", -1 }, { "stalls", "s.stalls", 0 },
  { "last_verb", "s.last_verb", "" }, { "last_outcome", "s.last_outcome", "" }, { "cause", "s.cause", "" },
  { "own_checks", "s.own_checks", 0 }, { "n", "s.n", 0 },
  { "jev_p", "c.jev_p", -1 }, { "jev_margin", "c.jev_margin", -1 },
}
local MISSING_FEATURE = -1

moves.BEFORE = 9
moves.CATEGORICAL = { 0, 1, 4, 5, 6 }
moves.FEATURES = { "ask_dates", "ask_counts", "ask_groups", "ask_delete", "ask_edit", "done" }

local STEPS = [[@tablua_state s
  join @tablua_decision d on d.task = s.task and d.n = s.n
  join @tablua_outcome o on o.task = s.task and o.n = s.n]]
local CANDIDATE = " left join @tablua_candidate c on c.task = s.task and c.n = s.n and c.move = d.chosen"
local FEATURE = [[(select f."value" from @tablua_feature f where f.task = s.task and f.n = s.n and f."name" = ?)]]
-- Tasks put in by plain SQL have no recorded order. They come first, by time and then with job-2 before job-10.
local OLDEST_FIRST = [[ left join @tablua_task_order k on k.task = s.task
  order by coalesce(k.ord, 0),
    case when k.ord is null then (select e."at" from @tablua_state e where e.task = s.task order by e.n limit 1) end,
    length(s.task), s.task, s.n]]

---@param features? string[] nil for only the columns known before Jev answers
---@return string[]
function moves.columns(features)
  local names = {}
  for index = 1, features and #COLUMNS or moves.BEFORE do
    names[index] = COLUMNS[index][1]
  end
  for _, name in ipairs(features or {}) do
    names[#names + 1] = name
  end
  return names
end

---A row for a move not yet taken.
---@param state table
---@param move string
---@return (string|number)[]
function moves.row(state, move)
  local row = { move } ---@type (string|number)[]
  for index = 2, moves.BEFORE do
    row[index] = state[COLUMNS[index][1]] or COLUMNS[index][3]
  end
  return row
end

---@param t Tablua
---@param head string
---@param features? string[]
---@return tablua.Training, (0|1)[] labels
function moves.training(t, head, features)
  local label, params = heads.label(head)
  local columns, aliases, missing = moves.columns(features), {}, {}
  local selected = { "s.task", label .. " as y" }
  for index, name in ipairs(columns) do
    local column = COLUMNS[index]
    aliases[index], missing[index] = format("c%d", index), column and column[3] or MISSING_FEATURE
    selected[#selected + 1] = (column and column[2] or FEATURE) .. " as " .. aliases[index]
    if not column then params[#params + 1] = name end
  end
  local sql = "select " .. table.concat(selected, ", ") .. " from " .. STEPS .. (features and CANDIDATE or "")

  local rows, keys, labels, count = {}, {}, {}, 0
  for _, found in ipairs(heads.gather(t, sql .. OLDEST_FIRST, params)) do
    if found.y then
      local row = {}
      for index = 1, #aliases do
        row[index] = found[aliases[index]] or missing[index]
      end
      count = count + 1
      rows[count], keys[count], labels[count] = row, { task = found.task, n = row[moves.BEFORE] }, found.y
    end
  end
  return { columns = columns, rows = rows, keys = keys }, labels
end

---@param t Tablua
---@param head string
---@return tablua.Tally
function moves.tally(t, head)
  local label, params = heads.label(head)
  local sql = [[select cast(count(y) as integer) as total, cast(sum(y) as integer) as positive
    from (select %s as y from %s) labelled]]
  return heads.tally(t, format(sql, label, STEPS), params)
end

return moves
