-- Judges the results that are not steps. They come from a model or a tape, so nothing in them is trusted.
local expect = require("world.values.expect")
local settings = require("settings")

local judge = {}

---@param check "shape"|"vocabulary"|"grounding"
---@param why string
---@return Verdict
function judge.refusal(check, why) return { ok = false, check = check, why = why } end

---@param what string
---@param value any
---@param rules table<string, string>
---@return Verdict? refusal
function judge.shape(what, value, rules)
  if type(value) ~= "table" then return judge.refusal("shape", what .. " must be a table") end
  local mistakes = settings.mistakes(what, value, rules, expect.show)
  return mistakes and judge.refusal("shape", mistakes[1].message) or nil
end

---@param run Run
---@param me Body
---@param name string
---@return Verdict? refusal unless it is the full name of a place that the body knows
function judge.place(run, me, name)
  local places = run.world.mechanics.places
  local bearers = places and places.landmarks.named[name] or {}
  if places and #bearers == 1 and bearers[1].sort == "place" and places:knows(me, bearers[1]) then return nil end
  return judge.refusal("grounding", expect.show(name) .. " is no place known to " .. expect.show(me))
end

---@param result Result|table with the rows that were `recalled`
---@return Verdict? refusal
function judge.statements(result)
  local shown = {}
  for _, each in ipairs(result.recalled or {}) do
    shown[each.row] = true
  end
  for number, statement in ipairs(result.statements) do
    for _, id in ipairs(statement.evidence) do
      local why = string.format("statement %d cites a row that was not recalled", number)
      if not shown[id] then return { ok = false, check = "grounding", step = number, why = why } end
    end
  end
end

return judge
