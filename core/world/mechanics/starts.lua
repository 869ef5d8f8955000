-- Varied starts: in training, a share of episodes begins from somewhere other than the usual beginning.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")
local population = require("world.sim.population")

---@param world Compiled
---@param name string
---@param range any
---@param place Place
---@return { name: string, low: number, high: number }
local function checked_range(world, name, range, place)
  local meter = expect.known("starts", "meter", name, world.meter_named, place)
  local low, high = type(range) == "table" and range[1], type(range) == "table" and range[2]
  if not (numbers.is_finite(low) and numbers.is_finite(high) and low <= high and not range[3]) then
    faults.raise("starts: " .. name .. " takes a lowest and a highest value, as in { 0.2, 1 }", place, name)
  end
  if low < meter.min or high > meter.max then
    local bounds = expect.show(meter.min) .. " and " .. expect.show(meter.max)
    faults.raise("starts: " .. name .. " must stay between the meter's " .. bounds, place, name)
  end
  return { name = name, low = low, high = high }
end

---@param mechanics Mechanics
return function(mechanics)
  local run, world, starts, reward = mechanics.live, mechanics.world, mechanics.design.starts, mechanics.design.reward
  local place, ranges = starts.place, {}
  if not reward then faults.raise("starts are varied for training, which needs a reward. Declare one", place) end
  if starts.share > 1 then faults.raise("starts: a share is from 0 to 1", place, "share") end
  if not (starts.run or next(starts.meters or {})) then
    faults.raise("starts: say what varies, with `meters` or `run`", place)
  end
  for i, name in ipairs(keys.sorted(starts.meters or {})) do
    ranges[i] = checked_range(world, name, starts.meters[name], place)
  end
  local varied = population.kinds(world, starts.kinds or reward.kinds, "starts", place)

  mechanics:on("begun", function()
    local uniform = run.generator.uniform
    if not (run.varies_starts and uniform() < starts.share) then return end
    for _, kind in ipairs(varied) do
      for _, me in ipairs(population.living(run, kind.name)) do
        for _, range in ipairs(ranges) do
          if me[range.name] then me[range.name] = range.low + (range.high - range.low) * uniform() end
        end
        run.acting = me
        if starts.run then starts.run(me, run.w) end
      end
    end
    run.acting = nil
  end)
end
