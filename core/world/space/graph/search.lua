-- Searches along links. Each is given a function that lists the nodes one link on from a node.
local Queue = require("world.space.graph.queue")

---@alias NodeKey integer|string
---@alias Onward fun(node: NodeKey): NodeKey[], table<NodeKey, number>? with the weights that are not 1

local search = {}

---Breadth first, and no further than is needed.
---@param onward Onward
---@param start NodeKey
---@param most_hops number
---@param wanted? table<NodeKey, true> it stops once it has reached all of these
---@return NodeKey[] reached nearest first, from `start` on
---@return table<NodeKey, integer> hops
function search.spread(onward, start, most_hops, wanted)
  local reached, hops, count, missing = { start }, { [start] = 0 }, 1, 0
  for node in next, wanted or {} do
    if node ~= start then missing = missing + 1 end
  end
  local done = 0
  while done < count and (missing > 0 or not wanted) do
    done = done + 1
    local further = hops[reached[done]] + 1
    if further > most_hops then break end
    local nodes = onward(reached[done])
    for i = 1, #nodes do
      local node = nodes[i]
      if not hops[node] then
        count = count + 1
        reached[count], hops[node] = node, further
        if wanted and wanted[node] then missing = missing - 1 end
      end
    end
  end
  return reached, hops
end

---The way of least weight to any goal, by Dijkstra's method.
---@param onward Onward
---@param start NodeKey
---@param is_goal table<NodeKey, true>
---@return NodeKey[]? way the nodes after `start`; nothing if no goal can be reached
---@return number? cost
function search.cheapest(onward, start, is_goal)
  local queue, costs, before, is_settled = Queue.new(), { [start] = 0 }, {}, {}
  local node = start ---@type NodeKey?
  while node and not is_goal[node] do
    if not is_settled[node] then
      is_settled[node] = true
      local nodes, weights = onward(node)
      for _, other in ipairs(nodes) do
        local cost = costs[node] + (weights and weights[other] or 1) + 0.0
        if not costs[other] or cost < costs[other] then
          costs[other], before[other] = cost, node
          queue:push(other, cost)
        end
      end
    end
    node = queue:pop()
  end
  if not node then return nil end
  local backward, way, cost = {}, {}, costs[node]
  while node ~= start do
    backward[#backward + 1] = node
    node = before[node]
  end
  for i = 1, #backward do
    way[i] = backward[#backward + 1 - i]
  end
  return way, cost
end

return search
