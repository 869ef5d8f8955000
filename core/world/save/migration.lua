-- Runs a world's migrations. Each `run` is handed the save as data, before anything in it is checked.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local names = require("world.save.names")
local outline = require("world.save.outline")
local relocate = require("world.save.relocate")
local spelling = require("spelling")

local migration = {}

local NONE = {}

---@param method string
---@param path any such as "bag.coins"
---@return string[]
local function keys_in(method, path)
  expect.value(method .. ": a key", path, "filled")
  local list = {}
  string.gsub(path, "[^.]+", function(key) list[#list + 1] = key end)
  if not list[1] then
    faults.raise(method .. ": " .. expect.show(path) .. ' is no key. Write one such as "bag.coins"')
  end
  return list
end

---@param t any
---@param path string[]
---@param makes? boolean whether a table that is missing on the way is made
---@return table? parent that of the path's last key
local function parent_in(t, path, makes)
  for i = 1, #path - 1 do
    if not outline.is_open(t) and i > 1 then return nil end
    if t[path[i]] == nil and makes then t[path[i]] = {} end
    t = t[path[i]]
  end
  return type(t) == "table" and t or nil
end

---@param t any
---@param from string[]
---@param to? string[]
---@return boolean has_room
local function move_key(t, from, to)
  local source = parent_in(t, from)
  local value = source and source[from[#from]]
  if not source or value == nil then return true end
  source[from[#from]] = nil
  if not to then return true end
  local target = parent_in(t, to, true)
  if not target then return false end
  local was_free = target[to[#to]] == nil
  target[to[#to]] = value
  return was_free
end

---Moves a key in what was declared too, so that one that the run has cleared stays cleared under its new name.
---@param loading Loading
---@param method string
---@param owner any a kind, or "w.state"
---@param old any
---@param new? any
local function rename_key(loading, method, owner, old, new)
  expect.value(method .. ': the first argument, a kind or "w.state",', owner, "filled")
  local from, to = keys_in(method, old), new ~= nil and keys_in(method, new) or nil
  local start, renamed = loading.start or { bodies = NONE }, {}
  local function move(holder, name, declared)
    -- A table that the move brings into what was declared would otherwise read as one that the run has cleared.
    if to and not parent_in(declared, to) then parent_in(holder, to, true) end
    -- A constant has the patch's keys already.
    local is_constant = loading.run.constants:has(to and parent_in(holder, to) or holder)
    if not move_key(holder, from, to) and not is_constant then
      faults.raise(method .. ": " .. name .. ' has "' .. new .. '" already. Drop or rename that first')
    end
  end
  if owner == "w.state" then
    move(loading.run.w.state, owner, loading.old.state)
    move_key(loading.old.state, from, to)
    move_key(start.state, from, to)
    return
  end
  for _, key in ipairs({ from[1], to and to[1] }) do
    if key == "id" or key == "alive" or key == "kind" then
      faults.raise(method .. ': "' .. key .. "\" is the engine's")
    end
  end
  for _, body in ipairs(loading.bodies) do
    if body.kind == owner then
      local defaults = loading.defaults_of[body]
      if not renamed[defaults] then
        renamed[defaults] = copy.clone(defaults)
        move_key(renamed[defaults], from, to)
      end
      loading.defaults_of[body] = renamed[defaults]
      move(body, expect.show(body), defaults)
      move_key(start.bodies[body.name or false], from, to)
    end
  end
end

---@param loading Loading
---@param offset any[]
local function shift(loading, offset)
  local space = loading.run.world.space
  if not space.size or space.is_one_room then faults.raise("save:shift needs a grid or a continuous space") end
  if #offset ~= #space.axes then
    faults.raise("save:shift takes a number for each of " .. table.concat(space.axes, ", "))
  end
  for i, axis in ipairs(space.axes) do
    expect.value("save:shift: " .. axis, offset[i], space.cells and "integer" or "number")
    if space.cells then offset[i] = math.floor(offset[i]) end
  end
  relocate.shift(loading, offset)
end

---@param loading Loading
---@return table save what a migration is handed
local function editable(loading)
  local methods = {}

  function methods.bodies(kind)
    local list = {}
    for _, body in ipairs(loading.bodies) do
      if body.kind == (kind or body.kind) and body.kind ~= names.DROPPED then list[#list + 1] = body end
    end
    return list
  end

  function methods.body(name)
    expect.value("save:body: the name", name, "string")
    for _, body in ipairs(methods.bodies()) do
      if body.name == name then return body end
    end
  end

  local function rename(method, family, old, new)
    expect.known(method, "family", family, names.FAMILIES)
    expect.value(method .. ": the name", old, "filled")
    expect.value(method .. ": the new name", new, "filled")
    names.rename(loading, family, old, new)
  end
  function methods.rename(family, old, new) rename("save:rename", family, old, new) end
  function methods.drop(family, name) rename("save:drop", family, name, names.DROPPED) end
  function methods.rename_key(owner, old, new) rename_key(loading, "save:rename_key", owner, old, new or false) end
  function methods.drop_key(owner, key) rename_key(loading, "save:drop_key", owner, key) end
  function methods.shift(...) shift(loading, { ... }) end

  local save, members = {}, { state = loading.run.w.state, tick = loading.run.w.tick }
  for name, method in next, methods do
    members[name] = function(self, ...)
      if self ~= save then faults.raise("write save:" .. name .. "(…) with a colon, not a dot") end
      return method(...)
    end
  end
  return setmetatable(save, {
    __index = function(_, name)
      local advice = rawget(loading.run.w, name) and "Use w." .. name .. " in the migration's `after`"
      return members[name]
        or faults.raise(
          "a save has no " .. expect.show(name) .. ". " .. (advice or spelling.hint(name, keys.sorted(members)))
        )
    end,
    __newindex = function(_, name)
      faults.raise("save." .. tostring(name) .. " cannot be set. Change what is in save.state")
    end,
  })
end

---@param loading Loading
---@param key "run"|"after"
---@param argument any
local function run_each(loading, key, argument)
  for _, each in ipairs(loading.run.world.migrations) do
    if each.to > loading.patch.from and each[key] then
      local _, fault = faults.attempt(function() return (each[key](argument)) end)
      if fault then
        local versions = string.format("a save of version %d to %d", loading.patch.from, each.to)
        fault.message = "while migrating " .. versions .. ": " .. fault.message
        faults.throw(fault)
      end
    end
  end
end

---@param loading Loading
function migration.edit_save(loading)
  local run = loading.run
  run.is_migrating = true
  run_each(loading, "run", editable(loading))
  run.is_migrating = nil
end

---@param loading Loading one whose save is in the world
function migration.finish(loading) run_each(loading, "after", loading.run.w) end

return migration
