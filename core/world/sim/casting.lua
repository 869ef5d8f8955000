-- What drives a body, as set from outside the world. Across episodes, a body is known by its order of arrival.
local Body = require("world.values.body")
local faults = require("sandbox.faults")
local population = require("world.sim.population")

---@alias Driver { mind?: string, model?: string, temperature?: number }

local casting = {}

---@param me Body
---@param driver Driver
---@return boolean
local function suits(me, driver) return me.persona ~= nil or not (driver.model or driver.temperature) end

---@param run Run
---@param me Body
---@param driver Driver
function casting.cast(run, me, driver)
  if not suits(me, driver) then faults.raise(Body.name(me) .. " has no persona, so no model can play it") end
  me.mind, me.model, me.temperature = driver.mind, driver.model, driver.temperature
  population.announce(run, me)
  local episode, kept = run.world.design.episode, run.kept
  if not episode or episode.count == 1 then return end
  kept.lasting.casts = kept.lasting.casts or {}
  kept.lasting.casts[me.id - kept.first_id + 1] = driver
end

---Casts a new episode's bodies as the last one's were.
---@param run Run
function casting.carry_over(run)
  local casts = run.kept.lasting and run.kept.lasting.casts
  for _, me in ipairs(casts and population.living(run) or {}) do
    local driver = casts[me.id - run.kept.first_id + 1]
    if driver and suits(me, driver) then casting.cast(run, me, driver) end
  end
end

return casting
