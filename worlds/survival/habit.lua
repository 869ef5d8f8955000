-- What an agent does when no mind has told it anything.

---@param me Body
---@param w World
---@return string
local function errand(me, w)
  if me.energy < 0.55 then return "SLEEP" end
  local is_ill, is_hungry = me.health < 0.62, me.satiation < 0.4
  if is_ill and me.money >= 20 and w:is_open("DOCTOR") then return "DOCTOR" end
  if is_hungry and me.money >= 3 and not (is_ill and me.money < 23) then return "COOK" end
  if me.money < 45 and w:is_open("WORK") then return me.energy < 0.8 and w:is_at(me, "SLEEP") and "SLEEP" or "WORK" end
  return me.mood < 0.4 and "MEDITATE" or "SLEEP"
end

---@param me Body
---@param w World
---@return string?
return function(me, w)
  if w.params.habit == "still" then return nil end

  return w:way(me, errand(me, w)) or "INTERACT"
end
