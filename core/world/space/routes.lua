-- Which move leads toward a goal. In the open it is the one that ends nearest; on a map, the cheapest way's first.
local geometry = require("world.space.geometry")
local is_shut_corner = require("world.space.walls").is_shut_corner

local floor, HUGE = math.floor, math.huge

---@class Search Costs spread outward from some goals, and only as far as anyone has yet asked.
---@field costs table<integer, integer> of the cheapest way to a goal, by cell
---@field waiting table<integer, integer[]> by cost, the cells whose neighbours have not been looked at
---@field level integer no cell of a lower cost is waiting
---@field last integer nor any of a higher

---What is remembered of one terrain, by goals. A search covers an area and a way only a line, so ways outlast their
---searches, and a journey needs one search however many others are under way.
---@class Routes
---@field searches table<any, Search>
---@field searched integer how many cells those hold in all
---@field ways table<any, table<integer, Move|false>> the move to make from a cell, or false for none
---@field traced integer how many cells those hold

-- Together about 30 MB. A table counts for some cells however small it is.
local MOST_SEARCHED, MOST_TRACED, CELLS_FOR_A_TABLE = 500000, 300000, 8

---@param space Shape
---@param point Point
---@return integer cell the nearest, for a point that is on none
local function cell_at(space, point)
  return point._cell or space:bounded(2, point.y, 0) * space.width + space:bounded(1, point.x, 0)
end

---`Shape:step_from`, with no table made unless the move leaves the map.
---@param space Shape
---@param x integer
---@param y integer
---@param delta integer[]
---@return integer? cell none if a wall is in the way
local function cell_after(space, x, y, delta)
  local to_x, to_y, width = x + delta[1], y + delta[2], space.width
  if to_x < 0 or to_y < 0 or to_x >= width or to_y >= space.height then
    return space:cell_of((space:step_from({ x = x, y = y }, delta)))
  end
  local cell = to_y * width + to_x
  if space.walls[cell] or space.corners and is_shut_corner(space, x, y, to_x, to_y) then return nil end
  return cell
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
  local grounds, moves, width = space.terrain.grounds, space.moves, space.width
  while not costs[wanted] and level <= search.last do
    for _, cell in ipairs(waiting[level] or {}) do
      local x, y = cell % width, floor(cell / width)
      for m = 1, #moves do
        local next_cell = cell_after(space, x, y, moves[m].delta)
        if next_cell and not costs[next_cell] then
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
---@return any
local function key_of(space, goals)
  if goals.key then return goals.key end
  if goals[1] and not goals[2] then return cell_at(space, goals[1]) end
  local cells = {}
  for i, goal in ipairs(goals) do
    cells[i] = string.format("%d", cell_at(space, goal))
  end
  return table.concat(cells, " ")
end

---@param space Shape
---@param routes Routes
---@param key any
---@param goals Point[]
---@param from integer
---@return table<integer, integer> costs for that cell if it has a way, and for all that cost less
local function costs_to(space, routes, key, goals, from)
  local search = routes.searches[key]
  if not search then
    if routes.searched > MOST_SEARCHED then
      routes.searches, routes.searched = {}, 0
    end
    search = new_search(space, goals)
    routes.searches[key] = search
    routes.searched = routes.searched + #goals + CELLS_FOR_A_TABLE
  end
  if not search.costs[from] then routes.searched = routes.searched + extend(space, search, from) end
  return search.costs
end

---Notes the move to make from each cell of a way: the first of those that leave the least to pay.
---@param space Shape
---@param costs table<integer, integer>
---@param way table<integer, Move|false>
---@param cell integer where it starts
---@return integer count of the cells that it has added
local function trace(space, costs, way, cell)
  local moves, count = space.moves, 0
  while way[cell] == nil do
    local x, y = cell % space.width, floor(cell / space.width)
    local least, best, best_cell = costs[cell] or HUGE, nil, cell
    for m = 1, #moves do
      local next_cell = cell_after(space, x, y, moves[m].delta)
      local cost = next_cell and costs[next_cell]
      if next_cell and cost and cost < least then
        least, best, best_cell = cost, moves[m], next_cell
      end
    end
    way[cell] = best or false
    cell = best_cell
    count = count + 1
  end
  return count
end

---@param space Shape
---@param from Point
---@param goals Point[]
---@return Exit?
local function across_map(space, from, goals)
  local terrain = space.terrain --[[@as Terrain]]
  local cell = cell_at(space, from)
  if terrain.walls[cell] then
    -- A body that a wall was built on has arrived, if that is where it was going.
    for _, goal in ipairs(goals) do
      if cell_at(space, goal) == cell then return nil end
    end
  end
  local routes = terrain.routes or { searches = {}, searched = 0, ways = {}, traced = 0 }
  terrain.routes = routes
  local key = key_of(space, goals)
  local way = routes.ways[key]
  if not way or way[cell] == nil then
    if routes.traced > MOST_TRACED then
      routes.ways, routes.traced = {}, 0
    end
    way = routes.ways[key] or {}
    routes.ways[key] = way
    routes.traced = routes.traced
      + trace(space, costs_to(space, routes, key, goals, cell), way, cell)
      + CELLS_FOR_A_TABLE
  end
  local move, ground = way[cell], terrain.grounds[cell]
  if not move then return nil end
  local to = cell_after(space, cell % space.width, floor(cell / space.width), move.delta) --[[@as integer]]
  return { name = move.name, to = space:point_of(to), cost = ground and ground.cost or 1 }
end

---@param space Shape
---@return fun(from: Point, goals: Point[]): Exit?
return function(space)
  -- Under the Chebyshev metric, a step along one axis often brings a body no nearer.
  local distance = geometry.ruler(space, "euclidean")

  local function gap_to(goals, point)
    local least = HUGE
    for _, goal in ipairs(goals) do
      least = math.min(least, distance(point, goal))
    end
    return least
  end

  return function(from, goals)
    if space.terrain then return across_map(space, from, goals) end
    for _, goal in ipairs(goals) do
      if space.distance(from, goal) <= space.reach then return nil end
    end
    local least, best = gap_to(goals, from), nil
    for _, move in ipairs(space.moves) do
      local to = space:step_from(from, move.delta)
      local gap = gap_to(goals, to)
      if gap < least then
        least, best = gap, { name = move.name, to = to, cost = 1 }
      end
    end
    return best
  end
end
