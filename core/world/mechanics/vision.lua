-- Vision, and the refusal of settings that nothing in this world would act on.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local normalize = require("world.mechanics.normalize")

local VISION = { range = "positive?", radius = "count?", bodies = "whole?", items = "whole?" }

---@param mechanics Mechanics
local function compile_vision(mechanics)
  local vision, place, space = mechanics.design.world.vision, mechanics.design.world.place, mechanics.world.space
  expect.keys("vision", vision, VISION, place)
  if vision.range and vision.radius then faults.raise("vision: give a range or a radius, not both", place, "vision") end
  local radius = (vision.range or vision.radius) and space:limit_view(vision, place)
  if not radius then return end
  for _, kind in ipairs(mechanics.world.kinds) do
    kind.sight = math.min(kind.sight, radius)
  end
end

---@param mechanics Mechanics
return function(mechanics)
  local design, problems = mechanics.design, mechanics.problems
  if design.world.vision then problems:try(function() compile_vision(mechanics) end) end
  problems:try(function()
    local layout, place = design.world.layout or "declared", design.world.place
    expect.known("world.new", "layout", layout, { declared = true, random = true }, place)
    if layout == "random" and not mechanics.world.design.affordances[1] then
      faults.raise("a layout is of affordances, and this world has none. Leave it out", place, "layout")
    end
  end)
  problems:each(mechanics.world.meters, function(meter)
    local what = expect.title("meter", meter)
    if meter.move ~= 0 and not design.world.moves then
      faults.raise(
        what .. ": `move` is charged by the engine's moves. Give world.new moves = true",
        meter.place,
        "move"
      )
    end
    if meter.interact ~= 0 and not design.affordances[1] then
      faults.raise(what .. ": `interact` is charged at affordances. Declare one", meter.place, "interact")
    end
    meter.encode, meter.encoding = normalize(meter.normalize or "minmax", what, meter.place, meter)
  end)
end
