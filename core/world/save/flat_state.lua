-- A run's state as a flat list of nodes, one for each table or function. Snapshots and digests are both made from it.
-- Nodes are numbered in the order of a walk over sorted keys, so equal states give equal lists, and a table
-- that was shared is one node that several others refer to.
local Body = require("world.values.body")
local Constants = require("world.save.constants")
local Heap = require("world.values.heap")
local keys = require("keys")
local reserved = require("world.values.reserved")
local shallow_copy = require("shallow_copy")
local state = require("world.sim.state")

local getmetatable, next, type = getmetatable, next, type

---@class Node Within one, `{ n }` stands for node n. That of a function, or of anything opaque, holds only a name.
---@field body? boolean
---@field list any[] the values at 1, 2, 3 and on
---@field pairs any[] the other keys, each followed by its value
---@field metatable? integer[]

---@class FlatState
---@field nodes Node[]
---@field objects (table|function)[] what each node stands for
---@field index_of table<table|function, integer>
---@field parents integer[] the node in which each was first found
---@field keys any[] and its key there
---@field is_field table<table, true> the lists that are a field's cells themselves, and no copy

local flat_state = {}

local IS_PLAIN = { number = true, string = true, boolean = true }
local METATABLE = {}

---@param run Run
---@return table root, table<table, true> is_field
local function root_of(run)
  local fields, is_field, bodies = {}, {}, {}
  for _, field in ipairs(run.world.fields) do
    fields[field.name], is_field[field.cells] = field.cells, true
  end
  for i, id in ipairs(keys.sorted(run.by_id)) do
    bodies[i] = run.by_id[id]
  end
  local root = state.saved(run, "digested")
  root.generator, root.fields, root.bodies = { run.generator.save() }, fields, bodies
  if not next(root.kept) then root.kept = nil end
  return root, is_field
end

