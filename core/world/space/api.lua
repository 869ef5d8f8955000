-- The part of `w` that moves bodies and asks who is where.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")

local type, unpack = type, table.unpack or unpack

---@param run Run
---@param w World
return function(run, w)
  local space, kind_named, generator = run.world.space, run.world.kind_named, run.generator
  local distance = space.distance

  ---@param body Body
  ---@param to Point|number a point, or a coordinate for each axis
  ---@param ... number
  function w:place(body, to, ...)
    if self ~= w then expect.colon("place") end
    if type(to) == "table" then return space:place_at(body, to) end
    return space:place(body, to --[[@as number]], ...)
  end

  ---@param body Body
  ---@param ... number how far along each axis
  function w:move(body, ...)
    if self ~= w then expect.colon("move") end
    return space:move(body, ...)
  end

  ---Makes one of the space's moves, at random among those that no edge or wall obstructs.
  ---@param body Body
  function w:wander(body)
    if self ~= w then expect.colon("wander") end
    return space:wander(body, generator)
  end

  ---Moves toward a body or point by at most one along each axis. It seeks no way round a wall.
  ---@param body Body
  ---@param target Point
  function w:approach(body, target)
    if self ~= w then expect.colon("approach") end
    return space:approach(body, target)
  end

  ---Whether a body could stand there.
  ---@param at Point|number a point, or a coordinate for each axis
  ---@param ... number
  ---@return boolean
  function w:inside(at, ...)
    if self ~= w then expect.colon("inside") end
    if type(at) == "table" then return space:holds(space:point(at)) end
    return space:contains(at --[[@as number]], ...)
  end

  ---@param a Point
  ---@param b Point
  ---@return number
  function w:distance(a, b)
    if self ~= w then expect.colon("distance") end
    return distance(a, b)
  end

  ---The shortest way from one point to another, as a number for each axis.
  ---@param from Point
  ---@param to Point
  ---@return number ...
  function w:offset(from, to)
    if self ~= w then expect.colon("offset") end
    return unpack(space:offset(from, to))
  end

  ---@param point Point
  ---@param radius number
  ---@param kind? string
  ---@return Body[] others in id order
  function w:near(point, radius, kind)
    if self ~= w then expect.colon("near") end
    if kind and not kind_named[kind] then expect.known("w:near", "kind", kind, kind_named) end
    return space:near(point, radius, kind)
  end

  ---The length of `w:near`, which on a grid is one look-up.
  ---@param point Point
  ---@param radius number
  ---@param kind? string
  ---@return integer
  function w:count(point, radius, kind)
    if self ~= w then expect.colon("count") end
    if kind and not kind_named[kind] then expect.known("w:count", "kind", kind, kind_named) end
    return space:count(point, radius, kind)
  end

  ---Sums over the others of a body's kind that are near it: the ways to them, and up to two of their states.
  ---@param me Body
  ---@param radius number
  ---@param first? string
  ---@param second? string
  ---@return integer count, number dx, number dy, number first_sum, number second_sum
  function w:survey(me, radius, first, second)
    if self ~= w then expect.colon("survey") end
    if first and not me[first] then expect.known("w:survey", "state", first, kind_named[me.kind].state) end
    if second and not me[second] then expect.known("w:survey", "state", second, kind_named[me.kind].state) end
    return space:survey(me, radius, first, second)
  end

  ---A random cell with no body, wall or affordance on it.
  ---@return Point
  function w:empty_cell()
    if self ~= w then expect.colon("empty_cell") end
    local cell = space:empty_cell(generator, run.kept.site_cells)
    if not cell then faults.raise("the grid has no empty cell left. Make it larger, or put less on it") end
    return cell --[[@as Point]]
  end
end
