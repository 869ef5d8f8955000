-- Cuts a feature into its head and its scenarios.
local strings = require("strings")

local match = string.match

---@class tablua.Scenario
---@field name string
---@field text string from its `Scenario:` line up to the next
---@field lines { keyword: string, text: string }[]

local gherkin = {}

local KEYWORDS = { Given = true, When = true, Then = true, And = true, But = true }

---@param feature string
---@return string head
---@return tablua.Scenario[]
function gherkin.cut(feature)
  local head, scenarios, texts = {}, {}, {}
  for _, line in ipairs(strings.lines(feature)) do
    local name = match(line, "^%s*Scenario:(.*)") or match(line, "^%s*Scenario Outline:(.*)")
    if name then
      scenarios[#scenarios + 1], texts[#texts + 1] = { name = strings.trim(name), lines = {} }, {}
    end
    table.insert(texts[#texts] or head, line)
    local keyword, text = match(line, "^%s*(%a+)[ \t](.*)")
    if scenarios[1] and KEYWORDS[keyword] then
      table.insert(scenarios[#scenarios].lines, { keyword = keyword, text = strings.trim(text) })
    end
  end
  for index, scenario in ipairs(scenarios) do
    scenario.text = table.concat(texts[index])
  end
  return table.concat(head), scenarios
end

return gherkin
