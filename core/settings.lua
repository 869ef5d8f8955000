-- Checks a table of settings, so that a misspelt one is refused instead of ignored.
local keys = require("keys")
local spelling = require("spelling")

local settings = {}

---@param place string the call to name in an error
---@param given? table
---@param types table<string, string> each setting's type, or types joined by `|`; a final `!` makes it required
---@return table given an empty table if there was none
function settings.check(place, given, types)
  if given == nil then given = {} end
  if type(given) ~= "table" then error(place .. " takes a table of settings, not a " .. type(given), 0) end
  local names = keys.sorted(types)
  for _, name in ipairs(keys.sorted(given)) do
    if not types[name] then
      error(place .. " has no setting '" .. tostring(name) .. "'. " .. spelling.hint(name, names), 0)
    end
  end
  for _, name in ipairs(names) do
    local wanted, required = string.match(types[name], "^([%a|]+)(!?)$")
    local value = given[name]
    if value == nil or value == "" then
      if required == "!" then error(place .. " needs the setting '" .. name .. "', a " .. wanted, 0) end
    elseif not string.find(wanted, type(value), 1, true) then
      -- The value is left out because it may be a key.
      error(place .. ": '" .. name .. "' must be a " .. wanted .. ", not a " .. type(value), 0)
    end
  end
  return given
end

return settings
