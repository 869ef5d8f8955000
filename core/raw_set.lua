-- `rawset`. On Luerl 1.0 as it comes, the only Lua with no `xpcall`, the real one crashes past any `pcall`.
if xpcall then return rawset end

---@param t table
---@param key any
---@param value any
return function(t, key, value)
  local metatable = getmetatable(t)
  setmetatable(t, nil)[key] = value
  setmetatable(t, metatable)
end
