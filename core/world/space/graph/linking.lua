-- What world code does with links: the same methods on `w` in a graph world, and on each named network.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local generators = require("world.space.graph.generators")
local numbers = require("numbers")

local format = string.format

---@class Linkable A graph or a network.
---@field links Links
---@field run Run
---@field weight_rule string what a weight may be
---@field node_of fun(self: Linkable, written: any): NodeKey
---@field live_node_of fun(self: Linkable, written: any): NodeKey refuses one that has gone
---@field end_of fun(self: Linkable, node: NodeKey): any a node as world code is given it
---@field name_of fun(self: Linkable, node: NodeKey): string

local linking = {}

local MOST_LINKS = 2000000
local EDGE = { from = "any", to = "any", weight = "number?" }
---@type table<string, table>
local PATTERNS = copy.shallow(generators)
PATTERNS.edges = { keys = { edges = "list" } }

---@alias Edge { from: NodeKey, to: NodeKey, weight?: number }

---@param graph Linkable
---@param edge Edge
---@param what string
---@param place? Place
local function check(graph, edge, what, place)
  if edge.from == edge.to then
    faults.raise(what .. ": " .. graph:name_of(edge.from) .. " cannot be linked to itself", place)
  end
  if edge.weight ~= nil then expect.value(what .. ": the weight", edge.weight, graph.weight_rule, place) end
end

---@param graph Linkable
---@param written any its ends and weight, in a list or under their keys
---@param what string
---@param node_of fun(written: any, what: string): NodeKey
---@param place? Place
---@return Edge
local function checked_edge(graph, written, what, node_of, place)
  expect.value(what, written, "table", place)
  if written[1] ~= nil then
    expect.value(what, written, "list", place)
    if written[2] == nil or written[4] ~= nil then
      faults.raise(what .. " must hold two ends, and may hold a weight", place)
    end
    written = { from = written[1], to = written[2], weight = written[3] }
  end
  expect.keys(what, written, EDGE, place)
  local edge = { from = node_of(written.from, what), to = node_of(written.to, what), weight = written.weight }
  check(graph, edge, what, place)
  return edge
end

---A list may repeat a link, as one that names each from both ends does, but not with another weight.
---@param graph Linkable
---@param list any[]
---@param how { noun: string, node_of: (fun(written: any, what: string): NodeKey), weight?: number, place?: Place }
---@return Edge[]
function linking.checked_edges(graph, list, how)
  local edges, weights = {}, {}
  for i, written in ipairs(list) do
    local what = format("%s %d", how.noun, i)
    local edge = checked_edge(graph, written, what, how.node_of, how.place)
    edge.weight = edge.weight or how.weight
    local weight = edge.weight or 1
    weights[edge.from] = weights[edge.from] or {}
    local reversed = not graph.links.is_directed and weights[edge.to] and weights[edge.to][edge.from]
    local earlier = weights[edge.from][edge.to] or reversed
    if earlier and earlier ~= weight then
      local ends = graph:name_of(edge.from) .. " and " .. graph:name_of(edge.to)
      local clash =
        format("the weight %s, and an earlier one gave them %s", numbers.text(weight), numbers.text(earlier))
      local fix = reversed and "Keep one, or set directed = true" or "Keep one"
      faults.raise(format("%s gives %s %s. %s", what, ends, clash, fix), how.place)
    end
    edges[i], weights[edge.from][edge.to] = edge, weight
  end
  return edges
end

---In an edge, a number is a position in the list that is being connected, and a name is that of something in it.
---@param graph Linkable
---@param list any[]
---@param nodes NodeKey[]
---@return fun(written: any, what: string): NodeKey
local function end_finder(graph, list, nodes)
  local named = {}
  for i, each in ipairs(list) do
    local name = type(each) == "table" and each.name or each
    if type(name) == "string" then named[name] = nodes[i] end
  end
  return function(written, what)
    if type(written) == "string" then return expect.known(what, "name", written, named) end
    if type(written) ~= "number" then return graph:live_node_of(written) end
    local namesake = named[numbers.text(written)]
    if namesake and namesake ~= nodes[written] then
      local text = numbers.text(written)
      faults.raise(
        format('%s has %s for an end, which is a position in the list. For the name, give "%s"', what, text, text)
      )
    end
    local advice = format("A number is a position in the list, from 1 to %d", #nodes)
    return nodes[written] or faults.raise(what .. " has " .. expect.show(written) .. " for an end. " .. advice)
  end
end

---@param graph Linkable
---@param list any[]
---@return NodeKey[]
local function distinct_nodes(graph, list)
  local nodes, is_listed = {}, {}
  for i = 1, #list do
    local node = graph:live_node_of(list[i])
    if is_listed[node] then faults.raise("connect: " .. graph:name_of(node) .. " is in the list twice") end
    nodes[i], is_listed[node] = node, true
  end
  return nodes
end

---@param graph Linkable
---@param list any
---@param options any
local function connect(graph, list, options)
  expect.value("connect: the first argument", list, "list")
  expect.value("connect: the second argument", options, "table")
  local pattern = expect.known("connect", "type", options.type, PATTERNS)
  local rules = copy.shallow(pattern.keys)
  rules.type, rules.weight = "string", graph.weight_rule .. "?"
  expect.keys("connect", options, rules)
  local nodes, links, weight = distinct_nodes(graph, list), graph.links, options.weight
  if options.edges then
    local how = { noun = "connect: edge", node_of = end_finder(graph, list, nodes), weight = weight }
    for _, edge in ipairs(linking.checked_edges(graph, options.edges, how)) do
      links:link(edge.from, edge.to, edge.weight)
    end
    return
  end

  local count, generator = #nodes, graph.run.generator
  local expected = pattern.links(count + 0.0, options)
  if expected > MOST_LINKS then
    local sizes = numbers.fixed(expected, 0) .. " links, and the most at once is " .. numbers.text(MOST_LINKS)
    faults.raise("connect: this would make " .. sizes .. ". Use fewer nodes, or a lower degree")
  end
  local function forward(a, b) links:link(nodes[a], nodes[b], weight) end
  local function backward(a, b) links:link(nodes[b], nodes[a], weight) end
  if not links.is_directed then return pattern.make(count, options, forward, generator) end
  if pattern == generators.random then
    pattern.make(count, options, forward, generator)
    return pattern.make(count, options, backward, generator)
  end
  pattern.make(count, options, function(a, b)
    forward(a, b)
    backward(a, b)
  end, generator)
end

---@param graph Linkable
---@return table<string, function> methods each takes what it is a method of, and ignores it
function linking.methods(graph)
  local links, methods = graph.links, {}
  function methods.link(_, from, to, weight)
    local edge = { from = graph:live_node_of(from), to = graph:live_node_of(to), weight = weight }
    check(graph, edge, "link")
    links:link(edge.from, edge.to, weight)
  end
  function methods.cut(_, from, to) return links:cut(graph:node_of(from), graph:node_of(to)) end
  function methods.weight(_, from, to) return links:weight(graph:node_of(from), graph:node_of(to)) end
  function methods.degree(_, at) return #links.onward(graph:node_of(at)) end
  function methods.connect(_, list, options) connect(graph, list, options) end
  function methods.links()
    local list = {}
    links:each(function(from, to, weight)
      local link = { from = graph:end_of(from), to = graph:end_of(to), weight = weight }
      list[#list + 1] = link
    end)
    return list
  end
  return methods
end

return linking
