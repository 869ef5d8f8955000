-- A world for people to look at: its declarations as plain data, and a map.
local actions = require("world.views.actions")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local keys = require("keys")
local verbs = require("world.sim.verbs")

local max, sub = math.max, string.sub

local describe = {}

local SHADES = " .:*"

---@param world Compiled
---@return table<string, table<string, number>> limits the `max` that texts have been given, by verb and argument
function describe.text_limits(world)
  local limits = {}
  for _, verb in ipairs(world.verbs) do
    limits[verb.name] = {}
    for _, arg in ipairs(verb.args) do
      local text = arg.of or arg
      limits[verb.name][arg.name] = text.has_own_max and text.max or nil
    end
  end
  return limits
end

---@param world Compiled
---@return table
function describe.world(world)
  local described = {
    name = world.name,
    what = world.what,
    about = world.about,
    labels = world.labels,
    hz = world.hz,
    space = world.space.text,
    width = math.ceil(world.space.width or 0),
    height = math.ceil(world.space.height or 0),
    seam = world.seam,
    calendar = world.mechanics and world.mechanics.clock and world.mechanics.clock.calendar(),
    prompts = world.prompts,
    law = world.law,
    kinds = copy.names(world.kinds),
    meters = copy.names(world.meters),
    affordances = copy.names(world.mechanics and world.mechanics.deployed or {}),
    actions = actions.list(world),
    fields = copy.names(world.fields),
    measures = copy.names(world.measures),
    inputs = keys.sorted(world.input_named),
    queries = copy.names(world.queries),
    params = {},
    verbs = {},
    text_limits = describe.text_limits(world),
    commands = {},
  }
  for i, param in ipairs(world.design.declared_params) do
    described.params[i] =
      { name = param.name, what = param.what, default = param.default, value = world.params[param.name] }
  end
  for i, verb in ipairs(world.verbs) do
    described.verbs[i] = verbs.describe(verb)
  end
  for i, name in ipairs(keys.sorted(world.command_named)) do
    local command = world.command_named[name]
    described.commands[i] = { name = name, usage = command.usage or "", what = command.what }
  end
  return described
end

---@param run Run
---@param field Field
---@param values number[] of some of its cells
---@return number[] shown what people are shown for them, which is the values themselves unless it declares `shown`
function describe.shown_cells(run, field, values)
  local declaration, shown = field.declaration, {}
  if not declaration.shown then return values end
  local what = expect.title("field", declaration) .. ": what `shown` returns"
  run:look(nil, function()
    for i = 1, #values do
      shown[i] = declaration.shown(values[i], run.w.tick)
      if type(shown[i]) ~= "number" then expect.value(what, shown[i], "number", declaration.place, "shown") end
    end
  end)
  return shown
end

---Fields that declare a glyph are drawn in order, later over earlier. If none does, the first is shaded.
---@param run Run
---@return fun(x: integer, y: integer): string
local function ground_painter(run)
  local fields, drawn, highest = run.world.fields, {}, 0
  for _, field in ipairs(fields) do
    if field.declaration.glyph then drawn[#drawn + 1] = field end
  end
  local shaded = not drawn[1] and fields[1] and describe.shown_cells(run, fields[1], fields[1].cells) or {}
  for _, value in ipairs(shaded) do
    highest = max(highest, value)
  end
  return function(x, y)
    local share = highest > 0 and shaded[y * fields[1].width + x + 1] / highest
    local shade = share and max(1, math.ceil(share * (#SHADES - 1)) + 1) or 2
    local glyph = sub(SHADES, shade, shade)
    for _, field in ipairs(drawn) do
      glyph = field.declaration.glyph(field:at(x, y)) or glyph
    end
    return glyph
  end
end

---@param run Run
---@param centre Body
---@param size { width: integer, height: integer } the most cells to draw
---@return { left: integer, top: integer, rows: string[][] }
function describe.map(run, centre, size)
  local world, space = run.world, run.world.space
  if space.is_one_room or not space.sketch then return { left = 0, top = 0, rows = {} } end
  local sketch = space:sketch(centre, size, ground_painter(run))
  if world.mechanics then world.mechanics:run("draw", sketch.draw) end
  -- A name's first character, however many bytes it takes, is picked out by the host.
  for _, body in ipairs(sketch.bodies) do
    sketch.draw(body, body.name or world.kind_named[body.kind].glyph or body.kind)
  end
  sketch.draw(centre, "@")
  return { left = sketch.left, top = sketch.top, rows = sketch.rows }
end

return describe
