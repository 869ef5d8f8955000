-- Named networks. Each is `w.<name>`, and a mind is told whom its body is linked to.
local Body = require("world.values.body")
local Network = require("world.space.graph.network")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local linking = require("world.space.graph.linking")

---Only functions are handed out, so that world code cannot reach the run through them.
---@param network Network
---@return table
local function handle_of(network)
  local handle, methods = {}, linking.methods(network)
  function methods.near(_, me, hops, kind) return network:near(me, hops, kind) end
  function methods.distance(_, from, to) return network:distance(from, to) end
  for name, method in next, methods do
    handle[name] = function(self, ...)
      if self ~= handle then
        faults.raise("write w." .. network.name .. ":" .. name .. "(…) with a colon, not a dot")
      end
      return method(self, ...)
    end
  end
  return setmetatable(handle, {
    __index = function(_, name) return expect.known("w." .. network.name, "method", name, methods) end,
  })
end

---@param mechanics Mechanics
return function(mechanics)
  mechanics.networks = {}
  for i, declared in ipairs(mechanics.design.networks) do
    local network = Network.new(declared, mechanics.live)
    mechanics.networks[i] = network
    mechanics:offer(declared.name, handle_of(network), declared.place)
    mechanics:on("prepare", function() network.links:prepare(expect.title("network", declared)) end)
    mechanics:on("gone", function(body) network.links:isolate(body.id) end)
    mechanics:on("read", function(me, reading)
      local names = {}
      for n, other in ipairs(not declared.hidden and network:near(me) or {}) do
        names[n] = Body.label(other)
      end
      mechanics.tell(reading, (declared.what or declared.name) .. ": ", mechanics.shortened(names))
    end)
  end
end
