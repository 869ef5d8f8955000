-- Doors, fire, smoke, and the cost of getting out from each cell.
local CATCH_CHANCE, DOOR_CATCH_CHANCE = 0.5, 0.05
local SMOKE_CARRY, SMOKE_RATE = 0.96, 0.6
local FIRE_COST, SMOKE_COST, NO_WAY = 40, 2, 999

---A fire door shuts itself behind whoever passes.
---@param w World
---@param x integer
---@param y integer
---@return boolean
local function is_shut(w, x, y) return w.door:at(x, y) == 1 and w:count({ x = x, y = y }, 0) == 0 end

---@param office WorldBuilder
return function(office)
  office:field({
    name = "smoke",
    colour = "dimgray",
    glyph = function(smoke) return smoke > 0.3 and "~" or nil end,
    initial = 0,
    update = function(smoke, w, x, y)
      if w.fire:at(x, y) == 1 then return 1 end
      if is_shut(w, x, y) then return 0 end
      local _, thickest = w.smoke:around(x, y)
      return smoke + SMOKE_RATE * (SMOKE_CARRY * thickest - smoke)
    end,
  })

  office:field({
    name = "fire",
    colour = "orangered",
    glyph = function(fire) return fire == 1 and "^" or nil end,
    initial = 0,
    every = 4,
    update = function(fire, w, x, y)
      local _, hottest = w.fire:around(x, y)
      if fire == 1 or hottest == 0 then return fire end
      return math.random() < (is_shut(w, x, y) and DOOR_CATCH_CHANCE or CATCH_CHANCE) and 1 or 0
    end,
  })

  office:field({
    name = "door",
    hidden = true,
    initial = function(w, x, y) return not w.params.propped and w:is_at({ x = x, y = y }, "door") and 1 or 0 end,
  })

  -- Each cell costs what its cheapest neighbour does, and its own danger besides, so the way out is always downhill.
  office:field({
    name = "route",
    hidden = true,
    initial = function(w, x, y)
      local cell = { x = x, y = y }
      return (w:is_at(cell, "west_exit") or w:is_at(cell, "east_exit") and not w.params.locked) and 0 or NO_WAY
    end,
    every = 2,
    update = function(cost, w, x, y)
      if cost == 0 then return 0 end
      local danger = FIRE_COST * w.fire:at(x, y) + SMOKE_COST * w.smoke:at(x, y)
      return math.min(w.route:around(x, y) + 1 + danger, NO_WAY)
    end,
  })
end
