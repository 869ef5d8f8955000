-- One meter running low drags another down.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local meters = require("world.sim.meters")

---@param mechanics Mechanics
return function(mechanics)
  local world, taken, by_kind = mechanics.world, {}, {}
  mechanics.problems:each(mechanics.design.cascades, function(cascade)
    local what, place, pair = expect.title("cascade", cascade), cascade.place, cascade.source .. " " .. cascade.target
    local source = expect.known(what, "meter", cascade.source, world.meter_named, place)
    cascade.meter = expect.known(what, "meter", cascade.target, world.meter_named, place)
    if source == cascade.meter then faults.raise(what .. ": the target must be another meter", place, "target") end
    if taken[pair] then faults.raise(what .. ": those two meters have a cascade already. Keep one", place) end
    if cascade.threshold > source.max then
      faults.raise(what .. ": the threshold is above the source's max. Lower it", place, "threshold")
    end
    for _, kind in ipairs(world.kinds) do
      if kind.meter_named[cascade.source] and kind.meter_named[cascade.target] then
        taken[pair], by_kind[kind] = true, by_kind[kind] or {}
        table.insert(by_kind[kind], cascade)
      end
    end
    if not taken[pair] then faults.raise(what .. ": no kind has both meters. Give one kind both", place) end
  end)

  local levels = {}
  for _, kind in ipairs(world.kinds) do
    local cascades, all_sources, all_thresholds = by_kind[kind], {}, {}
    for i, cascade in ipairs(cascades or {}) do
      all_sources[i], all_thresholds[i] = cascade.source, cascade.threshold
    end
    local function drag(me)
      -- Every source is read first, so that cascades do not chain within a tick.
      for i = 1, #cascades do
        levels[i] = me[cascades[i].source]
      end
      for i = 1, #cascades do
        local cascade = cascades[i]
        local threshold = cascade.threshold
        if levels[i] < threshold and threshold > 0 then
          local meter = cascade.meter
          meters.set(me, meter, me[meter.name] - cascade.strength * (threshold - levels[i]) / threshold)
        end
      end
    end
    local function drag_all()
      local bodies, sources, thresholds, is_untouched = kind.bodies, all_sources, all_thresholds, true
      for b = 1, #bodies do
        local me = bodies[b]
        for i = 1, #sources do
          if me[sources[i]] < thresholds[i] then
            if me.alive then drag(me) end
            is_untouched = false
            break
          end
        end
      end
      return is_untouched
    end
    if cascades then mechanics:on("drained", drag_all) end
  end
end
