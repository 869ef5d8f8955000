-- Finds a shared library for LuaJIT's FFI, whose file name differs between systems.
local ffi = require("ffi")

---@param title string
---@param names string[] tried in order
---@return any
return function(title, names)
  for _, name in ipairs(names) do
    local ok, library = pcall(ffi.load, name)
    if ok then return library end
  end
  error(title .. " was not found as " .. table.concat(names, " or ") .. ". Install its shared library", 0)
end
