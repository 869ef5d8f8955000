-- A request as rows, so that another process can take it up where it stopped.
local json = require("json")
local keys = require("keys")

local saved = {}

-- Steps have rows of their own, and the rest is worked out afresh for each decision.
local PASSING = { steps = true, decision = true, ranking = true, record = true, unranked = true, unsaved = true }

---A world may keep anything on a request or a step. What is not plain data is left out, and named in `unsaved`.
---@param fields table
---@param skipped table<string, boolean>
---@return string
local function encode(fields, skipped)
  local members, unsaved = {}, {}
  for _, name in ipairs(keys.sorted(fields)) do
    if not skipped[name] then
      local ok, text = pcall(json.encode, fields[name])
      if ok and type(name) == "string" then
        members[#members + 1] = json.encode(name) .. ":" .. text
      else
        unsaved[#unsaved + 1] = name
      end
    end
  end
  if unsaved[1] then members[#members + 1] = '"unsaved":' .. json.encode(unsaved) end
  return "{" .. table.concat(members, ",") .. "}"
end

---@param t Tablua
---@param req agent.Request
---@param unless? string an earlier result, to skip the write if nothing has changed
---@return string data
function saved.write_request(t, req, unless)
  local data = encode(req, PASSING)
  if data ~= unless then t:put("saved_request", { task = req.task, data = data, steps = #req.steps }) end
  return data
end

---@param t Tablua
---@param req agent.Request
---@param step agent.Step
function saved.write_step(t, req, step)
  local data = encode(step, {})
  t:put("saved_step", { task = req.task, n = step.n, data = data })
end

---@param t Tablua
---@param task string
---@return agent.Request?, string? why
function saved.read(t, task)
  local row = t.db:exec('select "data", steps from tablua_saved_request where task = ?', { task })[1]
  if not row then return nil, "no step of the task '" .. task .. "' has been saved" end
  local steps =
    t.db:exec('select "data" from tablua_saved_step where task = ? and n <= ? order by n', { task, row.steps })
  local req, whole = json.decode(row.data), #steps == row.steps
  for index, step in ipairs(steps) do
    steps[index] = json.decode(step.data) or false
    whole = whole and type(steps[index]) == "table"
  end
  if type(req) ~= "table" or not whole then
    return nil, "the saved rows of '" .. task .. "' are damaged. Begin it again"
  end
  req.steps = steps
  return req
end

return saved
