-- Lists with gaps. What `#` gives for one depends on how Lua came to lay it out, which no snapshot can hold.
-- A table keyed by ids has gaps too, and is harmless, so the world's source is asked what it takes the length of.
local keys = require("keys")

local find = string.find

local gaps = {}

local MEASURING = { insert = true, remove = true, unpack = true, concat = true, sort = true, rawlen = true }
local WALKING = { pairs = true, next = true }

---@class Uses What the source does with tables, by the names that it knows them by.
---@field measured table<string, Place> where it takes their length
---@field owners table<string, table<string, true>> the names before the dot there, with "" for none
---@field empties_any? boolean a function sets an item of its argument to nil
---@field emptied table<string, true> it sets an item to nil, and not just the last
---@field passed table<string, true> it hands them on, perhaps to be measured under another name

---@param list Token[]
---@param at integer a name
---@return boolean
local function is_measuring(list, at)
  local before = list[at - 1].text
  return MEASURING[list[at].text] and before ~= ":" and list[at + 1].text == "(" or false
end

---@param sources Sources
---@return Uses
local function uses_in(sources)
  local tokens = require("world.values.tokens")
  local uses, aliases = { measured = {}, owners = {}, emptied = {}, passed = {} }, {}
  for _, file in ipairs(tokens.files(sources)) do
    local list, parameters = tokens.of(sources, file), {}
    for at = 1, #list do
      local token, after = list[at], list[at + 1].text
      local operand = token.text == "#" and at + 1 or is_measuring(list, at) and at + 2
      if operand and list[operand].is_name then
        local last = tokens.path_end(list, operand)
        local name = list[last].text
        uses.owners[name] = uses.owners[name] or {}
        uses.owners[name][last > operand and list[last - 2].text or ""] = true
        uses.measured[name] = uses.measured[name] or { file = file, line = token.line }
      elseif token.is_name and after == "[" then
        local close = tokens.partner(list, at + 1)
        local is_cleared = tokens.is_assignment(list, close + 1) and list[close + 2].text == "nil"
        if is_cleared and list[at + 2].text ~= "#" then
          uses.emptied[token.text] = true
          uses.empties_any = uses.empties_any or list[at - 1].text ~= "." and parameters[token.text]
        end
      elseif token.text == "function" then
        local open = list[at + 1].is_name and tokens.partner(list, tokens.path_end(list, at + 1)) or at + 1
        for each = open, tokens.partner(list, open) do
          parameters[list[each].text] = true
        end
      elseif token.is_name and tokens.is_assignment(list, at + 1) then
        if list[at + 2].is_name then
          aliases[#aliases + 1] = { token.text, list[tokens.path_end(list, at + 2)].text }
        end
      elseif token.is_name and after ~= "." and list[at - 1].text == "." then
        if not WALKING[list[(tokens.path_start(list, at) or 0) - 2].text] then uses.passed[token.text] = true end
      end
    end
  end
  for _, alias in ipairs(aliases) do
    uses.measured[alias[2]] = uses.measured[alias[2]] or uses.measured[alias[1]]
    uses.emptied[alias[2]] = uses.emptied[alias[2]] or uses.emptied[alias[1]]
  end
  -- An item of a list goes by no name of its own.
  uses.passed["]"] = true
  return uses
end

---@param node Node
---@return boolean
local function has_gap(node)
  for i = 1, #node.pairs, 2 do
    local key = node.pairs[i]
    if type(key) ~= "number" then return false end
    if key >= 1 and key % 1 == 0 then return true end
  end
  return false
end

---@param flat FlatState
---@param index integer
---@return boolean
local function is_engines(flat, index)
  while flat.parents[index] do
    local key, parent = flat.keys[index], flat.parents[index]
    if flat.nodes[parent].body then return type(key) == "string" and find(key, "^_") ~= nil end
    if parent == 1 then return key ~= "state" end
    index = parent
  end
  return true
end

---@param sources Sources
---@return boolean
local function clears_items(sources)
  for _, file in ipairs(keys.sorted(sources.texts)) do
    if find(sources.texts[file], "%]%s*=%s*nil") then return true end
  end
  return false
end

---Finds a list whose length might not come back as it was. Any other with gaps has its length noted in its node.
---@param flat FlatState
---@param sources Sources
---@param is_wary boolean whether a doubt is enough, as it is for a run that can be replayed instead
---@return integer? index, Place? measured_at
function gaps.find(flat, sources, is_wary)
  local uses ---@type Uses?
  local looks_at_all = is_wary and clears_items(sources)
  for index, node in ipairs(flat.nodes) do
    local is_gapped = has_gap(node)
    if (is_gapped or looks_at_all) and not node.body and not is_engines(flat, index) then
      uses = uses or uses_in(sources)
      local name = type(flat.keys[index]) == "string" and flat.keys[index] or "]"
      local measured_at = uses.measured[name]
      local owners, parent = uses.owners[name] or { [""] = true }, flat.parents[index]
      local is_plain = name ~= "]" and (flat.nodes[parent].body or owners[""] or owners[flat.keys[parent]])
      if measured_at and is_gapped and (is_wary or is_plain) then return index, measured_at end
      if is_wary and measured_at and (uses.emptied[name] or uses.empties_any) then return index, measured_at end
      if is_wary and is_gapped and uses.passed[name] and next(uses.measured) then return index, {} end
      if is_gapped and not node.metatable then
        node --[[@as SavedNode]].length = #flat.objects[index]
      end
    end
  end
end

return gaps
