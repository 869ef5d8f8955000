-- Checks what a world declares by the rules of settings.lua, and raises each mistake at its file and line.
local Body = require("world.values.body")
local Object = require("world.values.object")
local faults = require("sandbox.faults")
local keys = require("keys")
local settings = require("settings")
local spelling = require("spelling")

local find, type = string.find, type

local expect = {}

settings.TYPES.body = { said = "a body", test = Body.is }

---A value as a message shows it.
---@param value any
---@return string
function expect.show(value)
  if Body.is(value) then return Body.label(value) end
  return settings.show(Object.is(value) and value.name or value)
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

---@param what string
---@param value any
---@param rule string
---@param place? Place
---@param word? string
function expect.value(what, value, rule, place, word)
  local wanted = settings.misfit(value, rule)
  if wanted then faults.raise(what .. " must be " .. wanted .. ", and got " .. expect.show(value), place, word) end
end

---Raises all that is wrong with a table's keys and values.
---@param what string what the table declares, such as `verb "pick"`
---@param t any
---@param rules table<string, string> each key that it may have, and its rule
---@param place? Place
function expect.keys(what, t, rules, place)
  expect.value(what, t, "table", place)
  local mistakes, found = settings.mistakes(what, t, rules, expect.show), {}
  if not mistakes then return end
  -- A data file's own line is a better start than its first.
  local origin = faults.origin(t, place)
  place = place and place.file == origin.file and place or origin
  for i, mistake in ipairs(mistakes) do
    found[i] = faults.narrow(place, mistake.key)
    found[i].message = mistake.message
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
