-- Gives world code and minds a space of nodes: its exits and routes, and on a graph, the making and cutting of links.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local linking = require("world.space.graph.linking")

---@param mechanics Mechanics
---@param graph Graph
local function add_graph(mechanics, graph)
  local written, place = mechanics.design.world.space, mechanics.design.world.place
  local where = faults.narrow(place, "links")
  local function named(name, what) return expect.known(what, "node", name, graph.places, where) and name end
  local how = { noun = "space: link", node_of = named, place = where }
  local declared = linking.checked_edges(graph, written.links or {}, how)
  if mechanics.design.affordances[1] and not graph.names[1] then
    faults.raise("an affordance stands on a named node. Give the space `nodes`", mechanics.design.affordances[1].place)
  end

  mechanics:on("prepare", function()
    graph.links:prepare("space")
    graph:declare(declared)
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
  local world = mechanics.design.world
  if world.moves and not (space.moves[1] or next(space.places or {})) then
    faults.raise("this space has no named moves or places for `moves` to give. Leave it out", world.place, "moves")
  end
  mechanics:offer("exits", function(_, at) return space:exits(at) end)
  mechanics:offer("route", function(_, from, to) return space:whole_route(from, to) end)
  function mechanics.exits_told(me)
    local places = mechanics.places
    local function is_known(to) return not places or places:knows(me, places:place_of(to)) end
    return mechanics.shortened(space:exit_names(me, is_known))
  end
  mechanics:on("read", function(me, reading) mechanics.tell(reading, "Links from here: ", mechanics.exits_told(me)) end)
  if space.has_own_nodes then
    add_graph(mechanics, space --[[@as Graph]])
  end
end
