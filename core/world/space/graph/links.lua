-- The links of a graph or a network. They are plain data in `kept`, with no index beside them, so digests, saves, lanes
-- and undoing need to know nothing of them.
local faults = require("sandbox.faults")
local keys = require("keys")

local before, floor, insert, remove = keys.before, math.floor, table.insert, table.remove

---@class KeptLinks
---@field out table<NodeKey, NodeKey[]> for each node, those that it links to, in order
---@field into? table<NodeKey, NodeKey[]> if links are directed, those that link to it
---@field weights table<NodeKey, table<NodeKey, number>> those that are not 1
---@field declared? table<string, Edge> those that the space declared, whatever has become of them since

---@class Links
---@field is_directed boolean
---@field onward Onward
---@field backward Onward
---@field private key string
---@field private holder { run: Run }
local Links = {}
Links.__index = Links

local NONE = {}

---@param key string under which they are kept
---@param holder { run: Run }
---@param is_directed? boolean
---@return Links
function Links.new(key, holder, is_directed)
  local links = setmetatable({ key = key, holder = holder, is_directed = is_directed == true }, Links)
  function links.onward(node)
    local kept = holder.run.kept.links[key]
    return kept.out[node] or NONE, kept.weights[node]
  end
  function links.backward(node)
    local kept = holder.run.kept.links[key]
    return (kept.into or kept.out)[node] or NONE
  end
  return links
end

---@return KeptLinks
function Links:kept() return self.holder.run.kept.links[self.key] end

---Makes room for them in a run that has none.
---@param what string
function Links:prepare(what)
  local all = self.holder.run.kept.links or {}
  local saved = all[self.key]
  if saved and (saved.into ~= nil) ~= self.is_directed then
    faults.raise(what .. ": `directed` is not as it was when the run was saved. Put it back, or start from tick 0")
  end
  all[self.key] = saved or { out = {}, into = self.is_directed and {} or nil, weights = {} }
  self.holder.run.kept.links = all
end

---Where a node is in a list, or where it belongs.
---@param list NodeKey[]
---@param node NodeKey
---@return integer
local function position(list, node)
  local low, high = 1, #list + 1
  while low < high do
    local middle = floor((low + high) / 2)
    if before(list[middle], node) then
      low = middle + 1
    else
      high = middle
    end
  end
  return low
end

---@param lists table<NodeKey, NodeKey[]>
---@param from NodeKey
---@param to NodeKey
local function add(lists, from, to)
  local list = lists[from]
  if not list then
    lists[from] = { to }
    return
  end
  -- Patterns make most of their links in order.
  local length = #list
  if before(list[length], to) then
    list[length + 1] = to
    return
  end
  local at = position(list, to)
  if list[at] ~= to then insert(list, at, to) end
end

---@param lists table<NodeKey, NodeKey[]>
---@param from NodeKey
---@param to NodeKey
---@return boolean was_there
local function drop(lists, from, to)
  local list = lists[from] or NONE
  local at = position(list, to)
  if list[at] ~= to then return false end
  remove(list, at)
  if not list[1] then lists[from] = nil end
  return true
end

---@param weights table<NodeKey, table<NodeKey, number>>
---@param from NodeKey
---@param to NodeKey
---@param weight number
local function weigh(weights, from, to, weight)
  local row = weights[from]
  if weight == 1 and not row then return end
  row = row or {}
  row[to] = weight ~= 1 and weight or nil
  weights[from] = next(row) ~= nil and row or nil
end

---Makes a link, or gives one a new weight.
---@param from NodeKey
---@param to NodeKey
---@param weight? number 1 for a new link, and as it was for an old one
function Links:link(from, to, weight)
  local kept = self:kept()
  add(kept.out, from, to)
  add(kept.into or kept.out, to, from)
  if not weight then return end
  weigh(kept.weights, from, to, weight)
  if not kept.into then weigh(kept.weights, to, from, weight) end
end

---@param from NodeKey
---@param to NodeKey
---@return boolean was_linked
function Links:cut(from, to)
  local kept = self:kept()
  if not drop(kept.out, from, to) then return false end
  drop(kept.into or kept.out, to, from)
  weigh(kept.weights, from, to, 1)
  if not kept.into then weigh(kept.weights, to, from, 1) end
  return true
end

---Cuts every link to and from a node.
---@param node NodeKey
function Links:isolate(node)
  local onward, backward = self.onward(node), self.backward(node)
  for i = #onward, 1, -1 do
    self:cut(node, onward[i])
  end
  for i = #backward, 1, -1 do
    self:cut(backward[i], node)
  end
end

---@param from NodeKey
---@param to NodeKey
---@return number? weight nothing if there is no such link
function Links:weight(from, to)
  local list, weights = self.onward(from)
  return list[position(list, to)] == to and (weights and weights[to] or 1) or nil
end

---Visits each link once, in the order of its ends.
---@param visit fun(from: NodeKey, to: NodeKey, weight: number)
function Links:each(visit)
  for _, from in ipairs(keys.sorted(self:kept().out)) do
    local list, weights = self.onward(from)
    for _, to in ipairs(list) do
      if self.is_directed or before(from, to) then visit(from, to, weights and weights[to] or 1) end
    end
  end
end

return Links
