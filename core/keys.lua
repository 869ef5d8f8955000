-- `pairs` visits keys in another order on each Lua, and on some in each run. This order is the same everywhere.
local next, type, sort, error = next, type, table.sort, error

local keys = {}

local RANK = { number = 1, string = 2, boolean = 3, table = 4 }

---@param a any
---@param b any
---@return boolean
function keys.before(a, b)
  local a_type, b_type = type(a), type(b)
  if a_type ~= b_type then return RANK[a_type] < RANK[b_type] end
  if a_type == "table" then return a.id < b.id end
  if a_type == "boolean" then return b and not a end
  return a < b
end

---The keys of `t`: numbers, then strings, then booleans, then tables by their `id`.
---@param t table
---@param has_id? fun(key: table): boolean which tables may be keys; none by default
---@return any[]
function keys.sorted(t, has_id)
  local list, count, first_type, mixed = {}, 0, nil, false
  for key in next, t do
    local key_type = type(key)
    if key_type ~= "string" and key_type ~= "number" then
      if key_type ~= "boolean" and not (has_id and key_type == "table" and has_id(key)) then
        error("a " .. key_type .. " used as a key has no fixed order. Use a number, a string or a body as the key", 0)
      end
      mixed = true
    end
    first_type = first_type or key_type
    mixed = mixed or key_type ~= first_type
    count = count + 1
    list[count] = key
  end
  if mixed then
    sort(list, keys.before)
  else
    sort(list)
  end
  return list
end

return keys
