-- Gives a save the keys that a patch has declared, at any depth. An older key that is absent was cleared.
local Body = require("world.values.body")
local copy = require("world.values.copy")
local keys = require("keys")
local outline = require("world.save.outline")
local patch = require("world.save.patch")

local next, rawget, type = next, rawget, type

local defaults = {}

local NONE = {}

---@param run Run
---@param held table
---@param declared table
---@param old table an outline of what was declared before
---@param is_partial? boolean whether that says nothing of what is inside a table
---@param began? any an outline of what `setup` left there, which may be more
local function add_new(run, held, declared, old, is_partial, began)
  began = type(began) == "table" and began or NONE
  for key, value in next, copy.contents(declared) do
    local own = rawget(held, key)
    -- A place in a list is no name, so a list gains nothing.
    if own == nil and old[key] == nil and began[key] == nil and type(key) == "string" then
      held[key] = copy.clone(value)
    elseif type(key) == "string" and outline.is_open(own) and outline.is_open(value) then
      local is_known = not is_partial and old[key] ~= outline.UNKNOWN
      if is_known and not run.constants:has(own) then
        add_new(run, own, value, type(old[key]) == "table" and old[key] or NONE, false, began[key])
      end
    end
  end
end

---@param loading Loading
function defaults.add(loading)
  local run, is_partial = loading.run, loading.old.is_partial
  local start = loading.start or { bodies = NONE }
  add_new(run, run.w.state, run.world.state, loading.old.state, is_partial, start.state)
  for _, body in ipairs(loading.bodies) do
    local kind = run.world.kind_named[body.kind]
    local began = start.bodies[body.name or false]
    if kind then add_new(run, body, kind.state, loading.defaults_of[body], is_partial, began) end
  end
end

---An older format cannot tell a new key inside a table from one that was cleared, so neither is added.
---@param new table
---@return table old as if each table had been empty
local function emptied(new)
  local old = {}
  for key, value in next, new do
    old[key] = type(value) == "table" and value[1] == nil and {} or value
  end
  return old
end

---Reports each default that has changed or gone, where the save still has the old one.
---@param loading Loading
function defaults.report(loading)
  local run, new, holders, is_same = loading.run, loading.new, { missed = {}, lost = {} }, {}
  local function note(owner, held, old, declared)
    is_same[old] = is_same[old] or {}
    if is_same[old][declared] == nil then is_same[old][declared] = outline.is_same(old, declared) end
    if is_same[old][declared] then return end
    local values, told = copy.shallow(held), {}
    loading.told[held] = told
    for _, difference in ipairs(outline.differences(old, declared, values)) do
      local lines, text = holders[difference.type == "gone" and "lost" or "missed"], patch.sentence(owner, difference)
      if loading.old.is_partial then
        text = "the save lacks " .. owner .. difference.path .. ", and is too old to say whether it was cleared"
      end
      lines[text], told[difference.path] = lines[text] or {}, true
      if Body.is(held) then table.insert(lines[text], Body.name(held)) end
    end
  end
  local stand_ins = {}
  local function old_of(old, declared)
    if not loading.old.is_partial then return old end
    stand_ins[declared] = stand_ins[declared] or emptied(declared)
    return stand_ins[declared]
  end
  note("w.state", run.w.state, old_of(loading.old.state, new.state), new.state)
  for _, body in ipairs(loading.bodies) do
    local declared = new.kinds[body.kind]
    if body.alive and declared then note(body.kind, body, old_of(loading.defaults_of[body], declared), declared) end
  end
  for list, lines in next, holders do
    for _, text in ipairs(keys.sorted(lines)) do
      local who = lines[text][1] and " (" .. patch.listed(lines[text]) .. ")" or ""
      local advice = list == "lost" and ". Use save:rename_key or save:drop_key in a migration" or ""
      table.insert(loading.patch[list], text .. who .. advice)
    end
  end
end

return defaults
