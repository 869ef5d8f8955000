-- The walls and ground of a map as they now stand. A run keeps only what it has changed, and this is made from that.
-- Runs and lanes share the terrain that was drawn, with its routes, and each copies it before its own first change.
local copy = require("world.values.copy")
local walls = require("world.space.walls")

---@class Ground
---@field name string
---@field glyph? string
---@field cost integer the ticks that it takes to walk off one of its cells

---@class Terrain
---@field walls table<integer, true> by cell
---@field corners table<integer, true>|false
---@field grounds table<integer, Ground> by cell, where the floor is not plain
---@field routes? Routes those that have been found across it
---@field is_shared? boolean whether something else counts on its staying as it is

local terrain = {}

---Takes the space's walls, as they are now, for those that every episode starts with.
---@param space Space
---@param grounds table<integer, Ground>
function terrain.draw(space, grounds)
  space.walls = space.walls or {}
  space.corners = walls.corners(space --[[@as Shape]]) or false
  space.drawn = { walls = space.walls, corners = space.corners, grounds = grounds, is_shared = true }
  space.terrain = space.drawn
end

---@param space Space
---@return Terrain own one that may be changed, and that has forgotten its routes
local function changing(space)
  local own = space.terrain --[[@as Terrain]]
  if own.is_shared then
    own = {
      walls = copy.shallow(own.walls),
      corners = own.corners and copy.shallow(own.corners),
      grounds = copy.shallow(own.grounds),
    }
    space.terrain, space.walls, space.corners = own, own.walls, own.corners
  end
  own.routes = nil
  return own
end

---@param space Space
---@param cell integer
---@param is_wall boolean
---@return boolean has_changed
function terrain.set_wall(space, cell, is_wall)
  if (space.walls[cell] == true) == is_wall then return false end
  local own = changing(space)
  own.walls[cell] = is_wall or nil
  own.corners = walls.corners_after(space --[[@as Shape]], cell) or false
  space.corners = own.corners
  return true
end

---@param space Space
---@param cell integer
---@param ground? Ground plain floor by default
function terrain.set_ground(space, cell, ground)
  if space.terrain.grounds[cell] ~= ground then changing(space).grounds[cell] = ground end
end

---Spends one of a body's steps on the ground that it stands on.
---@param space Space
---@param body Body
---@return boolean is_held_back whether that ground takes more
function terrain.holds_back(space, body)
  local ground = space.terrain.grounds[body._cell]
  local spent = (body._slowed_at == body._cell and body._slowed or 0) + 1
  if ground and spent < ground.cost then
    body._slowed, body._slowed_at = spent, body._cell
    return true
  end
  if body._slowed then
    body._slowed, body._slowed_at = nil, nil
  end
  return false
end

---Makes every way of walking heed the ground. A space with none keeps its quicker methods.
---@param space Space
function terrain.slow_walking(space)
  for _, method in ipairs({ "walk", "wander", "approach" }) do
    local unhindered = space[method]
    space[method] = function(_, body, how)
      if not terrain.holds_back(space, body) then unhindered(space, body, how) end
    end
  end
  space.has_grounds = true
end

return terrain
