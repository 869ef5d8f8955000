-- A request cut into parts by `plan`, and worked through with `next_part`.
local json = require("json")
local strings = require("strings")

local parts = {}

local MIN_PARTS, MAX_PARTS, PLAN_TOKENS = 2, 8, 300
local PLAN_PROMPT = "Split the request into 2 to 8 parts that can be done one after another. "
  .. 'Reply with JSON alone, in this form: {"parts":[{"goal":"..."}]}'

---@param req? agent.Request
---@return boolean
local function under_way(req) return req ~= nil and req.parts ~= nil and req.parts[req.part] ~= nil end

---Adds `plan` to `options` while there is no plan, and `next_part` while a part is under way.
---@param a Agent
---@param options table<string, string>
---@return table<string, string> options
function parts.options(a, options)
  if under_way(a.req) then
    options.next_part = "The current part is finished: go on to the next."
  elseif a:writer() and not (a.req and a.req.parts) then
    options.plan = "The request has several parts: list them before starting."
  end
  return options
end

---The plan as text, or "" if there is none.
---@param req agent.Request
---@return string
function parts.render(req)
  local lines = {}
  for index, goal in ipairs(req.parts or {}) do
    local status = index < req.part and "done" or index == req.part and "now" or "later"
    lines[index] = string.format("%d. [%s] %s", index, status, goal)
  end
  return lines[1] and "The plan:\n" .. table.concat(lines, "\n") or ""
end

---@param reply string
---@return string[]
local function goals_in(reply)
  local plan = json.decode(reply) or json.decode(string.match(reply, "```%a*(.*)```") or "")
  local listed, goals = type(plan) == "table" and (plan.parts or plan), {}
  for _, part in ipairs(type(listed) == "table" and listed or {}) do
    local goal = type(part) == "table" and part.goal or part
    goal = type(goal) == "string" and strings.trim(goal) or ""
    if goal ~= "" and #goals < MAX_PARTS then goals[#goals + 1] = goal end
  end
  return goals
end

---@type agent.Verb
function parts.plan(a, req, step)
  local ok, reply = pcall(function()
    local user = "The request: " .. tostring(req.text) .. "\n\n" .. a.world.state(a, req, false)
    return a:chat(req, { system = PLAN_PROMPT, user = user, json = true, max_tokens = PLAN_TOKENS })
  end)
  local goals = ok and goals_in(reply) or {}
  if #goals < MIN_PARTS then
    step.note = "could not plan: " .. (ok and "the reply held fewer than two parts" or tostring(reply))
    return
  end
  req.parts, req.part = goals, 1
  step.note = string.format("planned %d parts: %s", #goals, table.concat(goals, "; "))
end

---@type agent.Verb
function parts.next_part(_, req, step)
  if not under_way(req) then
    step.note = "no part is under way"
    return
  end
  req.part = req.part + 1
  step.note = under_way(req) and "on to the next part: " .. req.parts[req.part] or "every part is done"
end

return parts
