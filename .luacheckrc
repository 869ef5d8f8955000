-- "min" allows only what every Lua has; the rest is read once, behind a check.
std = "min"
max_line_length = 120
self = false
exclude_files = { "node_modules", ".cache", "examples/browser/world/types" }
read_globals = { "unpack", table = { fields = { "unpack" } }, math = { fields = { "type" } } }
-- Signatures for an editor, which are never run.
files["template/types"] = { unused = false, unused_args = false, max_line_length = false }
