-- A table as the CSV that Prior Labs reads.
local json = require("json")
local numbers = require("numbers")

local find = string.find

---@param value any
---@return string
local function cell(value)
  if value == nil or value == json.null or value ~= value then return "" end
  if type(value) == "boolean" then return value and "1" or "0" end
  if type(value) == "number" then return numbers.text(value, 10) end
  if type(value) ~= "string" then
    error("tabpfn: a cell holds a " .. type(value) .. ". Use text, a number, a boolean or nil", 0)
  end
  if not (find(value, '[,"\r\n]') or find(value, "^[ \t]") or find(value, "[ \t]$")) then return value end
  return '"' .. string.gsub(value, '"', '""') .. '"'
end

---@param data ports.Table
---@return string
return function(data)
  local lines = {}
  for number = 0, #data.rows do
    local row, cells = data.rows[number] or data.columns, {}
    for index = 1, #data.columns do
      cells[index] = cell(row[index])
    end
    lines[number + 1] = table.concat(cells, ",") .. "\n"
  end
  return table.concat(lines)
end
