-- What an onlooker is shown. It calls none of the world's code but a field's `glyph`, so looking cannot change a run.
local Body = require("world.values.body")
local activity = require("world.sim.activity")
local args = require("world.sim.args")
local copy = require("world.values.copy")
local describe = require("world.views.describe")
local keys = require("keys")
local map_scene = require("world.views.map_scene")
local numbers = require("numbers")
local population = require("world.sim.population")

local ceil, char, concat, floor, max, min = math.ceil, string.char, table.concat, math.floor, math.max, math.min

local shown = args.shown

local scene = {}

-- A cell's shade travels as one character, counted from "0".
local SHADES, FIRST_SHADE = 64, 48
local MOST_CELLS, MOST_GLYPH_CELLS, MOST_COORDINATES, MOST_NAMED = 40000, 2500, 60000, 200

local SHADE = {}
for shade = 0, SHADES - 1 do
  SHADE[shade] = char(FIRST_SHADE + shade)
end

---A large ground is shown by every so many cells.
---@param space Space
---@return integer
local function stride_of(space) return max(1, ceil(math.sqrt((space.cells or 0) / MOST_CELLS))) end

---@param space Space
---@param read fun(cell: integer): any given a cell's number, from 0
---@return any[] values row by row
local function sampled(space, read)
  local values, count, stride, width = {}, 0, stride_of(space), space.width
  for y = 0, space.height - 1, stride do
    for cell = y * width, y * width + width - 1, stride do
      count = count + 1
      values[count] = read(cell)
    end
  end
  return values
end

---@param list Declaration[]
---@return table[]
local function styles_of(list)
  local styles = {}
  for i, it in ipairs(list) do
    local glyph = type(it.glyph) == "string" and it.glyph or nil
    styles[i] = { name = it.name, what = it.what, colour = it.colour, glyph = glyph }
  end
  return styles
end

---@param world Compiled
---@return table[]
local function params_of(world)
  local params, levels = {}, copy.names(world.design.levels)
  for i, param in ipairs(world.design.declared_params) do
    local options = param.options and keys.sorted(param.options) or not param.type and levels or nil
    params[i] = { name = param.name, type = param.type, min = param.min, max = param.max, options = options }
  end
  return params
end

---All that stays the same from tick to tick.
---@param run Run
---@return table
function scene.looks(run)
  local world, space = run.world, run.world.space
  local fields = {}
  local drawn = space.drawn and map_scene.terrain(world, space.drawn, sampled) or {}
  local ground_styles = styles_of(map_scene.grounds(world))
  for i, ground in ipairs(map_scene.grounds(world)) do
    ground_styles[i].cost = ground.cost
  end
  for i, field in ipairs(world.fields) do
    fields[i] = styles_of({ field.declaration })[1]
    fields[i].hidden = field.declaration.hidden
  end
  return {
    type = space.is_linked and "graph" or space.type,
    size = space.size or {},
    wraps = space.boundary == "wrap",
    stride = stride_of(space),
    walls = drawn.walls,
    grounds = drawn.grounds,
    ground_styles = ground_styles,
    tiles = stride_of(space) == 1 and map_scene.tiles(run) or nil,
    places = map_scene.places(world),
    kinds = styles_of(world.kinds),
    fields = fields,
    affordances = styles_of(world.mechanics and world.mechanics.deployed or {}),
    items = styles_of(world.design.items),
    params = params_of(world),
    has_moves = world.design.world.moves == true,
    measure_every = world.measure_every,
  }
end

---@param field Field
---@param values number[]
---@return string[]? glyphs only for a field that has no colour to be drawn in
local function glyphs_of(field, values)
  local glyph, glyphs = field.declaration.glyph, {}
  if not glyph or field.declaration.colour or #values > MOST_GLYPH_CELLS then return nil end
  for i, value in ipairs(values) do
    local ok, text = pcall(glyph, value)
    glyphs[i] = ok and type(text) == "string" and text or ""
  end
  return glyphs
