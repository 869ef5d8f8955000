-- A digest for each tick, of what that tick changed. Two runs that begin in equal states stay equal for just as long as
-- their trails do. Most of a state stands still, so this costs much less than a digest of all of it.
local digest = require("world.values.digest")
local flat_state = require("world.save.flat_state")

local type = type

local NONE = {}

---@class Trail
---@field run Run
---@field copies table[] of the last state: three lists for each node, each with its `count`
---@field digests string[]
local Trail = {}
Trail.__index = Trail

---Brings the copy at `place` up to date, and adds a node to `changes` if it had to.
---@param copies table[]
---@param place integer
---@param values any[]
---@param changes Node[]
local function compare(copies, place, values, changes)
  local copy, count, changed, length = copies[place], #values, nil, 0
  if not copy then
    copy = { count = 0 }
    copies[place] = copy
  end
  for i = 1, count do
    local value, old = values[i], copy[i]
    if value ~= old and not (type(value) == "table" and type(old) == "table" and value[1] == old[1]) then
      changed, length = changed or {}, length + 2
      changed[length - 1], changed[length], copy[i] = i, value, value
    end
  end
  if not changed and count == copy.count then return end
  copy.count = count
  changes[#changes + 1] = { list = { place, count }, pairs = changed or NONE }
end

---@param trail Trail
---@return Node[]
local function changes_of(trail)
  local nodes, copies = flat_state.flatten(trail.run).nodes, trail.copies
  local changes = { { list = { #nodes }, pairs = NONE } }
  for index, node in ipairs(nodes) do
    compare(copies, 3 * index - 2, node.list, changes)
    compare(copies, 3 * index - 1, node.pairs, changes)
    compare(copies, 3 * index, node.metatable or NONE, changes)
  end
  return changes
end

---@param run Run
---@return Trail
function Trail.new(run)
  local trail = setmetatable({ run = run, copies = {}, digests = {} }, Trail)
  changes_of(trail)
  return trail
end

function Trail:add_tick() self.digests[#self.digests + 1] = digest(changes_of(self)) end

return Trail
