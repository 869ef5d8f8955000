-- Decided steps as a table to learn from: one row a step, oldest first.
local features = require("tablua.features")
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

moves.BEFORE = 9
moves.CATEGORICAL = { 0, 1, 4, 5, 6 }
moves.FEATURES = { "ask_dates", "ask_counts", "ask_groups", "ask_delete", "ask_edit", "done" }

local STEPS = [[@tablua_state s
  join @tablua_decision d on d.task = s.task and d.n = s.n
  join @tablua_outcome o on o.task = s.task and o.n = s.n]]
local CANDIDATE = " left join @tablua_candidate c on c.task = s.task and c.n = s.n and c.move = d.chosen"
-- Tasks put in by plain SQL have no recorded order. They come first, by time and then with job-2 before job-10.
local OLDEST_FIRST = [[ left join @tablua_task_order k on k.task = s.task
  order by coalesce(k.ord, 0),
    case when k.ord is null then (select e."at" from @tablua_state e where e.task = s.task order by e.n limit 1) end,
    length(s.task), s.task, s.n]]

---@param reading tablua.Reading
---@return string[]
function moves.columns(reading)
  local names = {}
  for index = 1, reading.after and #COLUMNS or moves.BEFORE do
    names[index] = COLUMNS[index][1]
  end
  local is_taken = { ask = true }
  for _, name in ipairs(names) do
    is_taken[name] = true
  end
  for _, name in ipairs(reading.features or {}) do
    names[#names + 1] = is_taken[name] and "feature " .. name or name
  end
  names[#names + 1] = reading.words and "ask" or nil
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

---@class tablua.Reading What to read of each step, beside what is always known before its decision.
---@field after? boolean the decider's own figures
---@field features? string[]
---@field missing? any in the place of a feature that a step lacks
---@field words? boolean the request's text, as the last column

---@param t Tablua
---@param head string
---@param reading tablua.Reading
---@return tablua.Training, (0|1)[] labels
function moves.training(t, head, reading)
  local label, params = heads.label(head)
  local selected, aliases, fallbacks, missing = { "s.task", label .. " as y" }, {}, {}, {}
  local function select(expression)
    selected[#selected + 1] = format("%s as c%d", expression, #selected)
    return format("c%d", #selected - 1)
  end
  for index = 1, reading.after and #COLUMNS or moves.BEFORE do
    aliases[index], missing[index] = select(COLUMNS[index][2]), COLUMNS[index][3]
  end
  for place, expressions in ipairs(features.expressions(t, reading.features or {})) do
    local index = #aliases + 1
    for _, expression in ipairs(expressions) do
      aliases[index], fallbacks[index] = select(expression), aliases[index]
      params[#params + 1], missing[index] = reading.features[place], reading.missing
    end
  end
  if reading.words then aliases[#aliases + 1] = select("s.ask") end
  local sql = "select " .. table.concat(selected, ", ") .. " from " .. STEPS .. (reading.after and CANDIDATE or "")

  local rows, keys, labels, count = {}, {}, {}, 0
  for _, found in ipairs(heads.gather(t, sql .. OLDEST_FIRST, params)) do
    if found.y then
      local row = {}
      for index = 1, #aliases do
        row[index] = found[aliases[index]] or found[fallbacks[index] or 0] or missing[index]
      end
      count = count + 1
      rows[count], keys[count], labels[count] = row, { task = found.task, n = row[moves.BEFORE] }, found.y
    end
  end
  return { columns = moves.columns(reading), rows = rows, keys = keys }, labels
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
