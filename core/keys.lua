-- `pairs` visits keys in another order on each Lua, and on some in each run. This order is the same everywhere.
local next, type, sort, error = next, type, table.sort, error

local keys = {}

local RANK = { number = 1, string = 2, boolean = 3 }

---@param a number|string|boolean
---@param b number|string|boolean
---@return boolean
function keys.before(a, b)
  local a_type, b_type = type(a), type(b)
  if a_type ~= b_type then return RANK[a_type] < RANK[b_type] end
  if a_type == "boolean" then return b == true and not a end
  return a < b
end

---@param t table
---@return any[] scalars its numbers, then strings, then booleans
---@return any[]? objects its other keys, in no fixed order
function keys.split(t)
  local list, count, first_type, mixed, objects = {}, 0, nil, false, nil
  for key in next, t do
    local key_type = type(key)
    if RANK[key_type] then
      first_type = first_type or key_type
      mixed = mixed or key_type ~= first_type or key_type == "boolean"
      count = count + 1
      list[count] = key
    else
      objects = objects or {}
      objects[#objects + 1] = key
    end
  end
  if mixed then
    sort(list, keys.before)
  else
    sort(list)
  end
  return list, objects
end

---The keys of `t`: numbers, then strings, then booleans.
---@param t table
---@return any[]
function keys.sorted(t)
  local list, objects = keys.split(t)
  if objects then
    error("a " .. type(objects[1]) .. " used as a key has no fixed order. Use a number or a string", 0)
  end
  return list
end

return keys
