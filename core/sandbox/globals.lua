-- The globals that reach nothing outside Lua. Worlds and scripts each add their own to these.
local copy = require("shallow_copy")

local getmetatable, setmetatable, rawget, next, type, error = getmetatable, setmetatable, rawget, next, type, error

local HARMLESS = {}
for _, name in ipairs({
  "_VERSION",
  "assert",
  "error",
  "ipairs",
  "next",
  "pairs",
  "pcall",
  "rawequal",
  "rawget",
  "rawlen",
  "rawset",
  "select",
  "tonumber",
  "tostring",
  "type",
  "xpcall",
}) do
  HARMLESS[name] = _G[name]
end

local LIBRARIES = { math = math, string = string, table = table, utf8 = rawget(_G, "utf8") }
local unpack = table.unpack or unpack

---@return table globals a fresh set, so that nothing done to it reaches the core
return function()
  local globals = copy(HARMLESS)
  for name, library in next, LIBRARIES do
    globals[name] = copy(library)
  end
  globals._G, globals.string.dump, globals.table.unpack = globals, nil, unpack
  -- A place for `sandbox.modules` to fill, even once new globals are refused.
  globals.require = false

  -- The metatable of strings is shared with the core.
  function globals.getmetatable(value) return type(value) == "table" and getmetatable(value) or nil end

  function globals.setmetatable(t, metatable)
    if type(metatable) == "table" and rawget(metatable, "__gc") then
      error("__gc is refused: it depends on when memory is collected, so no run could be repeated", 0)
    end
    -- For the same reason, a weak table holds on to all that is put in it.
    if type(metatable) == "table" and rawget(metatable, "__mode") then metatable.__mode = nil end
    return setmetatable(t, metatable)
  end

  return globals
end
