rockspec_format = "3.0"
package = "moonvale"
version = "0.2.0-1"
-- It is installed from a clone: `luarocks make`, in this folder.
source = { url = "file://." }
description = {
  summary = "Moonvale's world engine and agent core, in portable Lua",
  detailed = "Runs worlds and agents with no host, on Lua 5.3 to 5.5 and LuaJIT 2.1.",
  license = "MIT",
}
dependencies = { "lua >= 5.1" }
-- With no list of modules, every Lua file here is installed under the name of its path.
build = { type = "builtin" }
