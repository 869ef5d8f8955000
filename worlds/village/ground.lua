-- Soil, and the plants that draw on it, grow, seed and die.
local rules = require("rules")

local GROUND, PLANT, random = rules.ground, rules.plant, math.random

local ground = {}

---@param params table
---@return table
function ground.space(params)
  local scale = math.max(1, math.sqrt((params.people or 0) * GROUND.cells_per_person / (GROUND.width * GROUND.height)))
  return {
    type = "grid",
    width = params.width or math.ceil(GROUND.width * scale),
    height = params.height or math.ceil(GROUND.height * scale),
  }
end

---@param w World
---@param x integer
---@param y integer
---@return boolean
local function is_free(w, x, y) return w:inside(x, y) and w.soil:at(x, y) > 0 and w.plant:at(x, y) == 0 end

---@param grams number
---@param w World
---@param x integer
---@param y integer
---@return number
local function grow(grams, w, x, y)
  if grams == 0 then return 0 end
  local luck = random()
  if luck < PLANT.death_chance then return 0 end
  if grams >= PLANT.seeding_grams and luck > 1 - PLANT.seeding_chance then
    local far = PLANT.seeding_cells
    local seed_x, seed_y = x + random(-far, far), y + random(-far, far)
    if is_free(w, seed_x, seed_y) then w.plant:set(seed_x, seed_y, PLANT.seedling_grams) end
  end
  local soil = w.soil:at(x, y)
  local growth = PLANT.growth * soil * grams * (1 - grams / PLANT.full_grams)
  w.soil:set(x, y, soil * (1 - growth * GROUND.soil_per_gram))
  return grams + growth
end

---@param village table
function ground.declare(village)
  village:field({
    name = "soil",
    colour = "#b8945a55",
    initial = function() return random() < GROUND.soil_share and 1 or 0 end,
    every = GROUND.every_ticks,
    update = function(soil) return soil > 0 and soil + (1 - soil) * GROUND.soil_recovery or 0 end,
    glyph = function(soil) return soil > 0 and "." or " " end,
  })
  village:field({
    name = "plant",
    colour = "#3f9a52",
    initial = 0,
    every = GROUND.every_ticks,
    update = grow,
    glyph = function(grams) return grams >= PLANT.seeding_grams and "*" or grams > 0 and "," or nil end,
  })
end

---Founds the first plants, each on a cell of soil.
---@param w World
function ground.sow(w)
  local usual = math.ceil(GROUND.plants * w.width * w.height / (GROUND.width * GROUND.height))
  local wanted, room = w.params.plants or usual, w.soil:count()
  if w.params.plants and wanted > room then
    error("there is soil for only " .. tostring(room) .. " plants. Ask for fewer")
  end
  for _ = 1, math.min(wanted, room) do
    local x, y
    repeat
      x, y = random(0, w.width - 1), random(0, w.height - 1)
    until is_free(w, x, y)
    w.plant:set(x, y, PLANT.founded_grams)
  end
end

return ground
