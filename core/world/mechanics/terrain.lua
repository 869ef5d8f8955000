-- Walls that are built and removed, doors that close, and ground that is slow to cross.
-- `kept.terrain` holds what a run has changed: by cell, whether it is a wall, and the name of its ground or false.
local areas = require("world.space.areas")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local terrain = require("world.space.terrain")

---@class MapChanges
---@field grounds Declaration[] those that were declared, and those of a Tiled map
---@field swing fun(door: Landmark, is_open: boolean)
---@field restore fun() makes the map what `kept` says that it is
---@field is_movable fun(cell: integer): any whether a wall there is a door, or of the run's own making

local HIGHEST_COST = 100

---@param mechanics Mechanics
---@return Declaration[] grounds
---@return table<integer, Ground> by_cell
local function lay_grounds(mechanics)
  local space, declared, by_cell, all = mechanics.world.space, copy.by_name(mechanics.design.grounds), {}, {}
  local function lay(ground, pieces)
    if ground.cost > HIGHEST_COST then
      local limit = string.format(" costs more than %d. Lower it, or make it a wall", HIGHEST_COST)
      faults.raise(expect.title("ground", ground) .. limit, ground.place, "cost")
    end
    ground.cost = math.floor(ground.cost)
    for _, points in ipairs(pieces) do
      for _, point in ipairs(points) do
        by_cell[space:cell_of(point)] = ground
      end
    end
  end
  for _, patch in ipairs(space.costly or {}) do
    if not declared[patch.name] then
      declared[patch.name] = { name = patch.name, cost = patch.cost, place = patch.place }
      all[#all + 1] = declared[patch.name]
    end
    lay(declared[patch.name], { patch.points })
  end
  mechanics.problems:each(mechanics.design.grounds, function(ground)
    local what = expect.title("ground", ground)
    areas.expect_grid(space, what, ground.place)
    local pieces, regions = areas.found(space, ground, what)
    for _, region in ipairs(regions) do
      pieces[#pieces + 1] = region.points
    end
    lay(ground, pieces)
    all[#all + 1] = ground
  end)
  return all, by_cell
end

---@param mechanics Mechanics
---@param doors Landmark[]
---@return table<integer, Landmark> by_cell
local function hang_doors(mechanics, doors)
  local space, by_cell = mechanics.world.space, {}
  space.walls = copy.shallow(space.walls or {})
  for _, door in ipairs(doors) do
    for cell in next, door.cells do
      if by_cell[cell] then
        faults.raise('"' .. door.name .. '" and "' .. by_cell[cell].name .. '" overlap. Move one', door.declared.place)
      end
      by_cell[cell], space.walls[cell] = door, not door.state.open or nil
    end
  end
  return by_cell
end

---@param mechanics Mechanics
return function(mechanics)
  local space, run, doors = mechanics.world.space, mechanics.live, {}
  local grounds, drawn_grounds = lay_grounds(mechanics)
  if not (space.cells and #space.axes == 2) then return end
  for _, landmark in ipairs(mechanics.places.landmarks.list) do
    if landmark.sort == "door" then doors[#doors + 1] = landmark end
  end
  local ground_named, door_at = copy.by_name(grounds), hang_doors(mechanics, doors)
  terrain.draw(space, drawn_grounds)
  if grounds[1] then terrain.slow_walking(space) end

  local function changes()
    run.kept.terrain = run.kept.terrain or { walls = {}, grounds = {} }
    return run.kept.terrain
  end
  local function set_wall(cell, is_wall)
    if terrain.set_wall(space, cell, is_wall) then
      mechanics:run("rebuilt", (space --[[@as Shape]]):point_of(cell))
    end
  end
  local function swing(door, is_open)
    changes()
    for cell in next, door.cells do
      set_wall(cell, not is_open)
    end
  end
  mechanics.map = { grounds = grounds, swing = swing } ---@diagnostic disable-line: missing-fields

  local function cell_of(method, written)
    expect.value(method .. ": the first argument", written, "table")
    return areas.checked_cell(space, written, method)
  end
  local function offer_walling(method, is_wall)
    mechanics:offer(method, function(_, written)
      local cell = cell_of("w:" .. method, written)
      if door_at[cell] then
        faults.raise("w:" .. method .. ': "' .. door_at[cell].name .. '" is there. Set its `open`')
      end
      changes().walls[cell] = is_wall
      set_wall(cell, is_wall)
    end)
  end
  offer_walling("build_wall", true)
  offer_walling("remove_wall", false)
  mechanics:offer("ground_at", function(_, written)
    local ground = space.terrain.grounds[cell_of("w:ground_at", written)]
    return ground and ground.name
  end)
  mechanics:offer("set_ground", function(_, written, name)
    local cell = cell_of("w:set_ground", written)
    terrain.set_ground(space, cell, name ~= nil and expect.known("w:set_ground", "ground", name, ground_named) or nil)
    changes().grounds[cell] = name or false
  end)

  -- The order counts for nothing, since each cell is set once. A ground that an edit has dropped is plain floor.
  function mechanics.map.restore()
    local kept = run.kept.terrain
    if not kept then return end
    for cell, is_wall in next, kept.walls do
      if not door_at[cell] then terrain.set_wall(space, cell, is_wall) end
    end
    for cell, name in next, kept.grounds do
      terrain.set_ground(space, cell, ground_named[name])
    end
    for cell, door in next, door_at do
      terrain.set_wall(space, cell, not door.object.open)
    end
  end
  function mechanics.map.is_movable(cell) return door_at[cell] or run.kept.terrain and run.kept.terrain.walls[cell] end
  mechanics:on("prepare", mechanics.map.restore)
  mechanics:on("draw", function(draw)
    for cell, ground in next, space.terrain.grounds do
      if not space.walls[cell] then
        draw((space --[[@as Shape]]):point_of(cell), ground.glyph or "~")
      end
    end
  end)
end
