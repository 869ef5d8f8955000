-- Which move leads toward a goal. In the open it is the one that ends nearest; among walls, a shortest path's first.
local geometry = require("world.space.geometry")

local MOST_REMEMBERED = 64

---Steps to the nearest goal from every cell that has a way to one, found breadth first. Between cells that are not
---walls every move can be made backwards, so the search can start from the goals.
---@param space Shape
---@param goals Point[]
---@return table<integer, integer>
local function steps_to(space, goals)
  local steps, queue = {}, {}
  for i, goal in ipairs(goals) do
    steps[space:cell_of(goal)], queue[i] = 0, goal
  end
  local done = 0
  while queue[done + 1] do
    done = done + 1
    local point = queue[done]
    for _, move in ipairs(space.moves) do
      local neighbour = space:step_from(point, move.delta)
      local cell = space:cell_of(neighbour)
      if not steps[cell] then
        steps[cell], queue[#queue + 1] = steps[space:cell_of(point)] + 1, neighbour
      end
    end
  end
  return steps
end

---@param space Shape
---@return fun(from: Point, goals: Point[]): Exit?
return function(space)
  -- Under the Chebyshev metric, a step along one axis often brings a body no nearer.
  local distance, remembered, count = geometry.ruler(space, "euclidean"), {}, 0

  ---@param goals Point[]
  ---@return fun(point: Point): number
  local function cost_to(goals)
    if not space.walls then
      return function(point)
        local least = math.huge
        for _, goal in ipairs(goals) do
          least = math.min(least, distance(point, goal))
        end
        return least
      end
    end
    local cells = {}
    for i, goal in ipairs(goals) do
      cells[i] = space:describe(goal)
    end
    local key = table.concat(cells, " ")
    if not remembered[key] then
      remembered, count = count < MOST_REMEMBERED and remembered or {}, count % MOST_REMEMBERED + 1
      remembered[key] = steps_to(space, goals)
    end
    local steps = remembered[key]
    return function(point) return steps[space:cell_of(point)] or math.huge end
  end

  return function(from, goals)
    for _, goal in ipairs(goals) do
      if space.distance(from, goal) <= space.reach then return nil end
    end
    local cost, best = cost_to(goals), nil
    local least = cost(from)
    for _, move in ipairs(space.moves) do
      local to = space:step_from(from, move.delta)
      local after = cost(to)
      if after < least then
        best, least = { name = move.name, to = to, cost = 1 }, after
      end
    end
    return best
  end
end
