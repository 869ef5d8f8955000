-- Reads a world's measures. One may change things as it is read, as one that resets its counter does. So only the
-- reading every `measure_every` ticks is left standing. Any other is undone: no run depends on when it was looked at.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local undo = require("world.sim.undo")

---@class Sample
---@field tick integer
---@field values table<string, number>
---@field is_whole? boolean or else it has only the values that a second reading would not give

local measures = {}

---Any random numbers that they draw are put back.
---@param run Run
---@return table<string, number>
local function read(run)
  local values = {}
  local a, b = run.generator.save()
  for _, measure in ipairs(run.world.measures) do
    local what = expect.title("measure", measure)
    local value, fault = faults.attempt(function() return measure.read(run.w) end)
    -- A tail call leaves no line of the world's to name.
    if fault and not fault.file then faults.raise(what .. ": " .. fault.message, measure.place) end
    if fault then faults.throw(fault) end
    expect.value("what " .. what .. " returns", value, "number", measure.place)
    values[measure.name] = value
  end
  run.generator.restore(a, b)
  return values
end

---@param run Run
---@return table<string, number>
local function read_and_undo(run)
  return run.world.measures[1] and undo(run, nil, function() return read(run) end) or {}
end

---The reading that is logged.
---@param run Run
function measures.sample(run)
  local samples, values = run.report.samples, read(run)
  samples[#samples + 1] = { tick = run.w.tick, values = values }
  run.sample = { tick = run.w.tick, values = copy.shallow(values), is_whole = true }
end

---What must be remembered of this tick's sample once the world changes, or is saved.
---@param run Run
---@return Sample?
function measures.unrepeatable(run)
  local sample = run.sample
  if not sample or sample.tick ~= run.w.tick then return nil end
  if not sample.is_whole then return sample end
  local values = copy.shallow(sample.values)
  for name, value in next, faults.attempt(function() return read_and_undo(run) end) or {} do
    if values[name] == value then values[name] = nil end
  end
  return { tick = sample.tick, values = values }
end

---@param run Run
---@return table<string, number>
function measures.now(run)
  local sample = run.sample and run.sample.tick == run.w.tick and run.sample or { values = {} }
  if sample.is_whole then return copy.shallow(sample.values) end
  local values = read_and_undo(run)
  for name, value in next, values do
    values[name] = sample.values[name] or value
  end
  return values
end

return measures
