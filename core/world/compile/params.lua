-- A world's parameters: its declared defaults, with the values that a run was given.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")

-- stylua: ignore
local RULES = {
  default = "number|string|boolean?", type = "string?", min = "number?", max = "number?", options = "names?",
  what = "string?",
}
local BOOLEANS = { ["true"] = true, ["false"] = false }

local function to_number(value)
  local number = type(value) == "string" and tonumber(value) or value
  return numbers.is_whole(number) and math.floor(number) or number
end

-- Values from a command line arrive as text.
local FROM_TEXT = {
  number = to_number,
  integer = to_number,
  string = function(value) return type(value) == "number" and numbers.text(value) or value end,
  boolean = function(value)
    local meant = BOOLEANS[type(value) == "string" and string.lower(value)]
    if meant == nil then return value end
    return meant
  end,
}

---@param what string
---@param value any
---@param param table
---@param place Place
local function check(what, value, param, place)
  expect.value(what, value, param.type .. "?", place)
  if param.options and value ~= nil then expect.known(what, "option", value, param.options, place) end
  if type(value) ~= "number" then return end
  if param.min and value < param.min then
    faults.raise(what .. " must be at least " .. numbers.text(param.min) .. ", and got " .. numbers.text(value), place)
  end
  if param.max and value > param.max then
    faults.raise(what .. " must be at most " .. numbers.text(param.max) .. ", and got " .. numbers.text(value), place)
  end
end

---@param world Declaration
---@param given table<string, any>
---@param level Declaration whose own parameters replace the defaults
---@param levels Declaration[] if there are any, the choice among them is a parameter too
---@return table<string, any> values, table[] declared
return function(world, given, level, levels)
  local values, declared, by_name = {}, {}, {}
  for _, name in ipairs(keys.sorted(world.params or {})) do
    expect.value("a parameter's name", name, "name", world.place)
    local what, written = 'parameter "' .. name .. '"', world.params[name]
    if type(written) ~= "table" then written = { default = written } end
    expect.keys(what, written, RULES, world.place)
    local param = { name = name, default = written.default, min = written.min, max = written.max, what = written.what }
    local options = expect.list_of(written.options)
    param.options = options[1] and copy.set(options)
    param.type = written.type or type(written.default)
    expect.known(what, "type", param.type, FROM_TEXT, world.place)
    check(what, param.default, param, world.place)
    values[name], by_name[name], declared[#declared + 1] = param.default, param, param
  end
  for _, name in ipairs(keys.sorted(level.params or {})) do
    local param = expect.known(expect.title("level", level), "parameter", name, by_name, level.place)
    check('parameter "' .. name .. '"', level.params[name], param, level.place)
    values[name], param.default = level.params[name], level.params[name]
  end
  if levels[1] then
    if by_name.level then faults.raise('a world with levels has a parameter "level" already', world.place, "level") end
    values.level, declared[#declared + 1] = level.name, { name = "level", default = world.level, what = "the level" }
  end
  for _, name in ipairs(keys.sorted(given)) do
    local param = expect.known(world.name, "parameter", name, by_name, faults.GIVEN)
    values[name] = FROM_TEXT[param.type](given[name])
    check('parameter "' .. name .. '"', values[name], param, faults.GIVEN)
  end
  -- A declared parameter with no value reads as nil; any other name is a slip.
  local function unset(_, name)
    if not (name == "level" and levels[1]) then expect.known(world.name, "parameter", name, by_name) end
  end
  return setmetatable(values, { __index = unset }), declared
end