end

---@param run Run
---@param field Field
---@return table
local function shaded(run, field)
  local space = run.world.space
  local cells, low, high, is_whole = field.cells, math.huge, -math.huge, true
  local values = stride_of(space) == 1 and cells or sampled(space, function(cell) return cells[cell + 1] end)
  local glyphs = glyphs_of(field, values)
  values = describe.shown_cells(run, field, values)
  for i = 1, #values do
    local value = values[i]
    if value < low and value > -math.huge then low = value end
    if value > high and value < math.huge then high = value end
    if is_whole and value % 1 ~= 0 then is_whole = false end
  end
  if low > high then
    low, high = 0, 0
  end
  -- Shades count from nothing, unless that would make them all alike.
  if low == high or low < high / 2 then low = min(low, 0) end
  local shades, scale = {}, high > low and (SHADES - 1) / (high - low) or 0
  for i = 1, #values do
    shades[i] = SHADE[ceil((values[i] - low) * scale)] or SHADE[values[i] > low and SHADES - 1 or 0]
  end
  return { low = low, high = high, is_whole = is_whole, shades = concat(shades), glyphs = glyphs }
end

---@param run Run
---@return table[] things marks, affordances and items on the ground
local function things_of(run)
  local things, space, mechanics = {}, run.world.space, run.world.mechanics
  local function add(sort, name, points)
    for _, point in ipairs(points) do
      things[#things + 1] = { sort = sort, name = name, at = space:coordinates(point) }
    end
  end
  for _, mark in ipairs(map_scene.marks(run.world)) do
    add("place", mark.name, mark.points)
  end
  for _, affordance in ipairs(mechanics and mechanics.deployed or {}) do
    add("affordance", affordance.name, run.kept.sites[affordance.name])
  end
  for _, item in ipairs(mechanics and mechanics.items and mechanics.items:on_ground() or {}) do
    add("item", item.item, { item })
  end
  return things
end

---@param run Run
---@param me Body
---@return table? doing nothing for a walk, which shows anyway, or for a step that is over in a tick
local function doing_of(run, me)
  if activity.is_talking(run, me) then
    local members = run.world.mechanics.conversations:of(me).members
    return { body = me.id, sort = "talking", what = "talking", toward = members[members[1] == me and 2 or 1].id }
  end
  if activity.is_walking(run, me) then return nil end
  local use, what = me._use, activity.words(run, me)
  if use and use.name and use.tick >= run.w.tick - 1 then return { body = me.id, sort = "using", what = use.name } end
  what = what or me._step and me._verb
  return what and { body = me.id, sort = activity.is_asleep(run, me) and "asleep" or "busy", what = what } or nil
end

---The bodies whose state has a colour among the world's labels. Where several do, the first by name counts.
---@param run Run
---@param ids integer[]
---@return { state: string, value: string, colour: string, ids: integer[] }[]?
local function tints_of(run, ids)
  local labels, tints, is_tinted = run.world.labels.state, {}, {}
  for _, name in ipairs(keys.sorted(labels)) do
    local colours, by_value = labels[name].colours, {}
    for _, value in ipairs(keys.sorted(colours or {})) do
      by_value[value] = { state = name, value = value, colour = colours and colours[value], ids = {} }
      table.insert(tints, by_value[value])
    end
    for _, id in ipairs(colours and ids or {}) do
      local value = rawget(run.by_id[id], name)
      local tint = not is_tinted[id] and by_value[type(value) == "number" and numbers.text(value) or tostring(value)]
      if tint then
        tint.ids[#tint.ids + 1], is_tinted[id] = id, true
      end
    end
  end
  return tints[1] and tints
end

---@param run Run
---@return table bodies as columns, which cost far less to send than a table for each
local function bodies_of(run)
  local space = run.world.space
  local axes = space.axes
  local ids, counts, at, alive, most = {}, {}, {}, 0, floor(MOST_COORDINATES / max(2, #axes))
  for k, kind in ipairs(run.world.kinds) do
    local before = #ids
    for _, body in ipairs(kind.bodies) do
      if body.alive then alive = alive + 1 end
      if body.alive and alive <= most then
        ids[alive] = body.id
        local listed = space.has_own_nodes and space:coordinates(body)
        for i = 1, #axes do
          at[(alive - 1) * #axes + i] = listed and listed[i] or body[axes[i]]
        end
      end
    end
    counts[k] = #ids - before
  end
  local names, doing = {}, {}
  for i = 1, alive <= MOST_NAMED and alive or 0 do
    local body = run.by_id[ids[i]]
    names[i] = body.name or ""
    doing[#doing + 1] = doing_of(run, body)
  end
  return {
    alive = alive,
    ids = ids,
    counts = counts,
    at = at,
    names = names,
    doing = doing[1] and doing,
    tints = tints_of(run, ids),
  }
end

---@param run Run
---@return table
function scene.now(run)
  local fields, mechanics = {}, run.world.mechanics
  for i, field in ipairs(run.world.fields) do
    fields[i] = shaded(run, field)
  end
  local hour = mechanics and mechanics.clock and mechanics.clock.hour() or nil
  local now = { tick = run.w.tick, hour = hour, bodies = bodies_of(run), fields = fields, things = things_of(run) }
  local space = run.world.space --[[@as Linked]]
  now.objects = map_scene.objects(run.world)
  now.terrain = space.terrain ~= space.drawn and map_scene.terrain(run.world, space.terrain, sampled) or nil
  now.graph = space.is_linked and require("world.space.graph.picture")(space) or nil
  return now
end

---As last written: to ask for a derived variable might run the world's code.
---@param run Run
---@param me? Body the world's own by default
---@return { name: string, value: any }[]
local function variables_of(run, me)
  local list = {}
  for _, declared in ipairs(run.world.design.variables) do
    local variable = run.world.mechanics.variables[declared.name]
    if variable.scope == (me and "body" or "world") then
      local value = variable:values()[variable:key_of(me)]
      if value == nil then value = variable.initial end
      list[#list + 1] = { name = variable.name, value = shown(value) }
    end
  end
  return list
end

---@param world Compiled
---@param step table|function a step or a wait; or what gives one, in a routine
---@return table
local function to_come(world, step)
  if type(step) == "function" then return { verb = "…" } end
  if step.verb then return args.shown_step(step, world.verb_named[step.verb]) end
  if type(step.wait) == "table" then return { verb = "wait", ["until tick"] = step.wait.tick } end
  return { verb = "wait", ticks = type(step.wait) == "number" and step.wait or nil }
end

---@param world Compiled
---@param runner Runner
---@return table[] steps those that its routine has yet to finish
local function steps_left(world, runner)
  local course, list = runner._step and runner._step._course, {}
  if not (course and course.begun) then return list end
  local all = world.verb_named[runner._verb].steps
  if course._step then
    list = course._step._course and course._step._course.begun and steps_left(world, course)
      or { to_come(world, course._step) }
  end
  for i = course.begun + 1, #all do
    list[#list + 1] = to_come(world, all[i])
  end
  return list
end

---@param run Run
---@param me Body
---@return table
local function portrait_of(run, me)
  local world, tick = run.world, run.w.tick
  local kind, items = world.kind_named[me.kind], world.mechanics and world.mechanics.items
  local portrait = { name = Body.name(me), sight = kind.sight, has_habit = kind.habit ~= nil, has_left = me._left }
  for _, key in ipairs({ "id", "kind", "alive", "called", "profile", "persona", "mind", "model", "player" }) do
    portrait[key] = me[key]
  end
  local place = world.mechanics and world.mechanics.places and world.mechanics.places:place_of(me)
  portrait.place = place and place.name
  portrait.at = world.space:coordinates(me)
  local linked = world.space.is_linked and world.space --[[@as Linked?]]
  portrait.where = linked and linked:describe(me) or nil
  portrait.exits = linked and world.mechanics.exits_told(me) or {}
  portrait.networks = {}
  for i, network in ipairs(world.mechanics and world.mechanics.networks or {}) do
    local ids, names = network.links.onward(me.id), {}
    for n = 1, min(#ids, MOST_NAMED) do
      names[n] = Body.name(run.by_id[ids[n]])
    end
    portrait.networks[i] = { name = network.name, count = #ids, names = names, hidden = network.is_hidden }
  end
  portrait.state, portrait.holds, portrait.effects = {}, {}, {}
  for i, name in ipairs(kind.state_names) do
    local declared = kind.meter_named[name]
    local meter = declared and { min = declared.min, max = declared.max, unit = declared.unit }
    portrait.state[i] = { name = name, value = shown(me[name]), meter = meter, hidden = kind.hidden[name] }
  end
  for _, variable in ipairs(variables_of(run, me)) do
    table.insert(portrait.state, variable)
  end
  for _, effect in ipairs(run.kept.effects or {}) do
    if effect.holder == me and not effect.ended then table.insert(portrait.effects, effect.name) end
  end
  if me.alive and me._verb and (me._until >= tick or me._step) and world.verb_named[me._verb] then
    local step = me._step and args.shown_step(me._step, world.verb_named[me._verb]) or { verb = me._verb }
    portrait.doing = { step = step, is_planned = me._planned == true }
  end
  portrait.plan = steps_left(world, me)
  for _, step in ipairs(me._plan or {}) do
    table.insert(portrait.plan, to_come(world, step))
  end
  for slot = 1, items and items.slots or 0 do
    local item = items and items.held(me, slot)
    portrait.holds[#portrait.holds + 1] = item and item.item
  end
  return portrait
end

---@param run Run
---@param ids integer[] any that are no longer in the world are left out
---@return table[]
function scene.portraits(run, ids)
  local portraits = {}
  for _, id in ipairs(ids) do
    portraits[#portraits + 1] = run.by_id[id] and portrait_of(run, run.by_id[id])
  end
  return portraits
end

---@param run Run
---@param id integer
---@return string[] names of the places and objects that this body has yet to learn
function scene.unknown_places(run, id)
  local places, me, names = run.world.mechanics and run.world.mechanics.places, run.by_id[id], {}
  if not (places and me) then return names end
  for _, landmark in ipairs(places.landmarks.list) do
    if not places:knows(me, landmark) then names[#names + 1] = landmark.name end
  end
  return names
end

---@param run Run
---@return table<string, any>
function scene.state(run)
  local state = {}
  for key, value in next, run.w.state do
    if type(key) == "string" then state[key] = shown(value) end
  end
  for _, variable in ipairs(variables_of(run)) do
    state[variable.name] = variable.value
  end
  return state
end

---The move that starts the shortest walk to a point, in a world that has the engine's moves.
---@param run Run
---@param asked { body: integer, to: number[] }
---@return string? verb none if the body is there already, or if there is no way
function scene.way(run, asked)
  local move = run.world.mechanics.places:way(population.named(run, asked.body), asked.to)
  return move and move.name
end

---How far a body is from each of some others, by the space's own measure.
---@param run Run
---@param asked { body: integer, to: (integer|number[])[] } each an id, or a point's coordinates
---@return (number|false)[] distances false for a body that is no longer in the world, or that no links lead to
function scene.distances(run, asked)
  local space, points, places, distances = run.world.space, {}, {}, {}
  for i, to in ipairs(asked.to) do
    local point = type(to) == "table" and space:point(to) or run.by_id[to]
    distances[i] = false
    if point then
      places[#points + 1] = i
      points[#points + 1] = point
    end
  end
  for n, gap in ipairs(space:distances(population.named(run, asked.body), points)) do
    distances[places[n]] = gap < math.huge and gap
  end
  return distances
end

return scene
