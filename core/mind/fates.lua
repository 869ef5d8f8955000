-- What became of the last step that a step machine proposed for each body. It is saved with the agenda.

---@class Fate
---@field task string with `n`, the decision behind the step
---@field n integer
---@field is_judged? boolean not if it came too late, or another plan replaced it
---@field failure? string why it was refused or stopped

local fates = {}

local DIED = "it died"

---Keeps a fate whose body will not be asked again, for the next asking of the same mind.
---@param agenda Agenda
---@param driver string
---@param id integer the body's
---@param fate Fate
function fates.orphan(agenda, driver, id, fate)
  local me, orphans = agenda.run.by_id[id], agenda.shared.orphans or {}
  if fate.is_judged and not (me and me.alive) then fate.failure = DIED end
  orphans[driver] = orphans[driver] or {}
  table.insert(orphans[driver], fate)
  agenda.shared.orphans = orphans
end

---@param agenda Agenda
---@param driver string
---@return Fate[]? orphans
function fates.collect(agenda, driver)
  local orphans = agenda.shared.orphans or {}
  local collected = orphans[driver]
  orphans[driver] = nil
  return collected
end

---@param agenda Agenda
---@param pending Pending
---@param decision { task: string, n: integer }
---@param verdict? Verdict
function fates.landed(agenda, pending, decision, verdict)
  local fate, mind = { task = decision.task, n = decision.n }, agenda.minds[pending.body]
  if verdict and verdict.check ~= "freshness" then
    fate.is_judged, fate.failure = true, not verdict.ok and (verdict.why or verdict.check) or nil
  end
  if mind and mind.driver == pending.driver then
    mind.fate = fate
  else
    fates.orphan(agenda, pending.driver, pending.body, fate)
  end
end

---The steps that no asking will close: all of them once the world has ended or the mind has no body left.
---@param agenda Agenda
---@param driver string
---@param has_ended boolean
---@return Fate[]
function fates.final(agenda, driver, has_ended)
  local final = fates.collect(agenda, driver) or {}
  for _, id in ipairs(agenda:bodies()) do
    local mind = agenda.minds[id]
    if mind.driver == driver and not has_ended then return {} end
    final[#final + 1] = mind.driver == driver and mind.fate or nil
  end
  return final
end

return fates
