-- Which move leads toward a goal. In the open it is the one that ends nearest; on a map, the cheapest way's first.
local geometry = require("world.space.geometry")
local is_shut_corner = require("world.space.walls").is_shut_corner

local floor, HUGE = math.floor, math.huge

---@class Search Costs spread outward from some goals, and only as far as anyone has yet asked.
---@field costs table<integer, integer> of the cheapest way to a goal, by cell
---@field waiting table<integer, integer[]> by cost, the cells whose neighbours have not been looked at
---@field level integer no cell of a lower cost is waiting
---@field last integer nor any of a higher

---@class Searches
---@field by_goals table<any, Search>
---@field cells integer how many they hold in all

-- About 20 MB. A search counts for some cells however small it is.
local MOST_CELLS_REMEMBERED, CELLS_FOR_A_SEARCH = 500000, 16

---@param space Shape
---@param point Point
---@return integer cell the nearest, for a point that is on none
local function cell_at(space, point)
  return point._cell or space:bounded(2, point.y, 0) * space.width + space:bounded(1, point.x, 0)
end

---A wall counts as a goal only if all of them are walls, and the way then ends beside it.
---@param space Shape
---@param goals Point[]
---@return Search
local function new_search(space, goals)
  local open, walled = {}, {}
  for _, goal in ipairs(goals) do
    local cell = cell_at(space, goal)
    table.insert(space.walls[cell] and walled or open, cell)
  end
  local search = { costs = {}, waiting = { [0] = open[1] and open or walled }, level = 0, last = 0 }
  for _, cell in ipairs(search.waiting[0]) do
    search.costs[cell] = 0
  end
  return search
end

---Dijkstra's search, with a list for each cost in place of a heap. Every move between open cells can be made
---backwards, so it starts from the goals. A move costs what the cell that it leaves does, so the first cost that a cell
---is given is its least.
---@param space Shape
---@param search Search
---@param wanted integer it stops once this cell has a cost
---@return integer count of the cells that it has added
local function extend(space, search, wanted)
  local costs, waiting, level, count = search.costs, search.waiting, search.level, 0
  local walls, corners, grounds = space.walls, space.corners, space.terrain.grounds
  local moves, width, height = space.moves, space.width, space.height
  while not costs[wanted] and level <= search.last do
    for _, cell in ipairs(waiting[level] or {}) do
      local x, y = cell % width, floor(cell / width)
      local at_edge = (x == 0 or y == 0 or x == width - 1 or y == height - 1) and { x = x, y = y }
      for m = 1, #moves do
        local delta = moves[m].delta
        local next_cell = cell + delta[2] * width + delta[1]
        if at_edge then
          next_cell = space:cell_of((space:step_from(at_edge, delta)))
        elseif corners and is_shut_corner(space, x, y, x + delta[1], y + delta[2]) then
          next_cell = cell
        end
        if not (costs[next_cell] or walls[next_cell]) then
          local cost = level + (grounds[next_cell] and grounds[next_cell].cost or 1)
          local list = waiting[cost] or {}
          list[#list + 1] = next_cell
          waiting[cost] = list
          costs[next_cell] = cost
          count = count + 1
          if cost > search.last then search.last = cost end
        end
      end
    end
    waiting[level] = nil
    level = level + 1
  end
  search.level = level
  return count
end

---@param space Shape
---@param goals Point[]|{ key: any } a list that never changes may have a `key`, which saves reading it
---@param from integer
---@return table<integer, integer> costs for that cell if it has a way, and for all that cost less
local function costs_to(space, goals, from)
  local terrain, key =
    space.terrain, --[[@as Terrain]]
    goals.key
  if not key then
    local cells = {}
    for i, goal in ipairs(goals) do
      cells[i] = string.format("%d", cell_at(space, goal))
    end
    key = table.concat(cells, " ")
  end
  local searches = terrain.searches
  if not searches or searches.cells > math.max(MOST_CELLS_REMEMBERED, 2 * space.cells) then
    searches = { by_goals = {}, cells = 0 }
    terrain.searches = searches
  end
  local search = searches.by_goals[key]
  if not search then
    search = new_search(space, goals)
    searches.by_goals[key] = search
    searches.cells = searches.cells + #goals + CELLS_FOR_A_SEARCH
  end
  if not search.costs[from] then searches.cells = searches.cells + extend(space, search, from) end
  return search.costs
end

---@param space Shape
---@param from Point
---@param cost_from fun(point: Point): number
---@return Exit? exit the first of those that lower the cost most
local function best_exit(space, from, cost_from)
  local least, best, name = cost_from(from), nil, nil
  for _, move in ipairs(space.moves) do
    local to = space:step_from(from, move.delta)
    local cost = cost_from(to)
    if cost < least then
      least, best, name = cost, to, move.name
    end
  end
  return best and { name = name, to = best, cost = space:cost_to_leave(from) }
end

---@param space Shape
---@return fun(from: Point, goals: Point[]): Exit?
return function(space)
  -- Under the Chebyshev metric, a step along one axis often brings a body no nearer.
  local distance = geometry.ruler(space, "euclidean")

  local function across_map(from, goals)
    local cell = cell_at(space, from)
    -- A body that a wall was built on has arrived, if that is where it was going.
    for _, goal in ipairs(space.walls[cell] and goals or {}) do
      if cell_at(space, goal) == cell then return nil end
    end
    local costs = costs_to(space, goals, cell)
    return best_exit(space, from, function(point) return costs[cell_at(space, point)] or HUGE end)
  end

  return function(from, goals)
    if space.terrain then return across_map(from, goals) end
    for _, goal in ipairs(goals) do
      if space:is_underfoot(from, goal) then return nil end
    end
    return best_exit(space, from, function(point)
      local least = HUGE
      for _, goal in ipairs(goals) do
        least = math.min(least, distance(point, goal))
      end
      return least
    end)
  end
end