---@param run Run
---@return FlatState
function flat_state.flatten(run)
  reserved.audit(run)
  local root, is_field = root_of(run)
  local objects, index_of, parents, keys_in_parent, nodes, opaque = { root }, {}, {}, {}, {}, run.opaque

  -- Counted here, because `#` walks the whole list on Luerl.
  local found, done = 1, 0

  local function flat(value, parent, key)
    if IS_PLAIN[type(value)] then return value end
    if not index_of[value] then
      found = found + 1
      objects[found], index_of[value], parents[found], keys_in_parent[found] = value, found, parent, key
    end
    return { index_of[value] }
  end

  -- Bodies of one kind mostly have the same keys, so the last sorted list of each length is tried before sorting.
  local last_sorted = {}
  local function other_keys(t, list, length)
    local count = -length
    for _ in next, t do
      count = count + 1
    end
    local sorted = last_sorted[count]
    for i = 1, sorted and count or 0 do
      if t[sorted[i]] == nil or list[sorted[i]] ~= nil then
        sorted = nil
        break
      end
    end
    if sorted then return sorted, count end
    local rest = {}
    for key in next, t do
      if list[key] == nil then rest[key] = true end
    end
    local scalars, object_keys = keys.split(rest)
    if not object_keys then last_sorted[count] = scalars end
    return scalars, #scalars, object_keys
  end

  local function found_first(a, b) return (index_of[a] or found + 1) < (index_of[b] or found + 1) end

  local function add_object_keys(index, t, object_keys)
    local paired = nodes[index].pairs
    require("world.values.key_order").sort(object_keys, t, run, found_first)
    for _, key in ipairs(object_keys) do
      paired[#paired + 1] = flat(key, index, key)
      paired[#paired + 1] = flat(t[key], index, key)
    end
  end

  -- Keys that are alike in all that they hold can still be told apart by where else they are found, so those wait.
  local waiting, served = {}, 0

  local function add_table(index, t)
    local list, paired, length, metatable = {}, {}, 0, nil
    local is_body = Body.is(t)
    if not is_body and getmetatable(t) ~= nil then
      t, metatable = shallow_copy(t), Heap.metatable_of(t)
    end
    local item = t[1]
    while item ~= nil do
      length = length + 1
      list[length] = IS_PLAIN[type(item)] and item or flat(item, index, length)
      item = t[length + 1]
    end
    local sorted, count, object_keys = other_keys(t, list, length)
    for i = 1, count do
      local key = sorted[i]
      item = t[key]
      paired[2 * i - 1] = key
      paired[2 * i] = IS_PLAIN[type(item)] and item or flat(item, index, key)
    end
    nodes[index] = { list = list, pairs = paired, body = is_body or nil }
    if metatable then nodes[index].metatable = flat(metatable, index, METATABLE) end
    if not object_keys then return end
    for _, key in ipairs(object_keys) do
      if not Body.is(key) then return table.insert(waiting, { index, t, object_keys }) end
    end
    add_object_keys(index, t, object_keys)
  end

  while done < found or waiting[served + 1] do
    if done < found then
      done = done + 1
      local object = objects[done]
      if is_field[object] then
        nodes[done] = { list = object, pairs = {} }
      elseif type(object) == "table" and not opaque[object] then
        add_table(done, object)
      else
        nodes[done] = {
          list = {
            opaque[object] or run.constants:fingerprint(object --[[@as function]]),
          },
          pairs = {},
        }
      end
    else
      served = served + 1
      add_object_keys(waiting[served][1], waiting[served][2], waiting[served][3])
    end
  end
  return {
    nodes = nodes,
    objects = objects,
    index_of = index_of,
    parents = parents,
    keys = keys_in_parent,
    is_field = is_field,
  }
end

---@param flat FlatState
---@param key any
---@return string
local function key_text(flat, key)
  if rawequal(key, METATABLE) then return "(metatable)" end
  if type(key) == "string" and string.find(key, "[\1-\31]") then
    local function escaped(mark) return mark == "\n" and "\\n" or string.format("\\%03d", string.byte(mark)) end
    return '["' .. string.gsub(key, '[\1-\31"\\]', escaped) .. '"]'
  end
  if not Heap.is_object(key) then return Constants.key_text(key) end
  return Body.is(key) and "[" .. Body.name(key) .. "]" or string.format("[%s %d]", type(key), flat.index_of[key])
end

---How a user would write what a node holds under a key, such as `Ann.bag[2]`.
---@param flat FlatState
---@param index integer
---@param key any
---@return string
function flat_state.path_to(flat, index, key)
  local path, parents = key_text(flat, key), flat.parents
  while parents[index] and not flat.nodes[index].body do
    path, index = key_text(flat, flat.keys[index]) .. path, parents[index]
  end
  return (
    parents[index] and Body.name(flat.objects[index] --[[@as Body]]) or "w"
  ) .. path
end

---What a listing says of node `target`, where node `index` holds it under `key`. Its values are listed where it was
---first found, or a body's under its name. So all that is left to say is that it is empty, or is elsewhere.
---@param flat FlatState
---@param index integer
---@param key any
---@param target integer
---@return table?
local function listed_node(flat, index, key, target)
  local node, home, home_key = flat.nodes[target], flat.parents[target], flat.keys[target]
  if node.body then
    local body = flat.objects[target] --[[@as Body]]
    return not rawequal(flat.objects[index], flat.objects[1].bodies) and { same_as = Body.name(body) } or nil
  end
  if home ~= index or not rawequal(home_key, key) then return { same_as = flat_state.path_to(flat, home, home_key) } end
  return node.list[1] == nil and node.pairs[1] == nil and {} or nil
end

---Every value with its path, for saying where two states differ.
---@param run Run
---@return table<string, any>
function flat_state.listing(run)
  local flat, listing = flat_state.flatten(run), {}
  local function note(index, key, value)
    if type(value) == "table" then value = listed_node(flat, index, key, value[1]) end
    if value ~= nil then listing[flat_state.path_to(flat, index, key)] = value end
  end
  for index, node in ipairs(flat.nodes) do
    for i = 1, #node.list do
      note(index, i, node.list[i])
    end
    for i = 1, #node.pairs, 2 do
      local key = node.pairs[i]
      note(index, type(key) == "table" and flat.objects[key[1]] or key, node.pairs[i + 1])
    end
    note(index, METATABLE, node.metatable)
  end
  return listing
end

return flat_state
