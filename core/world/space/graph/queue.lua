-- A priority queue, as a binary heap. The same pushes give the same pops on every Lua.
local floor = math.floor

---@class Queue
---@field private items any[]
---@field private costs number[]
---@field private count integer
local Queue = {}
Queue.__index = Queue

---@return Queue
function Queue.new() return setmetatable({ items = {}, costs = {}, count = 0 }, Queue) end

---@param item any
---@param cost number
function Queue:push(item, cost)
  local items, costs, at = self.items, self.costs, self.count + 1
  self.count = at
  while at > 1 do
    local parent = floor(at / 2)
    if costs[parent] <= cost then break end
    items[at], costs[at] = items[parent], costs[parent]
    at = parent
  end
  items[at], costs[at] = item, cost
end

---@return any item the cheapest; nothing if it is empty
function Queue:pop()
  if self.count == 0 then return nil end
  local items, costs, count = self.items, self.costs, self.count - 1
  local first, item, cost, at = items[1], items[count + 1], costs[count + 1], 1
  self.count = count
  while 2 * at <= count do
    local child = 2 * at < count and costs[2 * at + 1] < costs[2 * at] and 2 * at + 1 or 2 * at
    if cost <= costs[child] then break end
    items[at], costs[at] = items[child], costs[child]
    at = child
  end
  items[at], costs[at] = item, cost
  return first
end

return Queue
