-- Values that pass between a world and the program that embeds it, by their declared types.
local args = require("world.sim.args")
local faults = require("sandbox.faults")
local population = require("world.sim.population")

local inputs = {}

---@param run Run
---@param arg Arg
---@param value any
---@return any value with a name turned into its body or object, and coordinates into a point
local function resolved(run, arg, value)
  if arg.type == "body" then return population.named(run, value) end
  if arg.lookup then
    local meant, why = arg.lookup:meant(nil, value)
    return meant or faults.raise(why --[[@as string]])
  end
  if arg.type == "point" then return run.world.space:checked_point(value) end
  for i, item in ipairs(arg.of and value or {}) do
    value[i] = resolved(run, arg.of, item)
  end
  return value
end

---Gives values as world code is handed them, with their defaults. Raises if they do not fit.
---@param run Run
---@param what string
---@param declared Arg[]
---@param given? table
---@return table
function inputs.read(run, what, declared, given)
  if given ~= nil and type(given) ~= "table" then faults.raise(what .. " must be a table of values by name") end
  local shaped = {}
  local why = args.shape(declared, given or {}, shaped)
  if why then faults.raise(what .. ": " .. why) end
  for _, arg in ipairs(declared) do
    shaped[arg.name] = resolved(run, arg, shaped[arg.name])
  end
  return shaped
end

return inputs
