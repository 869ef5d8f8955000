-- Turns off one optimisation on an old LuaJIT, and does nothing on any other Lua.
-- With operand fusion, the 2022 build in Debian 12 gives wrong results in a hot loop over a table's keys: it took
-- a list for a record. The build of April 2025 is the oldest that we have seen to be sound.
local SOUND_BUILD = 1744318430

local jit = rawget(_G, "jit")
local build = jit and tonumber(string.match(jit.version, "^LuaJIT 2%.1%.(%d+)") or "0")
if build and build < SOUND_BUILD and jit.opt then jit.opt.start("-fuse") end

return true
