-- Compiles text, never bytecode, to run among the given globals.
local load, next, concat, REAL_GLOBALS = load, next, table.concat, _G

---@param text string
---@param name string
---@param globals table
---@return function? chunk, string? problem
local function load_among(text, name, globals) return load(text, name, "t", globals) end

if assert(load_among("return probe", "=probe", { probe = true }))() then return load_among end

-- Luerl ignores the globals that `load` is given, so a local stands in front of each one, real or given.
return function(text, name, globals)
  local locals = {}
  for _, names in ipairs({ REAL_GLOBALS, globals }) do
    for key in next, names do
      locals[#locals + 1] = "local " .. key .. " = (...)." .. key
    end
  end
  local wrapper, problem = load(concat(locals, " ") .. " return function(...) " .. text .. "\nend", name)
  return wrapper and wrapper(globals), problem
end
