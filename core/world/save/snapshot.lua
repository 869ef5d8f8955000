-- A run's state as bytes, or the reason that no bytes could stand for it. restore.lua reads them back.
local baseline = require("world.save.baseline")
local codec = require("codec")
local declared = require("world.save.declared")
local faults = require("sandbox.faults")
local flat_state = require("world.save.flat_state")
local gaps = require("world.save.gaps")
local measures = require("world.sim.measures")
local state = require("world.sim.state")

local math_type = math.type or type

---@class SavedNode: Node
---@field constant? string its name, if the world's files made it
---@field changed? boolean whether the run has changed that constant
---@field removed? table<any, true> the keys that the run has taken from it
---@field opaque? boolean whether it has no contents here, and so must be found by its name
---@field length? integer what `#` gave, for a list with gaps
---@field packed? string[] a field's cells, in place of `list`

local snapshot = { VERSION = 3 }

local CELLS_IN_A_PIECE = 4096

---A piece at a time, so that a large field is never held twice over. Equal neighbours are written once.
---@param cells number[]
---@return string[] pieces each the codec's bytes of a list of values, and of how often some of them repeat
local function packed(cells)
  local pieces, count = {}, #cells
  for first = 1, count, CELLS_IN_A_PIECE do
    local values, repeats, length, last = {}, {}, 0, nil
    for i = first, math.min(count, first + CELLS_IN_A_PIECE - 1) do
      local value = cells[i]
      if value == last and math_type(value) == math_type(last) then
        repeats[length] = (repeats[length] or 0) + 1
      else
        length = length + 1
        values[length], last = value, value
      end
    end
    pieces[#pieces + 1] = codec.encode({ values, repeats })
  end
  return pieces
end

---@param flat FlatState
---@param index integer
---@param problem string
---@param place? Place
---@return Fault
local function unsavable(flat, index, problem, place)
  local path = flat_state.path_to(flat, flat.parents[index], flat.keys[index])
  return { message = path .. " " .. problem, file = place and place.file, line = place and place.line }
end

---Names the constants among the nodes, and packs the fields.
---@param run Run
---@param flat FlatState
---@return Fault?
local function prepare(run, flat)
  local constants = run.constants
  for index, object in ipairs(flat.objects) do
    local node = flat.nodes[index] --[[@as SavedNode]]
    if flat.is_field[object] then
      node.packed, node.list = packed(node.list), {}
    elseif constants:has(object) then
      node.constant, node.opaque =
        constants:name_of(object), type(object) == "function" or run.opaque[object] ~= nil or nil
      node.changed = not node.opaque and constants.heap:has_changed(object) or nil
      for _, key in ipairs(node.changed and constants.heap:changes(object) or {}) do
        if
          type(key) == "string" and rawget(object --[[@as table]], key) == nil
        then
          node.removed = node.removed or {}
          node.removed[key] = true
        end
      end
      if not node.constant then
        return unsavable(flat, index, "is a constant that goes by no name. Give it a local of its own")
      end
    elseif type(object) == "function" then
      local problem =
        "is a function that was made during the run. Keep data there, or a function from the top of a file"
      return unsavable(flat, index, problem, (faults.definition(object, run.sources)))
    end
  end
end

---@param run Run
---@param doubt "refuse"|"allow"|"ignore" a list whose length may be lost; "allow" refuses only a plain case
---@return string? bytes, Fault? obstacle
function snapshot.attempt(run, doubt)
  local flat = flat_state.flatten(run)
  local obstacle = run.constants:hidden_change(flat.index_of) or prepare(run, flat)
  if obstacle then return nil, obstacle end
  local gapped, measured_at = gaps.find(flat, run.sources, doubt == "refuse")
  if gapped and doubt ~= "ignore" then
    local problem = "can have gaps, and so no length that could be restored. Put false in a gap, or use table.remove"
    return nil, unsavable(flat, gapped, problem, measured_at)
  end
  local saved = state.saved(run, "beside")
  saved.version, saved.world, saved.space = snapshot.VERSION, run.world.name, run.world.space.text
  saved.declared, saved.modules = declared.bytes(run), run.constants.late_modules
  saved.world_version, saved.baseline = run.world.version, run.baseline
  saved.sample, saved.nodes = measures.unrepeatable(run), flat.nodes
  return codec.encode(saved)
end

---@param run Run
---@return string bytes
function snapshot.take(run)
  baseline.hash_files(run)
  local bytes, obstacle = snapshot.attempt(run, "allow")
  if bytes then return bytes end
  ---@cast obstacle Fault
  faults.throw({
    message = "this run cannot be saved: " .. obstacle.message,
    file = obstacle.file,
    line = obstacle.line,
    is_refusal = true,
  })
  return ""
end

---@param bytes string
---@return table saved for restore.lua
function snapshot.open(bytes)
  local saved = codec.decode(bytes)
  if type(saved) ~= "table" or type(saved.version) ~= "number" or saved.version > snapshot.VERSION then
    faults.raise("this snapshot is in no format that this Moonvale knows. If a newer one made it, upgrade to open it")
  end
  return saved
end

return snapshot
