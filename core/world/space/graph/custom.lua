-- A space that a world declares. It lists its locations and the exits from each, and may say more.
-- The world's functions are given copies of locations, and never the space, which leads to the whole run.
local Linked = require("world.space.graph.linked")
local Space = require("world.space.space")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local numbers = require("numbers")
local in_id_order = require("world.values.body").in_id_order

local concat = table.concat

---@class Custom: Linked Its nodes are places in the list of locations.
---@field private declared Declaration
---@field private options table
---@field private locations Point[]
---@field private index table nodes, under each axis's value in turn
local Custom = copy.shallow(Linked)
Custom.__index = Custom
Custom.calls_world = true

local EXIT = { to = "table", cost = "positive?", name = "string?" }
-- Bodies, items and sites have these beside their axes.
-- stylua: ignore
local NO_AXIS = copy.set({
  "id", "kind", "alive", "name", "called", "profile", "persona", "mind", "model", "temperature", "player", "away",
  "busy", "doing", "item", "age", "tags", "holder", "gone", "users",
})
local MOST_LOCATIONS, TRIES = 1000000, 32

---@param declared Declaration
---@param axes string[]
local function check_axes(declared, axes)
  local what, is_taken = expect.title("space", declared), copy.shallow(NO_AXIS)
  if not axes[1] then faults.raise(what .. " needs an axis", declared.place, "axes") end
  for _, axis in ipairs(axes) do
    expect.value(what .. ": each axis", axis, "name", declared.place, "axes")
    if is_taken[axis] then
      faults.raise(what .. ': "' .. axis .. '" is taken. Rename that axis', declared.place, "axes")
    end
    is_taken[axis] = true
  end
end

---@param space Custom
---@param what string
---@private
function Custom.list_locations(space, what)
  local declared, axes = space.declared, space.axes
  local listed = declared.locations(space.options)
  expect.value(what .. ": what `locations` returns", listed, "list", declared.place, "locations")
  if not listed[1] or listed[MOST_LOCATIONS + 1] then
    faults.raise(what .. " must have from 1 to " .. numbers.text(MOST_LOCATIONS) .. " locations", declared.place)
  end
  local where = faults.narrow(declared.place, "locations")
  for node, written in ipairs(listed) do
    expect.value(what .. ": each location", written, "table", where)
    local at, branch = space:point(written), space.index
    for i, axis in ipairs(axes) do
      expect.value(what .. ": each location's " .. axis, at[axis], "number", where)
      if i == #axes and branch[at[axis]] then
        faults.raise(what .. " lists " .. space:written(at) .. " twice", where)
      end
      branch[at[axis]] = branch[at[axis]] or i < #axes and {} or node
      branch = branch[at[axis]]
    end
    space.locations[node] = at
    if written.name ~= nil then
      expect.value(what .. ": a location's name", written.name, "filled", where)
      space.places[written.name] = space.places[written.name] or {}
      table.insert(space.places[written.name], at)
    end
  end
end

