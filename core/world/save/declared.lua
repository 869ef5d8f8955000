-- What a world declares of its state. A snapshot holds this, so that a load can tell what a patch has changed from what
-- the run did: a new key from one that was cleared, and a moved affordance from one that an input moved.
local codec = require("codec")
local copy = require("world.values.copy")
local outline = require("world.save.outline")
local resize = require("world.space.resize")

---@class Declarations
---@field state? table an outline of the first `w.state`
---@field kinds table<string, table> and of each kind's state
---@field sites table<string, Point[]> of the affordances that have fixed ones
---@field tags table<string, table<string, true>> by item
---@field variables table<string, { form: string, is_persistent: boolean }>
---@field landmarks table<string, { own_name: string, at: Point }> by full name
---@field walls? string a sample of the map
---@field is_partial? boolean whether it is from a format that did not say what is inside a table

local declared = {}

---@type table<Compiled, string>
local bytes_of = setmetatable({}, { __mode = "k" })

---@return Declarations
local function empty() return { kinds = {}, sites = {}, tags = {}, variables = {}, landmarks = {} } end

---@param world Compiled
---@return Declarations
function declared.by(world)
  local all, space, mechanics = empty(), world.space, world.mechanics
  all.state = outline.of(world.state)
  for _, kind in ipairs(world.kinds) do
    all.kinds[kind.name] = outline.of(kind.state)
  end
  if not mechanics then return all end
  all.walls = space.drawn and resize.sample_walls(space --[[@as Shape]])
  for _, affordance in ipairs(mechanics.deployed or {}) do
    if type(affordance.at) == "table" then
      all.sites[affordance.name] = {}
      for i = 1, affordance.copies or #affordance.at do
        all.sites[affordance.name][i] = copy.shallow(affordance.at[i])
      end
    end
  end
  for name, item in next, mechanics.items and mechanics.items.named or {} do
    all.tags[name] = item.tags or {}
  end
  for name, variable in next, mechanics.variables do
    local form = table.concat({ variable.scope, variable.type, table.concat(variable.shape or {}, " ") }, " ")
    all.variables[name] = { form = form, is_persistent = variable.lifetime == "persistent" }
  end
  for _, landmark in ipairs(mechanics.places and mechanics.places.landmarks.list or {}) do
    local first = landmark.points[1]
    all.landmarks[landmark.name] = first and { own_name = landmark.own_name, at = space:point(first) }
  end
  return all
end

---@param run Run
---@return string
function declared.bytes(run)
  bytes_of[run.world] = bytes_of[run.world] or codec.encode(declared.by(run.world))
  return bytes_of[run.world]
end

---@param names string[]
---@return table
local function of_unknown_values(names)
  local known = {}
  for _, name in ipairs(names) do
    known[name] = outline.UNKNOWN
  end
  return known
end

---What a snapshot's world declared. Format 2 has only the outermost names, and format 1 has none.
---@param saved table
---@return Declarations
function declared.in_snapshot(saved)
  if saved.version >= 3 then return codec.decode(saved.declared) end
  local all, names = empty(), saved.declared or { kinds = {} }
  all.is_partial, all.state = true, of_unknown_values(names.state or {})
  for kind, list in next, names.kinds do
    all.kinds[kind] = of_unknown_values(list)
  end
  return all
end

return declared
