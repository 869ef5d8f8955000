-- A graph. A node has a name that the space declares, or is a body's own and goes by that body's id.
local Body = require("world.values.body")
local Linked = require("world.space.graph.linked")
local Links = require("world.space.graph.links")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")
local search = require("world.space.graph.search")

local floor, type = math.floor, type

---@class Graph: Linked, Linkable
---@field names string[] of the named nodes
---@field private numbered table<string, integer> each name's place in that list
local Graph = copy.shallow(Linked)
Graph.__index = Graph
Graph.has_own_nodes, Graph.axis_rule, Graph.weight_rule = true, "string|integer?", "positive"

-- No network can have this name.
local KEY = "(space)"
local NONE = {}

---@param written { nodes?: string[], links?: table[], directed?: boolean }
---@param place Place
---@return Graph
function Graph.new(written, place)
  local graph = { type = "graph", axes = { "node" }, names = {}, numbered = {}, places = {} }
  for i, name in ipairs(written.nodes or {}) do
    expect.value("space: each node", name, "filled", place, "nodes")
    if graph.numbered[name] then
      faults.raise('space: two nodes are named "' .. name .. '". Rename one', place, name)
    end
    graph.names[i], graph.numbered[name], graph.places[name] = name, i, { { node = name } }
  end
  graph.text = written.directed and "a directed graph" or "a graph"
  graph.links = Links.new(KEY, graph, written.directed)
  graph.onward = graph.links.onward
  return Linked.new(graph, Graph)
end

---@param written any a body or another location, or a node itself
---@param place? Place
---@return NodeKey
function Graph:node_of(written, place)
  local node = written
  if type(written) == "table" then node = written.node or not written[2] and written[1] end
  if type(node) == "number" and node > 0 or self.numbered[node] then return node end
  if type(node) == "string" then expect.known("this graph", "node", node, self.numbered, place) end
  local name = type(node) == "number" and self.names[-node]
  if not name then
    faults.raise(expect.show(written) .. " is no place on a graph. Give a body, or the name of a node", place)
  end
  return name --[[@as string]]
end

---A body's own node lasts while the body lives, or another stands on it.
---@param node NodeKey
---@return boolean
---@private
function Graph:has(node)
  local owner = self.run.by_id and self.run.by_id[node]
  return self.numbered[node] ~= nil or self.members[node] ~= nil or owner ~= nil and owner.alive and not owner._is_guest
end

---@param written any
---@param place? Place
---@return NodeKey
function Graph:live_node_of(written, place)
  local node = self:node_of(written, place)
  if not self:has(node) then
    if Body.is(written) then faults.raise(Body.name(written) .. " has gone, and its node with it", place) end
    faults.raise("there is no node " .. expect.show(node) .. ". Give a living body, or a name", place)
  end
  return type(node) == "number" and floor(node) or node
end

---@param node NodeKey
---@return NodeKey
function Graph:end_of(node) return node end

---@param node NodeKey
---@return string
function Graph:name_of(node)
  if type(node) == "string" then return node end
  local owner = self.run.by_id[node]
  return owner and Body.label(owner) or "node " .. numbers.text(node)
end

---@param at Point
---@return string
function Graph:describe(at)
  local node = self:node_of(at)
  return self:name_of(node) .. (self.run.by_id[node] and "'s place" or "")
end

---@param node NodeKey
---@return Point
function Graph:point_of(node) return { node = node } end

---@param body Body
---@param node NodeKey
function Graph:stand(body, node) body.node = node end

---@param written any
---@return Point
function Graph:point(written) return self:point_of(self:node_of(written)) end

---@param written any
---@param place? Place
---@return Point
function Graph:checked_point(written, place) return { node = self:live_node_of(written, place) } end

---@param at Point
---@return boolean
function Graph:holds(at) return self:has(at.node) end

---@param node any
---@return boolean
function Graph:contains(node) return node ~= nil and self:has(node) end

---@param at Point
---@return NodeKey
function Graph:cell_of(at) return type(at) == "table" and at.node or self:node_of(at) end

---A named node is sent as its place in the list, below 0.
---@param at Point
---@return number[]
function Graph:coordinates(at) return { self.numbered[at.node] and -self.numbered[at.node] or at.node } end

---@return NodeKey[]
function Graph:nodes()
  local own, nodes = {}, copy.shallow(self.names)
  for _, kind in ipairs(self.kinds) do
    for _, body in ipairs(kind.bodies) do
      if body.alive and not body._is_guest then own[body.id] = true end
      if body.alive and not self.numbered[body.node] then own[body.node] = true end
    end
  end
  for _, node in ipairs(keys.sorted(own)) do
    nodes[#nodes + 1] = node
  end
  return nodes
end

---Any named node will do, or any node at all where none has a name.
---@param generator Generator
---@return Point?
function Graph:empty_cell(generator)
  local nodes = self.names[1] and self.names or self:nodes()
  return nodes[1] and self:point_of(nodes[generator.below(#nodes) + 1])
end

---@param body Body
function Graph:enter(body)
  -- A guest has no node of its own. Marking the rarer case keeps most bodies small.
  if body.node ~= nil and not body._cell then body._is_guest = true end
  -- A body that has been here before may come before the one whose node it stands on.
  local is_known = body.node == nil or type(body._cell) == "number"
  self:file(body, is_known and (body.node or body.id) or self:live_node_of(body.node))
end

---The commonest query, a lone body's neighbours, needs no search.
---@param at Point
---@param radius number
---@param kind? string
---@return Body[]
function Graph:near(at, radius, kind)
  local members = self.members
  local here = radius == 1 and type(at) == "table" and members[at._cell]
  if not here or here[1] ~= at or here[2] then return Linked.near(self, at, radius, kind) end
  return self:bodies_on(self.run.kept.links[KEY].out[at._cell] or NONE, at, kind)
end

---Makes the links that the space declares. In a run from a save, it makes and cuts only what an edit has changed.
---@param edges Edge[]
function Graph:declare(edges)
  local links, kept, now = self.links, self.links:kept(), {}
  local function key_of(edge) return edge.from .. "\n" .. edge.to .. "\n" .. numbers.text(edge.weight or 1) end
  for _, edge in ipairs(edges) do
    now[key_of(edge)] = copy.shallow(edge)
  end
  local before = kept.declared or {}
  for key, edge in next, before do
    if not now[key] then links:cut(edge.from, edge.to) end
  end
  for _, edge in ipairs(edges) do
    if not before[key_of(edge)] then links:link(edge.from, edge.to, edge.weight) end
  end
  kept.declared = edges[1] and now
  for _, lists in ipairs({ kept.out, kept.into }) do
    for node in next, copy.shallow(lists) do
      if type(node) == "string" then self:tidy(node) end
    end
  end
end

---Cuts the links of a node that is no more.
---@param node NodeKey
function Graph:tidy(node)
  if not self:has(node) then self.links:isolate(node) end
end

---@param body Body
---@param at Point
function Graph:place_at(body, at)
  local old = body._cell
  Linked.place_at(self, body, at)
  self:tidy(old)
end

---Whoever has a way to a node sees it, which against a directed link is not the same as being seen from it.
---@param at Point
---@return Body[]
function Graph:onlookers(at)
  local nodes, hops = search.spread(self.links.backward, self:node_of(at), self.run.farthest_sight)
  local kind_named, list = self.run.world.kind_named, {}
  for _, other in ipairs(self:bodies_on(nodes, at)) do
    local sight = kind_named[other.kind].sight
    if sight > 0 and hops[other.node] <= sight then list[#list + 1] = other end
  end
  return list
end

return Graph
