-- What people notice, what they can do, and what the smoke does to them.
local WAYS = { "north", "south", "west", "east" }
local OFFSETS = { north = { 0, -1 }, south = { 0, 1 }, west = { -1, 0 }, east = { 1, 0 } }
local SMOKE_HARM, FIRE_HARM = 0.04, 0.3
local NOTICED_SMOKE = 0.1

---@param me Body
---@param way string
---@return Point
local function ahead(me, way) return { x = me.x + OFFSETS[way][1], y = me.y + OFFSETS[way][2] } end

---@param me Body
---@param w World
---@param way string
---@return string?
local function obstacle(me, w, way)
  if not w:inside(ahead(me, way)) then return "a wall is in the way" end
  if w:count(ahead(me, way), 0) > 0 then return "someone is in the way" end
end

---The free cell beside a person that is most downhill, if any is.
---@param me Body
---@param w World
---@return string?
local function way_out(me, w)
  local way, cost = w:least(WAYS, function(way) return not obstacle(me, w, way) and w.route:at(ahead(me, way)) end)
  return way and cost < w.route:at(me) and way or nil
end

---@param office WorldBuilder
return function(office)
  office:meter({ name = "breath", initial = 1, max = 1, lethal_min = true })

  -- A policy chooses each step. A model answers too slowly for that, so it is offered `flee` instead.
  office:verb({
    name = "step",
    what = "take one step",
    menu = false,
    args = { way = { type = "choice", options = WAYS } },
    check = function(me, w, step) return obstacle(me, w, step.way) end,
    run = function(me, w, step) w:place(me, ahead(me, step.way)) end,
  })
  office:verb({ name = "stay", what = "stay where you are" })
  office:verb({
    name = "shout",
    what = "warn everyone in sight of the fire",
    run = function(me, w)
      me.has_shouted = true
      for _, other in ipairs(w:bodies()) do
        other.warned = other.warned or w:sees(other, me)
      end
    end,
    memory = { text = '{me} shouted "Fire!"', weight = 9 },
  })
  office:verb({
    name = "flee",
    what = "make for the safest exit",
    ticks = 40,
    action = false,
    interruptible = true,
    each = function(me, w)
      local way = way_out(me, w)
      if way then w:place(me, ahead(me, way)) end
    end,
  })

  office:variable({
    name = "way_out",
    type = "text",
    derive = function(me, w) return way_out(me, w) or "blocked" end,
    readable_by = { "engine", "agent" },
    exposed_to = { "agent" },
    normalize = { type = "one_hot", options = WAYS },
  })

  office:kind({
    name = "person",
    colour = "royalblue",
    count = function(params) return params.people end,
    sight = 6,
    order = "shuffled",
    state = { heed = 0.15, warned = false, has_shouted = false, is_out = false },
    hidden = { "heed", "warned", "has_shouted", "is_out" },
    view = function(me, w) return (me.warned or w.state.ringing) and "You have been warned of a fire." or nil end,
    -- Smoke moves people at once. A mere warning is believed with a chance of `heed` each tick.
    habit = function(me, w)
      if w.smoke:at(me) > NOTICED_SMOKE then return me.has_shouted and "flee" or "shout" end
      if (me.warned or w.state.ringing) and math.random() < me.heed then return "flee" end
    end,
    tick = function(me, w)
      me.breath = me.breath - SMOKE_HARM * w.smoke:at(me) - FIRE_HARM * w.fire:at(me)
      if me.breath <= 0 then
        w.state.dead = w.state.dead + 1
      elseif w.route:at(me) == 0 then
        me.is_out, w.state.escaped = true, w.state.escaped + 1
        w:leave(me)
      end
    end,
  })
end
