-- The extrinsic part of a reward: a base, and terms over meters, states and variables, in one of five forms.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local hooks = require("world.mechanics.hooks")
local maths = require("world.stdlib.maths")

local extrinsic = {}

local RULES = { form = "string?", base = "number?", terms = "list?", modifiers = "names?" }

-- `keys` are what a term may have, and `term` is what it is worth. With no `fold`, terms are added.
-- A sum is worked out by `linear`.
local FORMS = {
  sum = { keys = { of = "name", scale = "number?", center = "number?" } },
  polynomial = {
    keys = { of = "name", scale = "number?", power = "size" },
    term = function(x, term) return (term.scale or 1) * maths.pow(math.max(x, 0), term.power) end,
  },
  threshold = {
    keys = { of = "name", scale = "number?", at = "number" },
    term = function(x, term) return x >= term.at and (term.scale or 1) or 0 end,
  },
  min = { keys = { of = "name" }, fold = math.min },
  product = { keys = { of = "name" }, fold = function(a, b) return a * b end },
}

local function plus(a, b) return a + b end

---@param mechanics Mechanics
---@param name string
---@param what string
---@param place Place
---@return fun(me: Body): number
function extrinsic.reader(mechanics, name, what, place)
  local target = hooks.target(mechanics, name, what, place)
  local held = target.variable and target.variable.type or "number"
  if target.scope ~= "body" and target.scope ~= "world" or held ~= "number" and held ~= "boolean" then
    faults.raise(what .. ': "' .. name .. "\" must be a body's or the world's number or boolean", place, name)
  end
  local get = target.get
  if mechanics.world.meter_named[name] then
    return function(me) return me[name] or get(me) end
  end
  return function(me)
    local value = get(me)
    return value == true and 1 or value or 0
  end
end

---@param own function
---@param what string
---@param run Run
---@param place Place
---@return fun(me: Body): number
function extrinsic.own(own, what, run, place)
  return function(me)
    local value = own(me, run.w)
    expect.value("what " .. what .. " returns", value, "number", place)
    return value
  end
end

---The usual form, which reads a meter with no call.
---@param mechanics Mechanics
---@param written table
---@param readers (fun(me: Body): number)[]
---@return fun(me: Body): number
local function linear(mechanics, written, readers)
  local base, terms = written.base or 0, {}
  for i, term in ipairs(written.terms or {}) do
    local meter = mechanics.world.meter_named[term.of] and term.of
    terms[i] = { meter = meter or false, read = readers[i], scale = term.scale or 1, center = term.center or 0 }
  end
  return function(me)
    local total = 0
    for i = 1, #terms do
      local term = terms[i]
      total = total + term.scale * ((me[term.meter] or term.read(me)) - term.center)
    end
    return base + total
  end
end

---@param mechanics Mechanics
---@param written table|function
---@param place Place
---@return fun(me: Body): number
function extrinsic.compile(mechanics, written, place)
  if type(written) == "function" then return extrinsic.own(written, "extrinsic", mechanics.live, place) end
  expect.keys("extrinsic", written, RULES, place)
  local form, readers = expect.known("extrinsic", "form", written.form or "sum", FORMS, place), {}
  for i, term in ipairs(written.terms or {}) do
    expect.keys("extrinsic: each term", term, form.keys, place)
    readers[i] = extrinsic.reader(mechanics, term.of, "extrinsic", place)
  end
  if form == FORMS.sum then return linear(mechanics, written, readers) end
  local fold = form.fold or plus
  return function(me)
    local total
    for i, read in ipairs(readers) do
      local value = form.term and form.term(read(me), written.terms[i]) or read(me)
      total = total and fold(total, value) or value
    end
    if form == FORMS.product then return (written.base or 1) * (total or 1) end
    return (written.base or 0) + (total or 0)
  end
end

return extrinsic
