-- The speech of a world that declares none, declared as its author would have.
local Body = require("world.values.body")

---@param verbs Declaration[]
---@param place Place
return function(verbs, place)
  for _, verb in ipairs(verbs) do
    if verb.speech or verb.name == "say" then return end
  end
  verbs[#verbs + 1] = {
    name = "say",
    what = "say something to someone in sight",
    speech = true,
    args = {
      to = { type = "body", where = function(other, me) return other ~= me end },
      text = { type = "text" },
    },
    when = Body.thinks,
    place = place,
  }
end
