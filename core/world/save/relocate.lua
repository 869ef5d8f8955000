-- Fits all that has a location in a save to a space that a patch has resized or walled.
local Body = require("world.values.body")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local names = require("world.save.names")
local outline = require("world.save.outline")
local patch = require("world.save.patch")
local resize = require("world.space.resize")

local relocate = {}

local NONE = {}

---Moves all that has coordinates. What is kept by cell follows in `relocate.things`.
---@param loading Loading
---@param offset number[]
function relocate.shift(loading, offset)
  local kept = loading.run.kept
  ---@type table[][]
  local lists = { loading.bodies, kept.items and kept.items.list or NONE, (loading.start or NONE).bodies }
  for _, by_name in ipairs({ kept.sites or NONE, loading.old.sites }) do
    for _, sites in next, by_name do
      lists[#lists + 1] = sites
    end
  end
  for _, landmark in next, loading.old.landmarks do
    lists[#lists + 1] = { landmark.at }
  end
  for _, pending in ipairs(kept.queries or NONE) do
    for _, value in next, pending.args do
      -- A body is among the others already.
      local points = type(value) == "table" and (value[1] and value or { value }) or NONE
      if type(points[1]) == "table" and not points[1].id then lists[#lists + 1] = points end
    end
  end
  loading.offset = loading.offset or {}
  for i, axis in ipairs(loading.run.world.space.axes) do
    loading.offset[i] = (loading.offset[i] or 0) + offset[i]
    for _, list in ipairs(lists) do
      for _, point in next, list do
        if type(point) == "table" and type(point[axis]) == "number" then point[axis] = point[axis] + offset[i] end
      end
    end
  end
end

---A map that has grown to the west or north has moved what was on it. Its walls say how far.
---@param loading Loading
function relocate.follow_map(loading)
  local space, done = loading.run.world.space, loading.offset
  local is_held_still = done and done[1] == 0 and done[2] == 0
  if not (loading.old.walls and space.drawn) or loading.saved.space == space.text or is_held_still then return end
  done = done or { 0, 0 }
  local x, y = resize.offset_of(space --[[@as Shape]], loading.saved.space, loading.old.walls, done)
  if not (x and y) then return end
  relocate.shift(loading, { x - done[1], y - done[2] })
  local text = "the old map is now at " .. expect.show(x) .. "," .. expect.show(y) .. ", and all on it has moved along"
  table.insert(loading.patch.adjusted, text .. ". Coordinates in the world's own state have not")
end

---Where walls do not tell, places that have moved may mean that the rest should have.
---@param loading Loading
local function note_moved_places(loading)
  local space, moved = loading.run.world.space, {}
  for _, name in ipairs(space.size and keys.sorted(loading.old.landmarks) or NONE) do
    local new = loading.new.landmarks[name]
    if new and not outline.is_same(new.at, loading.old.landmarks[name].at) then moved[#moved + 1] = name end
  end
  if not moved[1] then return end
  local text = "the patch moves " .. patch.listed(moved) .. ", and whoever was there has stayed behind. "
  table.insert(loading.patch.missed, text .. "If the whole map has moved, use save:shift in a migration")
end

---@param t? table by cell
---@param new_cell fun(cell: integer): integer?
---@return table?
local function recelled(t, new_cell)
  local moved = t and {}
  for cell, value in next, t or NONE do
    local new = new_cell(cell)
    if new then moved[new] = value end
  end
  return moved
end

---@param loading Loading
local function resize_space(loading)
  local space, kept, old_text = loading.run.world.space, loading.run.kept, loading.saved.space
  if old_text == space.text and not loading.offset then return end
  if old_text ~= space.text then
    local corner = space.size and not loading.offset and ", and all keeps its coordinates" or ""
    table.insert(loading.patch.adjusted, "the space was " .. old_text .. ". It is now " .. space.text .. corner)
  end
  loading.is_resized = true
  note_moved_places(loading)
  for _, body in ipairs(loading.bodies) do
    body._slowed, body._slowed_at, body._toward, body._spent = nil, nil, nil, nil
    body._surveyed = nil
  end
  if not space.cells then return end
  local new_cell = resize.cell_mapper(space --[[@as Shape]], old_text, loading.offset)
  loading.new_cell = new_cell
  if kept.lasting then kept.lasting.visits = recelled(kept.lasting.visits, new_cell) end
  if kept.terrain then
    kept.terrain =
      { walls = recelled(kept.terrain.walls, new_cell), grounds = recelled(kept.terrain.grounds, new_cell) }
  end
end

---@param space Space
---@param points Point[]
---@return string
local function described(space, points)
  local texts = {}
  for i, point in ipairs(points) do
    texts[i] = space.has_own_nodes and tostring(point.node) or table.concat(expect.shown(space:coordinates(point)), ",")
  end
  return table.concat(texts, " and ")
end

---An affordance goes where the patch has put it, unless the run has moved it.
---@param loading Loading
local function follow_sites(loading)
  local space, sites = loading.run.world.space, loading.run.kept.sites or NONE
  for _, name in ipairs(space.is_one_room and NONE or keys.sorted(loading.new.sites)) do
    local old, held = loading.old.sites[name], sites[name] and described(space, sites[name])
    local new = described(space, loading.new.sites[name])
    if held and held ~= new and not outline.is_same(old, loading.new.sites[name]) then
      local title = 'the affordance "' .. name .. '"'
      if old and held ~= described(space, old) or loading.old.is_partial then
        local advice = '. Use save:drop("affordance", "' .. name .. '") in a migration to lay it out again'
        table.insert(
          loading.patch.missed,
          title .. " is now at " .. new .. ", and the save has it at " .. held .. advice
        )
      else
        sites[name] = nil
        table.insert(loading.patch.adjusted, title .. " has moved from " .. held .. " to " .. new)
      end
    end
  end
end

---A wall that the run built, or a door, may have closed on something. That is as it was, and it stays.
---@param run Run
---@param point Point
---@return boolean
local function can_stay(run, point)
  local space, map = run.world.space, run.world.mechanics and run.world.mechanics.map
  if space.has_own_nodes and type(point.node) == "number" or space:holds(point) then return true end
  return map and resize.is_inside(space --[[@as Shape]], point) and map.is_movable(space:cell_of(point)) or false
end

---@param run Run
---@param point Point
---@param is_living? boolean among nodes none is nearest, and only what does not live is put just anywhere
---@return boolean has_moved
local function make_room(run, point, is_living)
  if can_stay(run, point) then return false end
  local space = run.world.space
  local to = space.is_linked and not is_living and space:empty_cell(run.generator)
    or not space.is_linked and resize.nearest_open(space --[[@as Shape]], point)
  if not to then
    local advice = ", which this world lacks. Set its " .. table.concat(space.axes, " and ") .. " in a migration"
    local name = Body.is(point) and Body.name(point --[[@as Body]]) or "something"
    faults.raise("the save has " .. name .. " at " .. described(space, { point }) .. advice)
  end
  for axis, value in
    next,
    to --[[@as Point]]
  do
    point[axis] = value
  end
  return true
end

---@param loading Loading one whose bodies have yet to enter the space
function relocate.things(loading)
  local run, moved = loading.run, {}
  local space, mechanics = run.world.space, run.world.mechanics
  resize_space(loading)
  follow_sites(loading)
  if space.is_one_room then return end
  if mechanics and mechanics.map then mechanics.map.restore() end
  for _, body in ipairs(loading.bodies) do
    for _, axis in ipairs(loading.is_migrated and space.size and space.axes or NONE) do
      expect.value(
        "after the migrations, " .. Body.name(body) .. "." .. axis,
        body[axis],
        space.cells and "integer" or "number"
      )
      if space.cells then body[axis] = math.floor(body[axis]) end
    end
    local is_staying = body.alive and body.kind ~= names.DROPPED
    if make_room(run, body, is_staying) and is_staying then moved[#moved + 1] = Body.name(body) end
    if space.size then body._cell = space:cell_of(body) end
  end
  for _, item in ipairs(run.kept.items and run.kept.items.list or NONE) do
    local title = 'an item "' .. item.item .. '"'
    if not item.holder and make_room(run, item) and item.item ~= names.DROPPED then moved[#moved + 1] = title end
  end
  for _, name in ipairs(keys.sorted(run.kept.sites or NONE)) do
    for _, site in ipairs(run.kept.sites[name]) do
      if make_room(run, site) then moved[#moved + 1] = 'the affordance "' .. name .. '"' end
    end
  end
  if moved[1] then
    table.insert(loading.patch.adjusted, "moved out of a wall, or in from outside the space: " .. patch.listed(moved))
  end
end

---Cells that are new start as the field declares.
---@param loading Loading
function relocate.fields(loading)
  local w, new_cell = loading.run.w, loading.new_cell
  for _, field in ipairs(loading.run.world.fields) do
    local cells, cut = loading.fields[field.name], 0
    field.cells = not new_cell and cells or {}
    if field.cells ~= cells then field:fill(w) end
    for i, value in ipairs(new_cell and cells or NONE) do
      local cell = new_cell and new_cell(i - 1)
      if cell then field.cells[cell + 1] = value end
      cut = cut + (cell and 0 or 1)
    end
    if cut > 0 then
      local text = string.format('the field "%s" has lost %d cells that are now outside the space', field.name, cut)
      table.insert(loading.patch.adjusted, text)
    end
  end
end

return relocate
