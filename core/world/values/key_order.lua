-- An order for keys that are tables or functions. Their addresses differ from run to run, so it goes by what they hold.
local Body = require("world.values.body")
local Heap = require("world.values.heap")
local doubles = require("doubles")
local faults = require("sandbox.faults")
local keys = require("keys")

local concat, format, next, rawequal, rawget, sort, type =
  table.concat, string.format, next, rawequal, rawget, table.sort, type

local key_order = {}

local BODY, TABLE, FUNCTION, OPAQUE = 1, 2, 3, 4

---What can be told of an object at a glance, as a list of numbers, strings and booleans.
---@param object table|function
---@param run Run
---@return any[]
local function outline(object, run)
  if Body.is(object) then return { BODY, object.id } end
  if run.opaque[object] then return { OPAQUE, run.opaque[object] } end
  if type(object) == "function" then
    local place = faults.definition(object, run.sources) or {}
    return { FUNCTION, place.file, place.line }
  end
  local list = { TABLE }
  for _, key in ipairs((keys.split(object))) do
    local value = rawget(object, key)
    if Body.is(value) then value = value.id end
    if not Heap.is_object(value) and value == value then
      list[#list + 1] = key
      list[#list + 1] = value
    end
  end
  return list
end

---@param a any[]
---@param b any[]
---@return boolean? a_is_first nil if they are alike
local function compare(a, b)
  for i = 1, #a do
    if b[i] == nil then return false end
    if a[i] ~= b[i] then return keys.before(a[i], b[i]) end
  end
  return #b > #a or nil
end

---@param value number|string|boolean
---@return string
local function spelt(value)
  if type(value) == "number" then return "n" .. doubles.bytes(value + 0.0) end
  return type(value) == "string" and format("s%d:", #value) .. value or tostring(value)
end

---Numbers texts in their order, so that the next round's are no longer.
---@param texts table<any, string>
---@return table<any, string> ranks, integer distinct
local function ranked(texts)
  local seen, ranks = {}, {}
  for _, text in next, texts do
    seen[text] = true
  end
  local sorted = keys.sorted(seen)
  for rank, text in ipairs(sorted) do
    seen[text] = format("#%09d", rank)
  end
  for object, text in next, texts do
    ranks[object] = seen[text]
  end
  return ranks, #sorted
end

---Ranks objects by everything that they lead to. Each round looks one link further, until that tells no more apart.
---@param roots table[]
---@param run Run
---@return table<any, string>
local function deep_ranks(roots, run)
  local texts, links, queue = {}, {}, {}
  local function reach(value)
    if not Heap.is_object(value) or texts[value] then return end
    local parts = outline(value, run)
    for i = 1, #parts do
      parts[i] = spelt(parts[i])
    end
    texts[value], queue[#queue + 1] = concat(parts), value
  end
  for _, root in ipairs(roots) do
    reach(root)
  end
  for _, object in ipairs(queue) do
    local linked = {}
    if type(object) == "table" and not Body.is(object) and not run.opaque[object] then
      for key, value in next, object do
        if Heap.is_object(key) or Heap.is_object(value) then linked[#linked + 1] = { key, value } end
      end
      local metatable = Heap.metatable_of(object)
      if metatable then linked[#linked + 1] = { metatable, metatable } end
    end
    for _, link in ipairs(linked) do
      reach(link[1])
      reach(link[2])
    end
    links[object] = linked
  end

  local ranks, distinct = ranked(texts)
  while true do
    local has_tie, taken = false, {}
    for _, root in ipairs(roots) do
      has_tie, taken[ranks[root]] = has_tie or taken[ranks[root]], true
    end
    if not has_tie then return ranks end
    for object, linked in next, links do
      local parts = {}
      for i, link in ipairs(linked) do
        parts[i] = (ranks[link[1]] or spelt(link[1])) .. (ranks[link[2]] or spelt(link[2]))
      end
      sort(parts)
      texts[object] = ranks[object] .. concat(parts)
    end
    local before = distinct
    ranks, distinct = ranked(texts)
    if distinct == before then return ranks end
  end
end

---Ranks each of some keys of `t` together with its value.
---@param is_ranked table<any, any>
---@param t table
---@param run Run
---@return table<any, string>
local function entry_ranks(is_ranked, t, run)
  local entries, by_key = {}, {}
  for key in next, is_ranked do
    entries[#entries + 1] = { key, (rawget(t, key)) }
  end
  local ranks = deep_ranks(entries, run)
  for _, entry in ipairs(entries) do
    by_key[entry[1]] = ranks[entry]
  end
  return by_key
end

---Sorts keys of `t`: bodies by id, then tables by their contents, then functions by their line.
---@param objects (table|function)[]
---@param t table whose values tell apart keys that are alike
---@param run Run
---@param break_tie fun(a: any, b: any): boolean for two that nothing tells apart
function key_order.sort(objects, t, run, break_tie)
  local are_bodies = true
  for i = 1, #objects do
    are_bodies = are_bodies and Body.is(objects[i])
  end
  if are_bodies or not objects[2] then return Body.in_id_order(objects) end

  local outlines, ranks = {}, nil
  for _, object in ipairs(objects) do
    outlines[object] = outline(object, run)
  end
  sort(objects, function(a, b)
    if rawequal(a, b) then return false end
    local is_first = compare(outlines[a], outlines[b])
    if is_first ~= nil then return is_first end
    ranks = ranks or entry_ranks(outlines, t, run)
    if ranks[a] ~= ranks[b] then return ranks[a] < ranks[b] end
    return break_tie(a, b)
  end)
end

return key_order
