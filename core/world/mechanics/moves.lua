-- A verb for each of the space's moves, and one that walks to a named place.
local keys = require("keys")
local meters = require("world.mechanics.meters")

local LONGEST_WALK_TICKS = 40

---@param mechanics Mechanics
---@param step_by fun(me: Body, move: Move)
local function add_walking(mechanics, step_by)
  local places = mechanics.places --[[@as Places]]
  local names = keys.sorted(places.named)
  if not names[1] or mechanics.world.space.is_one_room then return end

  -- A map is known by heart; an affordance has to be in sight.
  local function knows(me, name) return (mechanics.world.space.places or {})[name] or places:nearest(me, name, me) end

  mechanics:add_verb({
    name = "GO_TO",
    what = "walk to a place",
    ticks = math.min(LONGEST_WALK_TICKS, mechanics.world.seam.horizon_ticks),
    interruptible = true,
    action = false,
    args = { place = { type = "choice", options = names } },
    offers = function(me)
      local offered = {}
      for _, name in ipairs(names) do
        offered[#offered + 1] = knows(me, name) and name or nil
      end
      return offered
    end,
    check = function(me, _, step)
      if not knows(me, step.place) then return step.place .. " is not in sight" end
      if not (places:underfoot(me, step.place) or places:way(me, step.place)) then return "there is no way there" end
    end,
    each = function(me, _, step)
      local move = places:way(me, step.place)
      if move then step_by(me, move) end
      if not move or places:underfoot(me, step.place) then return "done" end
    end,
  })
end

---@param mechanics Mechanics
return function(mechanics)
  local world, space = mechanics.world, mechanics.world.space

  local function step_by(me, move)
    space:place_at(me, (space:step_from(me, move.delta)))
    meters.charge(world, me, "move")
  end

  for i, move in ipairs(space.moves) do
    mechanics:add_verb({
      name = move.name,
      what = move.what,
      useful_by_cell = true,
      useful = function(me) return not select(2, space:step_from(me, move.delta)) end,
      run = function(me) step_by(me, move) end,
    }, i)
  end
  add_walking(mechanics, step_by)
end