---@param written table
---@param declared Declaration
---@return Custom
function Custom.new(written, declared)
  local what = expect.title("space", declared)
  local space = { type = declared.name, axes = expect.list_of(declared.axes), locations = {}, index = {}, places = {} }
  space.declared, space.opaque, space.moves = declared, declared.visible ~= nil, {}
  space.options = copy.read_only(
    written,
    function(key)
      faults.raise(what .. ": the option " .. expect.show(key) .. " cannot be changed. Keep what changes in w.state")
    end
  )
  check_axes(declared, space.axes)
  for i, name in ipairs(expect.list_of(declared.moves)) do
    space.moves[i] = { name = name, what = "go " .. string.lower(name) }
  end
  function space.onward(node) return space:neighbours(node) end
  if declared.distance then
    space.unit = "steps"
    function space.distance(from, to)
      local gap = declared.distance(space:point(from), space:point(to), space.options)
      expect.value(what .. ": what `distance` returns", gap, "size", declared.place, "distance")
      return gap
    end
  end
  Linked.new(space, Custom):list_locations(what)
  space.text = declared.name .. ", with " .. numbers.text(#space.locations) .. " locations"
  return space
end

---@param written any
---@return Point
function Custom:point(written)
  if type(written) ~= "table" then expect.value("a location", written, "table") end
  local at = {}
  for i, axis in ipairs(self.axes) do
    at[axis] = written[axis] or written[i]
  end
  return at
end

---@param written table
---@return integer? node
function Custom:cell_of(written)
  local branch = self.index
  for i, axis in ipairs(self.axes) do
    branch = branch and branch[written[axis] or written[i] or false]
  end
  return branch
end

---@param at Point
---@return string
---@private
function Custom:written(at) return concat(expect.shown(self:coordinates(at)), ",") end

---@param written any
---@param place? Place
---@return integer
function Custom:node_of(written, place)
  local node = type(written) == "table" and self:cell_of(written)
  if node then return node end
  local at, what = self:point(written), expect.title("space", self.declared)
  for _, axis in ipairs(self.axes) do
    expect.value("the " .. axis .. " of a location in " .. what, at[axis], "number", place)
  end
  faults.raise(what .. " has no location " .. self:written(at) .. ". Ask w:inside first", place)
  return 0
end

---@param node integer
---@return Point
function Custom:point_of(node) return copy.shallow(self.locations[node]) end

---@param body Body
---@param node integer
function Custom:stand(body, node)
  for axis, value in next, self.locations[node] do
    body[axis] = value
  end
end

---@param written any
---@param place? Place
---@return Point
function Custom:checked_point(written, place) return self:point_of(self:node_of(written, place)) end

---@param at Point
---@return boolean
function Custom:holds(at) return self:cell_of(at) ~= nil end

---@return integer[]
function Custom:nodes()
  local nodes = {}
  for node = 1, #self.locations do
    nodes[node] = node
  end
  return nodes
end

---@param at Point
---@return Exit[]
function Custom:exits(at)
  local declared, exits = self.declared, {}
  local what, place = expect.title("space", declared) .. ": an exit", declared.place
  local listed = declared.exits(self:checked_point(at), self.run.w, self.options)
  expect.value("what `exits` returns", listed, "list", place, "exits")
  for i, exit in ipairs(listed) do
    expect.keys(what, exit, EXIT, place)
    if exit.name then expect.known(what, "move", exit.name, copy.by_name(self.moves), place) end
    exits[i] = { to = self:checked_point(exit.to, place), cost = exit.cost or 1, name = exit.name }
  end
  return exits
end

---@param at Point
---@param move Move
---@return Point destination, boolean obstructed, number? cost
function Custom:take(at, move)
  for _, exit in ipairs(self:exits(at)) do
    if exit.name == move.name then return exit.to, false, exit.cost end
  end
  return at, true
end

---@param node integer
---@return integer[] nodes each once, and never itself
---@return table<integer, number> weights
---@private
function Custom:neighbours(node)
  local nodes, weights = {}, {}
  for _, exit in ipairs(self:exits(self.locations[node])) do
    local other = self:node_of(exit.to)
    if other ~= node and not weights[other] then nodes[#nodes + 1] = other end
    weights[other] = math.min(exit.cost, weights[other] or exit.cost)
  end
  return nodes, weights
end

---@param from Point
---@param to Point
---@return boolean
function Custom:visible(from, to)
  local visible = self.declared.visible
  return not visible or not not visible(self:point(from), self:point(to), self.run.w, self.options)
end

---@param at Point
---@return string
function Custom:describe(at)
  local declared = self.declared
  if not declared.describe then return self:written(at) end
  local words = declared.describe(self:point(at), self.options)
  expect.value("what `describe` returns", words, "string", declared.place, "describe")
  return words
end

---@param node integer
---@return string
function Custom:name_of(node) return self:describe(self.locations[node]) end

---@param node integer
---@return number[]? spot where the viewer draws it, if the world says
function Custom:spot_of(node)
  local declared = self.declared
  if not declared.draw then return nil end
  local x, y = declared.draw(self:point_of(node), self.options)
  expect.value("the x that `draw` returns", x, "number", declared.place, "draw")
  expect.value("the y that `draw` returns", y, "number", declared.place, "draw")
  return { x, y }
end

---@param from Point
---@param list Point[]
---@param most? number
---@return number[]
function Custom:distances(from, list, most)
  return (self.declared.distance and Space or Linked).distances(self, from, list, most)
end

---@param is_wanted fun(body: Body, kind: Kind): boolean
---@return Body[] living in id order
---@private
function Custom:everyone(is_wanted)
  local found = {}
  for _, kind in ipairs(self.kinds) do
    for _, body in ipairs(kind.bodies) do
      if body.alive and is_wanted(body, kind) then found[#found + 1] = body end
    end
  end
  return in_id_order(found)
end

---@param at Point
---@param radius number
---@param kind? string
---@return Body[]
function Custom:near(at, radius, kind)
  if not self.declared.distance then return Linked.near(self, at, radius, kind) end
  return self:everyone(
    function(other) return other ~= at and (not kind or other.kind == kind) and self.distance(at, other) <= radius end
  )
end

---Neither exits nor sight need go both ways, so each body is asked.
---@param at Point
---@return Body[]
function Custom:onlookers(at)
  return self:everyone(
    function(other, kind) return other ~= at and kind.sight > 0 and self:sees(other, at, kind.sight) end
  )
end

---@param generator Generator
---@return Point?
function Custom:empty_cell(generator)
  local count = #self.locations
  for _ = 1, TRIES do
    local node = generator.below(count) + 1
    if not self.members[node] then return self:point_of(node) end
  end
  local empty = {}
  for node = 1, count do
    if not self.members[node] then empty[#empty + 1] = node end
  end
  return empty[1] and self:point_of(empty[generator.below(#empty) + 1])
end

---@param body Body
---@param uniform fun(): number
function Custom:enter(body, uniform)
  local is_placed = next(self:point(body)) ~= nil
  self:file(body, is_placed and self:node_of(body) or math.floor(uniform() * #self.locations) + 1)
end

return Custom
