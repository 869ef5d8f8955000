-- A named network: links between bodies that have nothing to do with where they stand, such as who knows whom.
local Body = require("world.values.body")
local Links = require("world.space.graph.links")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local search = require("world.space.graph.search")

---@class Network: Linkable Its nodes are bodies' ids.
---@field name string
---@field is_hidden? boolean
local Network = { weight_rule = "number" }
Network.__index = Network

---@param declaration Declaration
---@param run Run
---@return Network
function Network.new(declaration, run)
  local network = setmetatable({ name = declaration.name, is_hidden = declaration.hidden, run = run }, Network)
  network.links = Links.new(declaration.name, network, declaration.directed)
  return network
end

---@param body any
---@return integer
function Network:node_of(body)
  if not Body.is(body) then expect.value("each member of w." .. self.name, body, "body") end
  return body.id
end

---@param body any
---@return integer
function Network:live_node_of(body)
  local id = self:node_of(body)
  if not body.alive then faults.raise(Body.name(body) .. " has gone, and cannot be linked") end
  return id
end

---@param id integer
---@return Body
function Network:end_of(id) return self.run.by_id[id] end

---@param id integer
---@return string
function Network:name_of(id) return Body.label(self:end_of(id)) end

---@param me Body
---@param hops? number 1 by default
---@param kind? string
---@return Body[] others in id order
function Network:near(me, hops, kind)
  local id, found, by_id = self:node_of(me), {}, self.run.by_id
  expect.value("w." .. self.name .. ":near: the second argument", hops, "limit?")
  if kind then expect.known("w." .. self.name .. ":near", "kind", kind, self.run.world.kind_named) end
  local is_direct = (hops or 1) == 1
  for _, node in ipairs(is_direct and self.links.onward(id) or search.spread(self.links.onward, id, hops or 1)) do
    local other = by_id[node]
    if node ~= id and other.alive and (not kind or other.kind == kind) then found[#found + 1] = other end
  end
  return is_direct and found or Body.in_id_order(found)
end

---@param from Body
---@param to Body
---@return number hops `math.huge` where no links lead
function Network:distance(from, to)
  local goal = self:node_of(to)
  local _, hops = search.spread(self.links.onward, self:node_of(from), math.huge, { [goal] = true })
  return hops[goal] or math.huge
end

return Network
