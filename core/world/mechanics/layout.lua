-- Where affordances stand. Each copy is a site: a point, with those who are using it.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")

---@class Site: Point
---@field users? { body: Body, ticks: integer, last: integer }[] who holds a seat, for how long, and when it last acted

---@param space Space
---@param affordance Declaration
---@param written any
---@return Point[]
local function checked_points(space, affordance, written)
  local what = expect.title("affordance", affordance)
  expect.value(what .. ": at", written, "table", affordance.place, "at")
  local points = space:checked_points(written, what, affordance.place)
  if #points < (affordance.copies or 1) then
    faults.raise(what .. " has fewer positions than copies", affordance.place, "at")
  end
  return points
end

---Inputs that rearrange a run from outside, as replaying another program's episode needs.
---@param mechanics Mechanics
---@param note_cells function
local function add_inputs(mechanics, note_cells)
  local world, run, place = mechanics.world, mechanics.live, mechanics.design.world.place
  local names = keys.sorted(copy.by_name(mechanics.deployed))
  table.insert(world.inputs, {
    name = "move_affordance",
    args = { what = { type = "choice", options = names }, at = { type = "point" } },
    run = function(_, given)
      run.kept.sites[given.what] = { given.at }
      note_cells()
    end,
    place = place,
  })
  table.insert(world.inputs, {
    name = "move_body",
    args = { who = { type = "body" }, at = { type = "point" } },
    run = function(_, given) world.space:place_at(given.who, given.at) end,
    place = place,
  })
end

---@param mechanics Mechanics
return function(mechanics)
  local space, run, is_random = mechanics.world.space, mechanics.live, mechanics.design.world.layout == "random"
  mechanics.deployed = {}
  mechanics.problems:each(mechanics.design.affordances, function(affordance)
    local at, what = affordance.at, expect.title("affordance", affordance)
    -- Under a random layout, positions say only how many copies there are, so they need not fit the space.
    if type(at) == "table" and is_random then
      affordance.copies, affordance.at = affordance.copies or type(at[1]) == "table" and #at or 1, nil
    elseif type(at) == "string" and at ~= "random" then
      local places = mechanics.places --[[@as Places]]
      expect.known(what, "place", at, places.landmarks.named, affordance.place)
      affordance.at = checked_points(space, affordance, places:open_points(at))
    elseif type(at) == "table" then
      affordance.at = checked_points(space, affordance, at)
    end
    if is_random or at == "random" then affordance.at = nil end
    if affordance.enabled then table.insert(mechanics.deployed, affordance) end
  end)

  local deployed, alone = mechanics.deployed or {}, {}
  for _, affordance in ipairs(deployed) do
    alone[affordance] = { affordance }
  end

  local function note_cell(affordance, site)
    local cell, by_cell = space:cell_of(site), run.affordances_by_cell
    local here = by_cell[cell]
    if here and here[#here] ~= affordance then
      here = copy.shallow(here)
      here[#here + 1] = affordance
    end
    run.kept.site_cells[cell], by_cell[cell] = true, here or alone[affordance]
  end

  local function note_cells()
    local sites = run.kept.sites
    run.kept.site_cells, run.affordances_by_cell = {}, {}
    for a = 1, space.cells and next(sites) and #deployed or 0 do
      local copies = sites[deployed[a].name]
      for i = 1, copies and #copies or 0 do
        note_cell(deployed[a], copies[i])
      end
    end
  end

  local function fixed_copies(affordance)
    local at, copies = affordance.at, {}
    local points = type(at) == "function" and checked_points(space, affordance, at(run.w)) or at
    for i = 1, affordance.copies or #points do
      copies[i] = copy.shallow(points[i])
    end
    return copies
  end

  local function random_site(affordance)
    local site = space:empty_cell(run.generator, run.kept.site_cells)
      or faults.raise("the grid has no empty cell left for " .. affordance.name .. ". Make it larger", affordance.place)
    if space.cells then note_cell(affordance, site) end
    return site
  end

  mechanics:on("prepare", function()
    local old, sites = run.kept.sites, {}
    run.kept.sites = sites
    -- Fixed ones go first, so that the random ones keep off them.
    for a = 1, #deployed do
      local affordance = deployed[a]
      local copies = old and old[affordance.name] or affordance.at and fixed_copies(affordance)
      if copies then sites[affordance.name] = copies end
    end
    note_cells()
    for a = 1, #deployed do
      local affordance = deployed[a]
      if not sites[affordance.name] then
        local copies = { random_site(affordance) }
        for i = 2, affordance.copies or 1 do
          copies[i] = random_site(affordance)
        end
        sites[affordance.name] = copies
      end
    end
  end)
  mechanics:on("draw", function(draw)
    for _, affordance in ipairs(mechanics.deployed) do
      for _, site in ipairs(run.kept.sites[affordance.name]) do
        draw(site, affordance.glyph or affordance.name)
      end
    end
  end)
  if mechanics.deployed[1] then add_inputs(mechanics, note_cells) end
end
