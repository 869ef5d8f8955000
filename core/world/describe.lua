-- A world for people to look at: its declarations as plain data, and a map.
local keys = require("keys")
local verbs = require("world.verbs")

local floor, max, min, sub = math.floor, math.max, math.min, string.sub

local describe = {}

local SHADES = " .:*"

---@param list { name: string }[]
---@return string[]
local function names_of(list)
  local names = {}
  for i, item in ipairs(list) do
    names[i] = item.name
  end
  return names
end

---@param world Compiled
---@return table
function describe.world(world)
  local described = {
    name = world.name,
    what = world.what,
    hz = world.hz,
    space = world.space.text,
    width = world.space.width or 0,
    height = world.space.height or 0,
    seam = world.seam,
    prompts = world.prompts,
    law = world.law,
    kinds = names_of(world.kinds),
    meters = {},
    affordances = {},
    actions = {},
    fields = names_of(world.fields),
    measures = names_of(world.measures),
    inputs = keys.sorted(world.input_named),
    params = {},
    verbs = {},
    commands = {},
  }
  for i, param in ipairs(world.declared_params) do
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

---Fields that declare a glyph are drawn in order, later over earlier. If none does, the first is shaded.
---@param fields Field[]
---@return fun(x: integer, y: integer): string
local function ground_painter(fields)
  local drawn, highest = {}, 0
  for _, field in ipairs(fields) do
    if field.declaration.glyph then drawn[#drawn + 1] = field end
  end
  for _, value in ipairs(not drawn[1] and fields[1] and fields[1].cells or {}) do
    highest = max(highest, value)
  end
  return function(x, y)
    local shade = highest > 0 and max(1, math.ceil(fields[1]:at(x, y) / highest * (#SHADES - 1)) + 1) or 2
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
  local space, paint = run.world.space, ground_painter(run.world.fields)
  if space.is_one_room then return { left = 0, top = 0, rows = {} } end
  local width, height = min(size.width, space.width), min(size.height, space.height)
  local left = max(0, min(centre.x - floor(width / 2), space.width - width))
  local top = max(0, min(centre.y - floor(height / 2), space.height - height))
  local rows = {}
  for row = 1, height do
    rows[row] = {}
    for column = 1, width do
      rows[row][column] = paint(left + column - 1, top + row - 1)
    end
  end
  for _, body in ipairs(space:near(centre, width + height)) do
    local row, column = rows[body.y - top + 1], body.x - left + 1
    -- A name's first character, however many bytes it takes, is picked out by the host.
    if row and row[column] then row[column] = body.name or run.world.kind_named[body.kind].glyph or body.kind end
  end
  rows[centre.y - top + 1][centre.x - left + 1] = "@"
  return { left = left, top = top, rows = rows }
end

return describe
