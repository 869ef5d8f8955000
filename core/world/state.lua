-- A run's state as a flat list of nodes, one for each table. Snapshots and digests are both made from it.
-- Nodes are numbered in the order of a walk over sorted keys, so equal states give equal lists, and a table
-- that was shared is one node that several others refer to.
local Body = require("world.body")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")

local getmetatable, next, rawget, type = getmetatable, next, rawget, type

---@class Node Within one, `{ n }` stands for node n.
---@field body? boolean
---@field list any[] the values at 1, 2, 3 and on
---@field pairs any[] the other keys, each followed by its value

local state = {}

---@param run Run
---@return table
local function root_of(run)
  local fields, bodies = {}, {}
  for _, field in ipairs(run.world.fields) do
    fields[field.name] = field.cells
  end
  for i, id in ipairs(keys.sorted(run.by_id)) do
    bodies[i] = run.by_id[id]
    if run.world.space:has_lost(bodies[i]) then
      faults.raise(
        Body.name(bodies[i]) .. " was moved by setting x or y, which no one else can see. Use w:move or w:place"
      )
    end
  end
  return {
    tick = run.w.tick,
    generator = { run.generator.save() },
    next_id = run.next_id,
    outcome = run.outcome,
    state = run.w.state,
    fields = fields,
    kept = next(run.kept) and run.kept or nil,
    bodies = bodies,
  }
end

---@param key any
---@return string
local function key_text(key)
  if type(key) == "string" then return "." .. key end
  if type(key) == "number" then return "[" .. numbers.text(key) .. "]" end
  return "[" .. (Body.is(key) and Body.name(key) or tostring(key)) .. "]"
end

---@param run Run
---@return Node[] nodes, fun(index: integer, key: any): string path_to
function state.flatten(run)
  local tables, index_of, parents, keys_in_parent, nodes = { root_of(run) }, {}, {}, {}, {}

  local function path_to(index, key)
    local path = key_text(key)
    while parents[index] and not Body.is(tables[index]) do
      path, index = key_text(keys_in_parent[index]) .. path, parents[index]
    end
    return (parents[index] and Body.name(tables[index]) or "w") .. path
  end

  -- Counted here, because `#` walks the whole list on Luerl.
  local found, done = 1, 0

  local function flat(value, parent, key)
    local kind = type(value)
    if kind == "number" or kind == "string" or kind == "boolean" then return value end
    if kind ~= "table" or getmetatable(value) ~= nil and not Body.is(value) then
      local what = kind == "table" and "table with a metatable" or kind
      faults.raise(
        path_to(parent, key) .. " is a " .. what .. ", which cannot be saved. Keep plain data and bodies in state"
      )
    end
    if not index_of[value] then
      found = found + 1
      local index = found
      tables[index], index_of[value], parents[index], keys_in_parent[index] = value, index, parent, key
    end
    return { index_of[value] }
  end

  while done < found do
    done = done + 1
    local index = done
    local t, node, length, rest = tables[index], { list = {}, pairs = {} }, 0, {}
    while rawget(t, length + 1) ~= nil do
      length = length + 1
      node.list[length] = flat(t[length], index, length)
    end
    for key in next, t do
      if node.list[key] == nil then rest[key] = true end
    end
    for i, key in ipairs(keys.sorted(rest, Body.is)) do
      node.pairs[2 * i - 1], node.pairs[2 * i] = flat(key, index, key), flat(t[key], index, key)
    end
    node.body, nodes[index] = Body.is(t) or nil, node
  end
  return nodes, path_to
end

---@param nodes Node[]
---@param kind_named? table<string, Kind>
---@return table root
function state.unflatten(nodes, kind_named)
  local tables = {}
  for index = 1, #nodes do
    tables[index] = {}
  end
  local function whole(value)
    if type(value) == "table" then return tables[value[1]] end
    return value
  end
  for index, node in ipairs(nodes) do
    local t = tables[index]
    for i = 1, #node.list do
      t[i] = whole(node.list[i])
    end
    for i = 1, #node.pairs, 2 do
      t[whole(node.pairs[i])] = whole(node.pairs[i + 1])
    end
    if node.body then Body.mark(t, kind_named and kind_named[t.kind]) end
  end
  return tables[1]
end

---Every plain value with its path, for saying where two states differ.
---@param run Run
---@return table<string, any>
function state.listing(run)
  local nodes, path_to = state.flatten(run)
  local listing = {}
  local function note(index, key, value)
    if type(value) ~= "table" and type(key) ~= "table" then listing[path_to(index, key)] = value end
  end
  for index, node in ipairs(nodes) do
    for i = 1, #node.list do
      note(index, i, node.list[i])
    end
    for i = 1, #node.pairs, 2 do
      note(index, node.pairs[i], node.pairs[i + 1])
    end
  end
  return listing
end

return state
