-- A verb for each of the space's moves, and one that walks to a named place.
local charge = require("world.sim.charge")

local LONGEST_WALK_TICKS, MOST_CELLS_REMEMBERED = 40, 4096

---@param mechanics Mechanics
local function add_walking(mechanics)
  local places = mechanics.places --[[@as Places]]
  if not next(places.named) or mechanics.world.space.is_one_room then return end

  mechanics:add_verb({
    name = "GO_TO",
    what = "walk to a place",
    ticks = math.min(LONGEST_WALK_TICKS, mechanics.world.seam.horizon_ticks),
    interruptible = true,
    is_journey = true,
    action = false,
    goes_anywhere = true,
    args = { place = { type = "place_name" } },
    check = function(me, _, step)
      -- The seam has seen to it that a landmark is known. An affordance has to be in sight.
      local is_hidden = not (places.landmarks.named[step.place] or places:nearest(me, step.place, me))
      if is_hidden then return step.place .. " is not in sight" end
      if not (places:way(me, step.place) or places:has_reached(me, step.place)) then return "there is no way there" end
    end,
    each = function(me, _, step)
      local exit = places:way(me, step.place)
      if exit then
        mechanics.world.space:walk(me, exit)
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

  local drawn = space.drawn

  for i, move in ipairs(space.moves) do
    local destinations = {}
    local function step(me)
      local destination = destinations[me._cell]
      -- What is remembered holds only for plain floor, on the map as it was drawn.
      if space.is_linked or drawn and (space.terrain ~= drawn or space.has_grounds) then
        local to, _, cost = space:take(me, move)
        space:walk(me, { to = to, cost = cost or 1 })
        return charge(me, world.kind_named[me.kind].charged.move)
      end
      if not destination then
        destination = space:point((space:take(me, move)))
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
      useful = function(me) return not select(2, space:take(me, move)) end,
      run = step,
    }, i)
  end
  add_walking(mechanics)
end
