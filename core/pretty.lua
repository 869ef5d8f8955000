-- A value as a person would write it in Lua, the same on every Lua, and cut short where it is very large.
local keys = require("keys")
local numbers = require("numbers")

local concat, find, gsub, next, rawget, type = table.concat, string.find, string.gsub, next, rawget, type

local WIDEST, DEEPEST, MOST_IN_ONE, MOST_IN_ALL = 100, 6, 100, 1000
local ESCAPED = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }

---@param t table
---@return integer listed how many of its values are a list
---@return any[] others its other keys
local function keys_of(t)
  local listed, rest = 0, {}
  while rawget(t, listed + 1) ~= nil do
    listed = listed + 1
  end
  for key in next, t do
    if not (numbers.is_whole(key) and key >= 1 and key <= listed) then rest[key] = true end
  end
  local others, objects = keys.split(rest)
  for _, object in ipairs(objects or {}) do
    others[#others + 1] = object
  end
  return listed, others
end

---@param items string[]
---@return string
local function braced(items)
  local line = concat(items, ", ")
  if #line <= WIDEST and not find(line, "\n", 1, true) then return items[1] and "{ " .. line .. " }" or "{}" end
  return "{\n  " .. gsub(concat(items, ",\n"), "\n", "\n  ") .. ",\n}"
end

---@param root any
---@param open? fun(t: table): table|string|nil gives the table to show in place of one, or else its name
---@return string
return function(root, open)
  local inside, room = {}, MOST_IN_ALL
  local function show(value, depth)
    local kind = type(value)
    if kind == "string" then return '"' .. gsub(value, '[%c"\\]', ESCAPED) .. '"' end
    if kind == "number" then return numbers.text(value) end
    if kind ~= "table" then return (kind == "boolean" or kind == "nil") and tostring(value) or kind end
    local metatable = getmetatable(value)
    if type(metatable) == "table" and metatable.__tostring then return tostring(value) end
    local t = open and open(value) or value
    if type(t) == "string" then return t end
    if inside[t] or depth > DEEPEST then return "{ … }" end

    inside[t] = true
    local items, listed, others = {}, keys_of(t)
    for i = 1, listed + #others do
      if i > MOST_IN_ONE or room <= 0 then
        items[i] = "… " .. numbers.text(listed + #others - i + 1) .. " more"
        break
      end
      room = room - 1
      local key, label = i, ""
      if i > listed then
        key = others[i - listed]
        label = (type(key) == "string" and find(key, "^[%a_][%w_]*$") and key or "[" .. show(key, depth + 1) .. "]")
          .. " = "
      end
      items[i] = label .. show(rawget(t, key), depth + 1)
    end
    inside[t] = nil
    return braced(items)
  end
  return show(root, 1)
end
