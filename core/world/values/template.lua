-- The text of a memory or an event, such as "{me} took {grams:1} grams from {who}". After a colon come the decimals.
local Body = require("world.values.body")
local Object = require("world.values.object")
local faults = require("sandbox.faults")
local numbers = require("numbers")

local find, sub, concat, type = string.find, string.sub, table.concat, type

---@class TextTemplate
---@field parts (string|{ name: string, decimals?: integer })[]
---@field place? Place a verb's; an event has none

local template = {}

local OF_A_VERB =
  "the memory names {%s}, which the step lacks. Use {me}, an argument, or a field that the verb sets on its step"
local OF_AN_EVENT = "the template names {%s}, which the event lacks. Put it in `data`; {me} is whoever it is `by`"

---@param text string
---@param place? Place
---@return TextTemplate
function template.compile(text, place)
  local parts, at = {}, 1
  while true do
    local start, stop, name, decimals = find(text, "{([A-Za-z_][A-Za-z0-9_]*):?([0-9]?)}", at)
    if not start then break end
    parts[#parts + 1] = sub(text, at, start - 1)
    parts[#parts + 1] = { name = name, decimals = decimals ~= "" and math.floor(tonumber(decimals) or 0) or nil }
    at = stop + 1
  end
  parts[#parts + 1] = sub(text, at)
  return { parts = parts, place = place }
end

---@param value any
---@param decimals? integer
---@return string
local function written(value, decimals)
  if type(value) == "number" then return decimals and numbers.fixed(value, decimals) or numbers.text(value, 6) end
  if Body.is(value) then return Body.label(value) end
  if Object.is(value) then return value.name end
  if type(value) == "table" and value.x then return numbers.text(value.x) .. "," .. numbers.text(value.y) end
  if type(value) ~= "table" then return tostring(value) end
  if value[1] == nil then return next(value) and "a table" or "none" end
  local items = {}
  for i, item in ipairs(value) do
    items[i] = type(item) == "table" and item[1] ~= nil and "a list" or written(item, decimals)
  end
  return items[2] and concat(items, ", ", 1, #items - 1) .. " and " .. items[#items] or items[1]
end

---@param compiled TextTemplate
---@param me? Body
---@param values table
---@return string
function template.fill(compiled, me, values)
  local out = {}
  for i, part in ipairs(compiled.parts) do
    if type(part) == "string" then
      out[i] = part
    else
      local value = part.name == "me" and me or values[part.name]
      if value == nil then
        faults.raise(string.format(compiled.place and OF_A_VERB or OF_AN_EVENT, part.name), compiled.place, part.name)
      end
      out[i] = written(value, part.decimals)
    end
  end
  return concat(out)
end

return template
