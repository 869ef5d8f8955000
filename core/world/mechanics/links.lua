-- Gives world code and minds a space of nodes: its exits and routes, and on a graph, the making and cutting of links.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local linking = require("world.space.graph.linking")

---@param mechanics Mechanics
---@param graph Graph
local function add_graph(mechanics, graph)
  local written, place = mechanics.design.world.space, mechanics.design.world.place
  local where, declared = faults.narrow(place, "links"), {}
  local function named(name, what) return expect.known(what, "node", name, graph.places, where) and name end
  for i, edge in ipairs(written.links or {}) do
    declared[i] = linking.checked_edge(graph, edge, string.format("space: link %d", i), named, where)
  end
  if mechanics.design.affordances[1] and not graph.names[1] then
    faults.raise("an affordance stands on a named node. Give the space `nodes`", mechanics.design.affordances[1].place)
  end

  mechanics:on("prepare", function()
    for _, edge in ipairs(graph.links:prepare("space") and declared or {}) do
      graph.links:link(edge.from, edge.to, edge.weight)
    end
  end)
  mechanics:on("gone", function(body)
    graph:tidy(body.id)
    graph:tidy(body.node)
  end)
  for name, method in next, linking.methods(graph) do
    mechanics:offer(name, method)
  end
end

---@param mechanics Mechanics
return function(mechanics)
  local space = mechanics.world.space --[[@as Linked]]
  mechanics:offer("exits", function(_, at) return space:exits(at) end)
  mechanics:offer("route", function(_, from, to) return space:whole_route(from, to) end)
  mechanics:on("read", function(me, reading)
    local names = {}
    for i, exit in ipairs(space:exits(me)) do
      local weight = exit.cost ~= 1 and " (" .. expect.show(exit.cost) .. ")" or ""
      names[i] = (exit.name and exit.name .. " to " or "") .. space:name_of(space:node_of(exit.to)) .. weight
    end
    mechanics.tell(reading, "Links from here: ", mechanics.shortened(names))
  end)
  if space.has_own_nodes then
    add_graph(mechanics, space --[[@as Graph]])
  end
end
