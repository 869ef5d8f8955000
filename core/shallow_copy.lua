local next = next

---@generic T: table
---@param t T
---@return T
return function(t)
  local copied = {}
  for key, value in next, t do
    copied[key] = value
  end
  return copied
end
