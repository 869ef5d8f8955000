-- Plain copies of how a world starts, and the three-way comparison of an old one, a new one and what a save holds.
local Body = require("world.values.body")
local Object = require("world.values.object")
local copy = require("world.values.copy")
local keys = require("keys")
local numbers = require("numbers")

local next, rawget, type = next, rawget, type

---@class Difference
---@field type "new"|"changed"|"gone"|"listed"|"unlisted" the last two are of a text in a list
---@field path string such as `.bag.coins`
---@field new? any what the patch has there
---@field held? any what the save has

local outline = {}

---Stands for what was too large to copy, and is never said to differ.
outline.UNKNOWN = "(unknown)"

local UNKNOWN, DEEPEST, LONGEST_LIST = outline.UNKNOWN, 32, 256

---@param value any
---@return boolean whether it is a table to look into
function outline.is_open(value) return type(value) == "table" and not Body.is(value) and not Object.is(value) end

---@param value any
---@return any
local function leaf(value)
  if value ~= value then return "(not a number)" end
  if type(value) == "function" then return "(a function)" end
  if Body.is(value) then return "(" .. (value.name or "a body") .. ")" end
  return Object.is(value) and "(" .. value.name .. ")" or value
end

---@param root any
---@param most? number values to copy
---@return any
function outline.of(root, most)
  local left, is_above = most or math.huge, {}
  local function copied(value, depth)
    if not outline.is_open(value) then return leaf(value) end
    local contents, count = copy.contents(value), 0
    if is_above[value] or depth > DEEPEST or rawget(contents, LONGEST_LIST) ~= nil and depth > 1 then return UNKNOWN end
    for _ in next, contents do
      count = count + 1
      if count > left then return UNKNOWN end
    end
    local result = {}
    left, is_above[value] = left - count, true
    for _, key in ipairs((keys.split(contents))) do
      result[key] = copied(rawget(contents, key), depth + 1)
    end
    is_above[value] = nil
    return result
  end
  return copied(root, 1)
end

---@param key number|string|boolean
---@return string
function outline.step(key)
  if type(key) ~= "string" then return "[" .. (type(key) == "number" and numbers.text(key) or tostring(key)) .. "]" end
  return string.find(key, "^'s ") and key or "." .. key
end

---@param list table
---@param wanted any
---@return boolean
local function lists(list, wanted)
  for _, item in next, list do
    if leaf(item) == wanted then return true end
  end
  return false
end

---Finds what changed from `old` to `new` and is not in the save. A value that the run has changed since is its own.
---@param old any an outline
---@param new any another
---@param held any the save's own value
---@param path string
---@param found Difference[] gains them
local function compare(old, new, held, path, found)
  if old == new or old == UNKNOWN or new == UNKNOWN then return end
  local function add(difference, value, own)
    found[#found + 1] = { type = difference, path = path, new = value, held = own }
  end
  if old == nil then
    if held == nil then add("new", new) end
  elseif new == nil then
    if held ~= nil then add("gone") end
  elseif type(old) ~= "table" or type(new) ~= "table" then
    local own = leaf(held)
    if own == old or type(old) ~= type(new) and type(own) == type(old) then add("changed", new, own) end
  elseif outline.is_open(held) then
    held = copy.contents(held)
    for _, key in ipairs(keys.sorted(new)) do
      local item = new[key]
      if type(key) ~= "number" or type(item) ~= "string" then
        compare(old[key], item, rawget(held, key), path .. outline.step(key), found)
      elseif item ~= UNKNOWN and old[key] ~= item and not lists(old, item) and not lists(held, item) then
        add("listed", item)
      end
    end
    for _, key in ipairs(keys.sorted(old)) do
      local item = old[key]
      if type(key) == "string" and new[key] == nil then
        compare(item == UNKNOWN or item, nil, rawget(held, key), path .. outline.step(key), found)
      elseif type(key) == "number" and type(item) == "string" and not lists(new, item) and lists(held, item) then
        add("unlisted", item)
      end
    end
  end
end

---@param old any
---@param new any
---@param held any
---@return Difference[]
function outline.differences(old, new, held)
  local found = {}
  compare(old, new, held, "", found)
  return found
end

---@param a any
---@param b any
---@return boolean
function outline.is_same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key, value in next, a do
    if not outline.is_same(value, b[key]) then return false end
  end
  for key in next, b do
    if a[key] == nil then return false end
  end
  return true
end

return outline
