-- Checks a declaration's keys and types, and says what to write instead.
local Body = require("world.values.body")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")
local spelling = require("spelling")

local find, sub, concat, type = string.find, string.sub, table.concat, type

local expect = {}

local LONGEST_QUOTE = 60

---@param value any
---@return boolean
local function is_list(value)
  if type(value) ~= "table" or Body.is(value) then return false end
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
local TYPES = {
  any = { said = "anything", test = function() return true end },
  body = { said = "a body", test = Body.is },
  boolean = { said = "true or false", test = of_type("boolean") },
  count = { said = "a whole number from 1 up", test = function(x) return numbers.is_whole(x) and x >= 1 end },
  ["false"] = { said = "false", test = function(x) return x == false end },
  ["function"] = { said = "a function", test = of_type("function") },
  integer = { said = "a whole number", test = numbers.is_whole },
  list = { said = "a list", test = is_list },
  name = {
    said = "a name of letters, digits and underscores",
    test = function(x) return type(x) == "string" and find(x, "^[A-Za-z][A-Za-z0-9_]*$") end,
  },
  names = { said = "a name or a list of names", test = is_names },
  number = { said = "a number", test = numbers.is_finite },
  positive = { said = "a number above 0", test = function(x) return numbers.is_finite(x) and x > 0 end },
  size = { said = "a number from 0 up", test = function(x) return numbers.is_finite(x) and x >= 0 end },
  string = { said = "text", test = of_type("string") },
  table = { said = "a table", test = of_type("table") },
  weight = {
    said = "a whole number from 1 to 10",
    test = function(x) return numbers.is_whole(x) and x >= 1 and x <= 10 end,
  },
  whole = { said = "a whole number from 0 up", test = function(x) return numbers.is_whole(x) and x >= 0 end },
}

---A value as a message shows it.
---@param value any
---@return string
function expect.show(value)
  local kind = type(value)
  if kind == "number" then return numbers.text(value) end
  if kind == "string" then return #value > LONGEST_QUOTE and "a long text" or '"' .. value .. '"' end
  if kind == "nil" then return "nothing" end
  if kind == "boolean" then return value and "true" or "false" end
  return Body.is(value) and Body.label(value) or "a " .. kind
end

---@param values any[]
---@return string[]
function expect.shown(values)
  local list = {}
  for i, value in ipairs(values) do
    list[i] = expect.show(value)
  end
  return list
end

---What a message calls a declaration, such as `verb "pick"`.
---@param family string
---@param declaration table
---@return string
function expect.title(family, declaration)
  if type(declaration.name) == "string" then return family .. ' "' .. declaration.name .. '"' end
  return (find(family, "^[aeiou]") and "an " or "a ") .. family
end

---@type table<string, { optional: boolean, [integer]: table }>
local PARSED = {}

---@param rule string types joined by "|", ending in "?" if the value may be left out
---@return table
local function parse(rule)
  local parsed = { optional = sub(rule, -1) == "?" }
  local rest = (parsed.optional and sub(rule, 1, -2) or rule) .. "|"
  while rest ~= "" do
    local bar = find(rest, "|", 1, true)
    parsed[#parsed + 1], rest = TYPES[sub(rest, 1, bar - 1)], sub(rest, bar + 1)
  end
  PARSED[rule] = parsed
  return parsed
end

---@param value any
---@param rule string
---@return string? wanted nil when the value fits
local function misfit(value, rule)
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

---@param what string
---@param value any
---@param rule string
---@param place? Place
---@param word? string
function expect.value(what, value, rule, place, word)
  local wanted = misfit(value, rule)
  if wanted then faults.raise(what .. " must be " .. wanted .. ", and got " .. expect.show(value), place, word) end
end

---@param t table
---@param rules table<string, string>
---@return boolean
local function fits(t, rules)
  for key in next, t do
    if not rules[key] then return false end
  end
  for key, rule in next, rules do
    if misfit(t[key], rule) then return false end
  end
  return true
end

---Raises all that is wrong with a table's keys and values.
---@param what string what the table declares, such as `verb "pick"`
---@param t any
---@param rules table<string, string> each key that it may have, and its rule
---@param place? Place
function expect.keys(what, t, rules, place)
  expect.value(what, t, "table", place)
  if fits(t, rules) then return end
  -- A data file's own line is a better start than its first.
  local origin = faults.origin(t, place)
  place = place and place.file == origin.file and place or origin
  local found = {}
  local function note(message, word)
    found[#found + 1] = faults.narrow(place, word)
    found[#found].message = message
  end
  for _, key in ipairs(keys.sorted(t)) do
    if not rules[key] then
      note(what .. " has no key " .. expect.show(key) .. ". " .. spelling.hint(key, keys.sorted(rules)), key)
    end
  end
  -- Beside a misspelt key, a missing one is the same mistake.
  local has_misspelt = found[1] ~= nil
  for _, key in ipairs(keys.sorted(rules)) do
    local wanted = misfit(t[key], rules[key])
    if wanted and not (has_misspelt and t[key] == nil) then
      note(what .. ": " .. key .. " must be " .. wanted .. ", and got " .. expect.show(t[key]), t[key] ~= nil and key)
    end
  end
  local first = table.remove(found, 1)
  first.others = found[1] and found or nil
  faults.throw(first)
end

---@generic T
---@param what string what names the thing, such as `clause 1`
---@param noun string what it should name, such as `verb`
---@param name any
---@param known table<string, T>
---@param place? Place
---@return T
function expect.known(what, noun, name, known, place)
  local found = name ~= nil and known[name]
  if not found then
    local fault = faults.narrow(place or faults.here(), name) --[[@as table]]
    fault.message = what .. ": there is no " .. noun .. " " .. expect.show(name) .. ". "
    fault.message = fault.message .. spelling.hint(name, keys.sorted(known))
    fault.unknown = type(name) == "string" and name or nil
    faults.throw(fault)
  end
  return found
end

---For a method of `w` that was not given `w` first.
---@param method string
function expect.colon(method) faults.raise("write w:" .. method .. "(…) with a colon, not a dot") end

---@param names? string|string[]
---@return string[]
function expect.list_of(names) return type(names) == "table" and names or { names } end

return expect
