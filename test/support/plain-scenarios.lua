-- Runs scenario files on LuaJIT with no host. Each scenario has fresh modules and a fresh database.
package.path = "core/?.lua;core/?/init.lua;test/lua/?.lua"
local open, curl = require("arock-log.ffi").open, require("ports.curl")

local kept = {}
for name in pairs(package.loaded) do
  kept[name] = true
end

local function declared_in(file)
  for name in pairs(package.loaded) do
    if not kept[name] then package.loaded[name] = nil end
  end
  package.loaded.host = { db = open(":memory:"), fetch = curl.fetch, now = curl.now, sleep = curl.sleep }
  dofile(file)
  return require("scenario")
end

local passed = 0
for _, file in ipairs(arg) do
  for index, name in ipairs(declared_in(file).names()) do
    local ok, why = pcall(declared_in(file).run, index)
    if not ok then print(file .. ": " .. name .. ": " .. tostring(why)) end
    passed = passed + (ok and 1 or 0)
  end
end
print(passed .. " passed")
