-- Checks a table's keys and values, so that a misspelt one is refused instead of ignored. A rule is the names of some
-- types joined by "|", and ends in "?" if the value may be left out.
local keys = require("keys")
local numbers = require("numbers")
local spelling = require("spelling")

local find, sub, concat, type = string.find, string.sub, table.concat, type

local settings = {}

local LONGEST_QUOTE = 60

---@param value any
---@return boolean
local function is_list(value)
  if type(value) ~= "table" then return false end
  local count = 0
  for _ in next, value do
    count = count + 1
  end
  return count == #value
end

---@param value any
---@return boolean
local function is_names(value)
  if not is_list(value) then return type(value) == "string" end
  for _, item in ipairs(value) do
    if type(item) ~= "string" then return false end
  end
  return true
end

---@param name string
---@return fun(value: any): boolean
local function of_type(name)
  return function(value) return type(value) == name end
end

---@type table<string, { said: string, test: fun(value: any): any }>
settings.TYPES = {
  any = { said = "anything", test = function() return true end },
  boolean = { said = "true or false", test = of_type("boolean") },
  count = { said = "a whole number from 1 up", test = function(x) return numbers.is_whole(x) and x >= 1 end },
  ["false"] = { said = "false", test = function(x) return x == false end },
  filled = { said = "some text", test = function(x) return type(x) == "string" and x ~= "" end },
  ["function"] = { said = "a function", test = of_type("function") },
  integer = { said = "a whole number", test = numbers.is_whole },
  limit = { said = "a number", test = function(x) return type(x) == "number" and x == x end },
  list = { said = "a list", test = is_list },
  name = {
    said = "a name of letters, digits and underscores",
    test = function(x) return type(x) == "string" and find(x, "^[A-Za-z][A-Za-z0-9_]*$") end,
  },
  names = { said = "a name or a list of names", test = is_names },
  number = { said = "a number", test = numbers.is_finite },
  positive = { said = "a number above 0", test = function(x) return numbers.is_finite(x) and x > 0 end },
  share = { said = "a number from 0 to 1", test = function(x) return type(x) == "number" and x >= 0 and x <= 1 end },
  size = { said = "a number from 0 up", test = function(x) return numbers.is_finite(x) and x >= 0 end },
  string = { said = "text", test = of_type("string") },
  table = { said = "a table", test = of_type("table") },
  weight = {
    said = "a whole number from 1 to 10",
    test = function(x) return numbers.is_whole(x) and x >= 1 and x <= 10 end,
  },
  whole = { said = "a whole number from 0 up", test = function(x) return numbers.is_whole(x) and x >= 0 end },
}

---@param value any
---@return string
function settings.show(value)
  local kind = type(value)
  if kind == "number" then return numbers.text(value) end
  if kind == "string" then return #value > LONGEST_QUOTE and "a long text" or '"' .. value .. '"' end
  if kind == "nil" then return "nothing" end
  return kind == "boolean" and tostring(value) or "a " .. kind
end

---@type table<string, { optional: boolean, [integer]: table }>
local PARSED = {}

---@param rule string
---@return table
local function parse(rule)
  local parsed = { optional = sub(rule, -1) == "?" }
  local rest = (parsed.optional and sub(rule, 1, -2) or rule) .. "|"
  while rest ~= "" do
    local bar = find(rest, "|", 1, true)
    parsed[#parsed + 1], rest = settings.TYPES[sub(rest, 1, bar - 1)], sub(rest, bar + 1)
  end
  PARSED[rule] = parsed
  return parsed
end

---@param value any
---@param rule string
---@return string? wanted nil when the value fits
function settings.misfit(value, rule)
  local types = PARSED[rule] or parse(rule)
  if value == nil and types.optional then return nil end
  for i = 1, value == nil and 0 or #types do
    if types[i].test(value) then return nil end
  end
  local wanted = {}
  for i = 1, #types do
    wanted[i] = types[i].said
  end
  return concat(wanted, " or ")
end

---@param t table
---@param rules table<string, string>
---@return boolean
local function fits(t, rules)
  for key in next, t do
    if not rules[key] then return false end
  end
  for key, rule in next, rules do
    if settings.misfit(t[key], rule) then return false end
  end
  return true
end

---@param what string whose settings they are
---@param t table
---@param rules table<string, string> each key that it may have, and its rule
---@param show fun(value: any): string
---@return { message: string, key?: any }[]? mistakes each with its key, if that was written; nothing if all is well
function settings.mistakes(what, t, rules, show)
  if fits(t, rules) then return nil end
  local found = {}
  for _, key in ipairs(keys.sorted(t)) do
    if not rules[key] then
      local hint = spelling.hint(key, keys.sorted(rules))
      found[#found + 1] = { message = what .. " has no key " .. settings.show(key) .. ". " .. hint, key = key }
    end
  end
  -- Beside a misspelt key, a missing one is the same mistake.
  local has_misspelt = found[1] ~= nil
  for _, key in ipairs(keys.sorted(rules)) do
    local wanted = settings.misfit(t[key], rules[key])
    if wanted and not (has_misspelt and t[key] == nil) then
      local message = what .. ": " .. key .. " must be " .. wanted .. ", and got " .. show(t[key])
      found[#found + 1] = { message = message, key = t[key] ~= nil and key }
    end
  end
  return found
end

---Says only what sort of value it is, since it may be a secret.
---@param value any
---@return string
local function sort_of(value)
  if value == "" or type(value) ~= "string" and not numbers.is_finite(value) then return settings.show(value) end
  return type(value) == "string" and "text" or "a number"
end

---For the options of a call, which has no place in a world's files to name.
---@param call string
---@param given? table
---@param rules table<string, string>
---@return table given an empty table if there was none
function settings.check(call, given, rules)
  if given == nil then given = {} end
  if type(given) ~= "table" then error(call .. " takes a table of settings, not a " .. type(given), 0) end
  local mistakes = settings.mistakes(call, given, rules, sort_of)
  if mistakes then error(mistakes[1].message, 0) end
  return given
end

return settings
