-- Sorts bodies in place by id, so that a query's order does not depend on how its index came to be.

-- Up to this many are sorted by insertion, which makes no calls.
local FEW = 12

local function is_before(a, b) return a.id < b.id end

---@param list Body[]
---@return Body[]
return function(list)
  local count = #list
  if count > FEW then table.sort(list, is_before) end
  for i = 2, count > FEW and 0 or count do
    local body, at = list[i], i - 1
    while at > 0 and list[at].id > body.id do
      list[at + 1] = list[at]
      at = at - 1
    end
    list[at + 1] = body
  end
  return list
end
