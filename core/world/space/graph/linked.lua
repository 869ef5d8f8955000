-- A space of nodes, which knows only which lead to which. The whole contract follows from that, with distance in hops.
local Space = require("world.space.space")
local copy = require("world.values.copy")
local faults = require("sandbox.faults")
local in_id_order = require("world.values.body").in_id_order
local numbers = require("numbers")
local search = require("world.space.graph.search")

local HUGE = math.huge

---@class Linked: Space
---@field onward Onward
---@field node_of fun(self: Linked, written: any): NodeKey
---@field point_of fun(self: Linked, node: NodeKey): Point
---@field name_of fun(self: Linked, node: NodeKey): string
---@field spot_of? fun(self: Linked, node: NodeKey): number[]?
---@field stand fun(self: Linked, body: Body, node: NodeKey) sets its axes
---@field nodes fun(self: Linked): NodeKey[] all, in order
---@field protected members table<NodeKey, Body[]> those on each node, in id order
local Linked = copy.shallow(Space)
Linked.__index = Linked
Linked.unit, Linked.reach, Linked.is_linked = "hops", 0, true

local NO_ONE = {}

---@generic T
---@param space table
---@param class T
---@return T
function Linked.new(space, class)
  space.present, space.members, space.moves = {}, {}, space.moves or {}
  space.distance = space.distance or function(from, to) return space:distances(from, { to })[1] end
  return setmetatable(space, class)
end

---One search serves them all.
---@param from Point
---@param list Point[]
---@param most? number any that is further counts as out of reach
---@return number[] hops `math.huge` where no links lead
function Linked:distances(from, list, most)
  local nodes, wanted, gaps = {}, {}, {}
  for i = 1, #list do
    local node = self:node_of(list[i])
    nodes[i], wanted[node] = node, true
  end
  local _, hops = search.spread(self.onward, self:node_of(from), most or HUGE, wanted)
  for i = 1, #list do
    gaps[i] = hops[nodes[i]] or HUGE
  end
  return gaps
end

---@param from Point
---@param to Point
---@param radius number
---@return boolean
function Linked:is_within(from, to, radius) return self:distances(from, { to }, radius)[1] <= radius end

---@return boolean
function Linked:visible() return true end

---Places and items are seen as far off as bodies are.
---@param me Body
---@param at Point
---@return boolean
function Linked:is_in_view(me, at) return self:is_within(me, at, self.run.world.kind_named[me.kind].sight) end

---@param vision { range?: number, radius?: integer }
---@param place Place
---@return number?
function Linked:limit_view(vision, place)
  if vision.range then
    faults.raise("vision: this space has no side to take a share of. Give a radius", place, "range")
  end
  return vision.radius
end

---@return table
function Linked:senses() return { form = "measured", position = { "degree" }, way = { "distance", "underfoot" } } end

---A count has no bound, so n is given as n / (n + 1).
---@param me Point
---@param at? Point
---@return number[]
function Linked:sense(me, at)
  local count = at and self.distance(me, at) or #self.onward(self:node_of(me))
  return { 1 - 1 / (count + 1), at and (count <= self.reach and 1 or 0) }
end

---@param nodes NodeKey[]
---@param except any
---@param kind? string
---@return Body[] bodies in id order
---@protected
function Linked:bodies_on(nodes, except, kind)
  -- Made with room for a few, since growing a list costs more than making it.
  local found = { nil, nil, nil, nil, nil, nil, nil, nil }
  local count, members, last_id, is_sorted = 0, self.members, 0, true
  for n = 1, #nodes do
    local here = members[nodes[n]] or NO_ONE
    for i = 1, #here do
      local other = here[i]
      if other ~= except and (not kind or other.kind == kind) then
        local id = other.id
        if id < last_id then is_sorted = false end
        count, last_id = count + 1, id
        found[count] = other
      end
    end
  end
  return is_sorted and found or in_id_order(found)
end

---@param at Point
---@param radius number
---@param kind? string
---@return Body[]
function Linked:near(at, radius, kind)
  return radius >= 0 and self:bodies_on(search.spread(self.onward, self:node_of(at), radius), at, kind) or {}
end

---@param at Point
---@return Exit[]
function Linked:exits(at)
  local exits, nodes, weights = {}, self.onward(self:node_of(at))
  for i, node in ipairs(nodes) do
    exits[i] = { to = self:point_of(node), cost = weights and weights[node] or 1 }
  end
  return exits
