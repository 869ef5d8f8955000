-- An agent's requests and steps, as text for a prompt.
local strings = require("strings")

---@class agent.History
---@field entries { text?: string, step?: agent.Step }[]
local History = {}
History.__index = History

local DECIDER_BYTES = 16000

---@return agent.History
function History.new() return setmetatable({ entries = {} }, History) end

---@param text string
function History:add_request(text) table.insert(self.entries, { text = text }) end

---@param step agent.Step
function History:add_step(step) table.insert(self.entries, { step = step }) end

---Forgets everything, for an agent that lives through many unrelated requests.
function History:clear() self.entries = {} end

---@param name string
---@param step agent.Step
---@return string
local function step_text(name, step)
  local outcome = step.outcome and " (" .. step.outcome .. ")" or ""
  local lines = { string.format("%s, step %d: %s%s", name, step.n, step.verb, outcome) }
  for _, line in ipairs(step.lines or {}) do
    lines[#lines + 1] = tostring(line)
  end
  lines[#lines + 1] = step.note and tostring(step.note)
  return table.concat(lines, "\n  ")
end

---Oldest first. A decider gets only the newest 16,000 bytes.
---@param name? string what to call the agent
---@param for_decider? boolean
---@return string
function History:render(name, for_decider)
  local texts, size, first = {}, 0, #self.entries + 1
  while first > 1 and not (for_decider and size > DECIDER_BYTES) do
    first = first - 1
    local entry = self.entries[first]
    texts[first] = entry.step and step_text(name or "Agent", entry.step) or "Request: " .. tostring(entry.text)
    size = size + #texts[first] + 1
  end
  local text = table.concat(texts, "\n", first, #self.entries)
  return for_decider and strings.tail(text, DECIDER_BYTES) or text
end

return History
