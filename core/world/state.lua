-- A run's state as a flat list of nodes, one for each table. Snapshots and digests are both made from it.
-- Nodes are numbered in the order of a walk over sorted keys, so equal states give equal lists, and a table
-- that was shared is one node that several others refer to.
local Body = require("world.body")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")

local getmetatable, next, type = getmetatable, next, type

---@class Node Within one, `{ n }` stands for node n.
---@field body? boolean
---@field list any[] the values at 1, 2, 3 and on
---@field pairs any[] the other keys, each followed by its value

local state = {}

local IS_PLAIN = { number = true, string = true, boolean = true }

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
    if IS_PLAIN[kind] then return value end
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
    last_sorted[count] = keys.sorted(rest, Body.is)
    return last_sorted[count], count
  end

  while done < found do
    done = done + 1
    local index = done
    -- No table here has an `__index`, so plain reads are raw.
    local t, list, paired, length = tables[index], {}, {}, 0
    local item = t[1]
    while item ~= nil do
      length = length + 1
      list[length] = IS_PLAIN[type(item)] and item or flat(item, index, length)
      item = t[length + 1]
    end
    local sorted, count = other_keys(t, list, length)
    for i = 1, count do
      local key = sorted[i]
      item = t[key]
      paired[2 * i - 1] = IS_PLAIN[type(key)] and key or flat(key, index, key)
      paired[2 * i] = IS_PLAIN[type(item)] and item or flat(item, index, key)
    end
    nodes[index] = { list = list, pairs = paired, body = Body.is(t) or nil }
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