end

---@param at Point
---@param is_known fun(to: Point): boolean
---@return string[] words for each exit, with its cost if that is not 1
function Linked:exit_names(at, is_known)
  local names = {}
  for i, exit in ipairs(self:exits(at)) do
    local cost = exit.cost ~= 1 and " (" .. numbers.text(exit.cost) .. ")" or ""
    local destination = is_known(exit.to) and self:name_of(self:node_of(exit.to)) or "somewhere unknown"
    names[i] = (exit.name and exit.name .. " to " or "") .. destination .. cost
  end
  return names
end

---@param from Point
---@param goals Point[]
---@return Exit?
function Linked:route(from, goals)
  local is_goal = {}
  for _, goal in ipairs(goals) do
    is_goal[self:node_of(goal)] = true
  end
  local way, best = search.cheapest(self.onward, self:node_of(from), is_goal), nil
  for _, exit in ipairs(way and way[1] and self:exits(from) or {}) do
    ---@cast way NodeKey[]
    if self:node_of(exit.to) == way[1] and not (best and best.cost <= exit.cost) then best = exit end
  end
  return best
end

---@param from Point
---@param to Point
---@return Point[]? way each location after `from`; nothing if no links lead there
---@return number? cost
function Linked:whole_route(from, to)
  local nodes, cost = search.cheapest(self.onward, self:node_of(from), { [self:node_of(to)] = true })
  if not nodes then return nil end
  local way = {}
  for i, node in ipairs(nodes) do
    way[i] = self:point_of(node)
  end
  return way, cost
end

---@param body Body
---@param node NodeKey
---@protected
function Linked:file(body, node)
  self:stand(body, node)
  body._cell = node
  if not body.alive then return end
  local here = self.members[node]
  if not here then
    self.members[node] = { body }
    return
  end
  local at = #here + 1
  while at > 1 and here[at - 1].id > body.id do
    at = at - 1
  end
  table.insert(here, at, body)
end

---@param body Body
function Linked:remove(body)
  local here = self.members[body._cell] or NO_ONE
  for i = #here, 1, -1 do
    if here[i] == body then
      table.remove(here, i)
      break
    end
  end
  if not here[1] then self.members[body._cell] = nil end
end

---@param body Body
---@param at Point
function Linked:place_at(body, at)
  local node = self:node_of(self:checked_point(at))
  self:remove(body)
  self:file(body, node)
  if body._toward then
    body._toward, body._spent = nil, nil
  end
end

---An exit takes as many steps as it costs. Until the last, the body is where it was, and may think better of it.
---@param body Body
---@param exit Exit
function Linked:walk(body, exit)
  local node = self:node_of(exit.to)
  local spent = (body._toward == node and body._spent or 0) + 1
  if spent >= exit.cost then return self:place_at(body, exit.to) end
  body._toward, body._spent = node, spent
end

---@param body Body
---@param ... any
function Linked:place(body, ...) self:place_at(body, self:point({ ... })) end

---@param ... any
---@return boolean
function Linked:contains(...) return self:holds(self:point({ ... })) end

---@param written any one location, or a list of them
---@param _ string
---@param place Place
---@return Point[]
function Linked:checked_points(written, _, place)
  local points = {}
  local is_list = type(written[1]) == "table" or #written > #self.axes
  for i, each in ipairs(is_list and written or { written }) do
    points[i] = self:checked_point(each, faults.narrow(place, "at"))
  end
  return points
end

---@param body Body
---@param generator Generator
function Linked:wander(body, generator)
  local nodes = self.onward(body._cell)
  if nodes[1] then self:place_at(body, self:point_of(nodes[generator.below(#nodes) + 1])) end
end

---@param body Body
---@param target Point
function Linked:approach(body, target)
  local exit = self:route(body, { target })
  if exit then self:walk(body, exit) end
end

---@param method string
---@param advice string
---@return function
local function refusal(method, advice)
  return function() faults.raise("w:" .. method .. " needs directions, and this space has only links. " .. advice) end
end

Linked.move = refusal("move", "Use w:place, w:approach or w:wander")
Linked.offset = refusal("offset", "Use w:distance or w:route")
Linked.survey = refusal("survey", "Use w:near")

---@param _ string
---@param what string
---@param place Place
function Linked:ruler(_, what, place) faults.raise(what .. ": links have no metric. Drop it", place, "metric") end

return Linked
