-- A verb for each of the space's moves, and one that walks to a named place.
local charge = require("world.sim.charge")
local keys = require("keys")

local LONGEST_WALK_TICKS, MOST_CELLS_REMEMBERED = 40, 4096

---@param mechanics Mechanics
local function add_walking(mechanics)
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
    is_journey = true,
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
      local exit = places:way(me, step.place)
      if exit then
        mechanics.world.space:place_at(me, exit.to)
        charge(me, mechanics.world.kind_named[me.kind].charged.move)
      end
      if not exit or places:underfoot(me, step.place) then return "done" end
    end,
  })
end

---@param mechanics Mechanics
return function(mechanics)
  local world = mechanics.world
  local space = world.space --[[@as Shape]]

  local is_small = space.cells and space.cells <= MOST_CELLS_REMEMBERED
  -- A plane has a shorter way for a point that is known to be in it.
  local put = (space --[[@as table]]).put

  for i, move in ipairs(space.moves) do
    local destinations = {}
    local function step(me)
      local destination = destinations[me._cell]
      if not destination then
        destination = space:point((space:step_from(me, move.delta)))
        if is_small then destinations[me._cell] = destination end
      end
      if put then
        put(space, me, destination.x, destination.y)
      else
        space:place_at(me, destination)
      end
      charge(me, world.kind_named[me.kind].charged.move)
    end
    mechanics:add_verb({
      name = move.name,
      what = move.what,
      useful_by_cell = true,
      ignores_step = true,
      useful = function(me) return not select(2, space:step_from(me, move.delta)) end,
      run = step,
    }, i)
  end
  add_walking(mechanics)
end
