-- Choices among things on a screen, as a table to learn from.
local heads = require("tablua.heads")

---@class tablua.Control
---@field id string|number
---@field role? string
---@field label? string
---@field order? integer

local controls = {}

controls.CATEGORICAL = { 0, 1 }

local MAX_OTHERS = 20

local WITH_OUTCOME = "@tablua_control c join @tablua_outcome o on o.task = c.task and o.n = c.n"
local SHOWN = [[select c.task, c.n, c.i, c.app, c.verb, c."role", c."label", c.ord, c.chosen, o.progress from ]]
  .. WITH_OUTCOME
  .. [[ left join @tablua_control_order k on k.task = c.task and k.n = c.n
  order by coalesce(k.ord, 0), length(c.task), c.task, c.n, c.i]]
local SEEN_OK = [[select "label", cast(count(*) as integer) as steps
  from (select distinct c.task, c.n, c."label" from ]] .. WITH_OUTCOME .. [[

    where c.app = ? and c.chosen = 1 and o.progress = 1) worked
  group by "label"]]
local TALLY = [[select cast(sum(progress) as integer) as positive,
    cast(sum(1 + progress * case when unchosen < %d then unchosen else %d end) as integer) as total
  from (select max(o.progress) as progress, count(*) - sum(c.chosen) as unchosen from %s
    group by c.task, c.n having sum(c.chosen) > 0) steps]]

---@return string[]
function controls.columns() return { "app", "verb", "role", "label", "order", "seen_ok" } end

---@param shown table[] control rows, step by step
---@return { chosen?: table, others: table[] }[]
local function by_step(shown)
  local steps, last = {}, {}
  for _, control in ipairs(shown) do
    if control.task ~= last.task or control.n ~= last.n or control.i <= last.i then
      steps[#steps + 1] = { others = {} }
    end
    local step = steps[#steps]
    if control.chosen == 1 then
      step.chosen = step.chosen or control
    else
      step.others[#step.others + 1] = control
    end
    last = control
  end
  return steps
end

---The chosen control has the step's label. Only when it worked are the others known to be wrong, and of those an
---even sample is enough.
---@param t Tablua
---@return tablua.Training, (0|1)[] labels
function controls.training(t)
  local rows, keys, labels, seen_ok = {}, {}, {}, {}
  local function identity(control) return control.app .. "\0" .. control.label end
  local function add(control, label)
    local seen = seen_ok[identity(control)] or 0
    rows[#rows + 1] = { control.app, control.verb, control.role, control.label, control.ord or 0, seen }
    keys[#rows], labels[#rows] = { task = control.task, n = control.n }, label
  end
  for _, step in ipairs(by_step(heads.gather(t, SHOWN))) do
    local chosen, others = step.chosen, step.others
    if chosen then add(chosen, chosen.progress) end
    if chosen and chosen.progress == 1 then
      local stride = math.max(1, math.floor(#others / MAX_OTHERS))
      for taken = 0, math.min(#others, MAX_OTHERS) - 1 do
        add(others[1 + taken * stride], 0)
      end
      seen_ok[identity(chosen)] = (seen_ok[identity(chosen)] or 0) + 1
    end
  end
  return { columns = controls.columns(), rows = rows, keys = keys }, labels
end

---@param t Tablua
---@return tablua.Tally
function controls.tally(t) return heads.tally(t, string.format(TALLY, MAX_OTHERS, MAX_OTHERS, WITH_OUTCOME)) end

---Rows for controls not yet chosen.
---@param t Tablua
---@param screen { app?: string, verb?: string }
---@param candidates tablua.Control[]
---@return (string|number)[][]
function controls.rows(t, screen, candidates)
  local app, seen_ok, rows = screen.app or "", {}, {}
  for _, found in ipairs(heads.gather(t, SEEN_OK, { app })) do
    seen_ok[found.label] = (seen_ok[found.label] or 0) + found.steps
  end
  for index, control in ipairs(candidates) do
    local label = control.label or ""
    rows[index] = { app, screen.verb or "", control.role or "", label, control.order or 0, seen_ok[label] or 0 }
  end
  return rows
end

return controls
