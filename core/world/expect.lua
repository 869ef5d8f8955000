-- Checks a declaration's keys and types, and says what to write instead.
local Body = require("world.body")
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
  ["function"] = { said = "a function", test = of_type("function") },
  integer = { said = "a whole number", test = numbers.is_whole },
  list = { said = "a list", test = is_list },
  name = {
    said = "a name of letters, digits and underscores",
    test = function(x) return type(x) == "string" and find(x, "^[A-Za-z][A-Za-z0-9_]*$") end,
  },
  names = { said = "a name or a list of names", test = is_names },
  number = { said = "a number", test = numbers.is_finite },
  size = { said = "a number from 0 up", test = function(x) return numbers.is_finite(x) and x >= 0 end },
  string = { said = "text", test = of_type("string") },
  table = { said = "a table", test = of_type("table") },
  weight = {
    said = "a whole number from 1 to 10",
    test = function(x) return numbers.is_whole(x) and x >= 1 and x <= 10 end,
  },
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

---@param value any
---@param rule string types joined by "|", ending in "?" if the value may be left out
---@return string? wanted nil when the value fits
local function misfit(value, rule)
  local optional = sub(rule, -1) == "?"
  if value == nil and optional then return nil end
  local wanted, rest = {}, (optional and sub(rule, 1, -2) or rule) .. "|"
  while rest ~= "" do
    local bar = find(rest, "|", 1, true)
    local kind = TYPES[sub(rest, 1, bar - 1)]
    if value ~= nil and kind.test(value) then return nil end
    wanted[#wanted + 1], rest = kind.said, sub(rest, bar + 1)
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

---@param what string what the table declares, such as `verb "pick"`
---@param t any
---@param rules table<string, string> each key that it may have, and its rule
---@param place? Place
function expect.keys(what, t, rules, place)
  expect.value(what, t, "table", place)
  for _, key in ipairs(keys.sorted(t)) do
    if not rules[key] then
      local message = what .. " has no key " .. expect.show(key) .. ". " .. spelling.hint(key, keys.sorted(rules))
      faults.raise(message, faults.origin(t, place), key)
    end
  end
  for _, key in ipairs(keys.sorted(rules)) do
    if misfit(t[key], rules[key]) then
      expect.value(what .. ": " .. key, t[key], rules[key], faults.origin(t, place), t[key] ~= nil and key or nil)
    end
  end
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
    local hint = spelling.hint(name, keys.sorted(known))
    faults.raise(what .. ": there is no " .. noun .. " " .. expect.show(name) .. ". " .. hint, place, name)
  end
  return found
end

---@param names? string|string[]
---@return string[]
function expect.list_of(names) return type(names) == "table" and names or { names } end

return expect
