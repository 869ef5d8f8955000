-- What a player's form needs to know of the world.
local seat = {}

---How near the first body that a verb names must be, if the verb does not walk there by itself.
---@param run Run
---@param name string
---@return { arg: string, within?: number }?
function seat.reach(run, name)
  local verb = run.world.verb_named[name]
  for _, arg in ipairs(verb and verb.args or {}) do
    if arg.type == "body" and not (arg == verb.walk and arg.unseen) then
      return { arg = arg.name, within = arg ~= verb.walk and arg.within or nil }
    end
  end
end

---@param run Run
---@return boolean
function seat.has_seat(run) return run.world.player ~= nil end

return seat
