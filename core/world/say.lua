-- The speech of a world that declares none, declared as its author would have.
local Body = require("world.body")

---@param world table
return function(world)
  world:verb({
    name = "say",
    what = "say something to someone in sight",
    speech = true,
    args = {
      to = { type = "body", where = function(other, me) return other ~= me end },
      text = { type = "text" },
    },
    when = Body.thinks,
  })
end
