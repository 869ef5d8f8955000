-- `require("host")` where there is no Node: the ports that a script has under it, over the system's SQLite and libcurl.
-- Each is loaded at its first use, so a script needs only the libraries that it calls.
local calendar = require("calendar")

local host = { ollama_url = os.getenv("OLLAMA_HOST") }

-- A function, so that printing the host cannot show it.
function host.ollama_key() return os.getenv("OLLAMA_API_KEY") end

host.ranker = require("ports.ranker").new()

---@return string
function host.clock() return calendar.text(os.time()) end

local function from_curl(name) return require("ports.curl")[name] end
local function open_database() return require("arock-log.ffi").open(os.getenv("MOONVALE_DB") or ":memory:") end

local OVER_FFI = { db = open_database, fetch = from_curl, now = from_curl, sleep = from_curl }
local WANTED = { db = "a table with :exec(sql, params)", fetch = "a function from a request to { status, body }" }

return setmetatable(host, {
  __index = function(_, name)
    if not OVER_FFI[name] then return nil end
    if pcall(require, "ffi") then
      host[name] = OVER_FFI[name](name)
    elseif WANTED[name] then
      error(
        string.format('%s has no FFI. Use LuaJIT, or set require("host").%s to %s', _VERSION, name, WANTED[name]),
        0
      )
    end
    return rawget(host, name)
  end,
})
