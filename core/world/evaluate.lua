-- Runs Lua that someone has typed against a world, in the world's own sandbox, and finds out whether it changed it.
local Body = require("world.values.body")
local Heap = require("world.values.heap")
local copy = require("world.values.copy")
local dead = require("world.sim.dead")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local load_among = require("sandbox.load")
local measures = require("world.sim.measures")
local pretty = require("world.values.pretty")

---@class Evaluated
---@field value any as plain data
---@field text string the same, for a person
---@field is_true boolean
---@field is_change boolean
---@field fault? Fault what it changed before this stands

local evaluate = {}

local FILE = "(typed)"
local LOCALS = "local w, measures = ... "

---@param run Run
---@return table
local function measures_on_demand(run)
  return setmetatable({}, {
    __index = function(_, name) return expect.known(run.world.name, "measure", name, measures.now(run)) end,
  })
end

---@param run Run
---@param code string an expression, or statements
---@return fun(): any, Fault?
local function compile(run, code)
  local sources, expression, readings = run.sources, LOCALS .. "return " .. code, measures_on_demand(run)
  local text = load_among(expression, "=" .. FILE, {}) and expression or LOCALS .. code
  local chunk, problem = faults.attempt(function() return sources:compile(FILE, text) end)
  local function forget()
    sources.texts[FILE] = nil
    if sources.tokens then sources.tokens[FILE] = nil end
  end
  forget()
  return function()
    local value, fault, acting = nil, problem, run.acting
    if chunk then
      sources.texts[FILE], run.acting = text, nil
      value, fault = faults.attempt(function() return (chunk(run.w, readings)) end)
      run.acting = acting
      forget()
    end
    if fault and fault.file == FILE then
      fault.file, fault.line = nil, nil
    end
    return value, fault
  end
end

---@param run Run
---@return fun(): boolean has_changed since this call. Random numbers that were only drawn are put back
local function watch(run)
  local heap, digest, events, a, b = Heap.new(run), run:digest(), #run.report.events, run.generator.save()
  run.constants:add_to(heap)
  return function()
    local c, d = run.generator.save()
    run.generator.restore(a, b)
    local has_changed = #run.report.events > events or run:digest() ~= digest
    for _, object in ipairs(heap.objects) do
      has_changed = has_changed or heap:has_changed(object)
    end
    if has_changed then run.generator.restore(c, d) end
    return has_changed
  end
end

---@param run Run
---@param code string
---@param is_broken? boolean whether an error left the world in mid-tick, where it has no digest and no future
---@return Evaluated
function evaluate.once(run, code, is_broken)
  local sample = not is_broken and measures.unrepeatable(run) or nil
  local has_changed = not is_broken and watch(run)
  local function digest()
    return (faults.attempt(function() return run:digest() end))
  end
  local before = is_broken and digest()
  local value, fault = compile(run, code)()
  if before and digest() ~= before then
    fault = { message = "that changed only what the error left, which is not kept. Mend the files and reload first" }
  end
  local is_change = has_changed and has_changed() or false
  if is_change then
    run.sample = sample
    dead.sweep(run)
  end
  local data = Body.is(value) and copy.body(value, run.w.tick)
  return {
    value = data or copy.shown(value),
    text = pretty(data or value),
    is_true = value and true or false,
    is_change = is_change,
    fault = fault,
  }
end

---An expression can change the world only by a call, and these only read.
local READERS = { "w:body", "w:bodies", "w:count", "w:distance", ":at", ":sum", "math%.%l+", "%snot" }

---@param condition string
---@return boolean
local function only_reads(condition)
  for _, reader in ipairs(READERS) do
    condition = string.gsub(" " .. condition, reader .. "%s*%(", " + (")
  end
  local code = string.gsub(string.gsub(condition, '"[^"\\]*"', "''"), "'[^'\\]*'", "`")
  code = string.gsub(string.gsub(code, "%sand%s", " + "), "%sor%s", " + ")
  return not (string.find(code, "[%w_%)%]]%s*[%(`{]") or string.find(code, "[\"']") or string.find(code, "[[", 1, true))
end

---A quick test for each tick, which also says so if it fails or might change the world. `holds` then has the last word.
---@param run Run
---@param condition string
---@return fun(): boolean
function evaluate.may_hold(run, condition)
  if not only_reads(condition) then
    return function() return true end
  end
  local test = compile(run, condition)
  return function()
    local value, fault = run:look(nil, test)
    return (value or fault) and true or false
  end
end

---@param run Run
---@param condition string
---@return Evaluated
function evaluate.holds(run, condition)
  if not load_among("return " .. condition, "=" .. FILE, {}) then
    local message = 'a condition is one Lua expression, such as "w.tick == 50". To compare, write == or ~='
    return { text = "", is_true = false, is_change = false, fault = { message = message } }
  end
  local result = evaluate.once(run, condition)
  run.changing = result.is_change
  if result.is_change then faults.raise("the condition changes the world. It may only look") end
  return result
end

return evaluate
