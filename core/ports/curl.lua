-- `fetch`, `now` and `sleep` for LuaJIT without the host, over the system's libcurl.
local ffi = require("ffi")
local load_library = require("ports.library")
local strings = require("strings")

ffi.cdef([[
  void *curl_easy_init(void);
  int curl_easy_setopt(void *easy, int option, ...);
  int curl_easy_perform(void *easy);
  int curl_easy_getinfo(void *easy, int info, ...);
  void curl_easy_reset(void *easy);
  void curl_easy_cleanup(void *easy);
  const char *curl_easy_strerror(int code);
  void *curl_slist_append(void *list, const char *line);
  void curl_slist_free_all(void *list);
  typedef struct { long seconds, nanoseconds; } moonvale_time;
  int moonvale_clock_gettime(int clock, moonvale_time *time) asm("clock_gettime");
  int moonvale_nanosleep(const moonvale_time *span, moonvale_time *left) asm("nanosleep");
]])

local C = load_library("libcurl", { "libcurl.so.4", "curl" })
local libc = ffi.C ---@type any

local OPTION = {
  URL = 10002,
  POSTFIELDS = 10015,
  HTTPHEADER = 10023,
  CUSTOMREQUEST = 10036,
  NOBODY = 44,
  POSTFIELDSIZE = 60,
  NOSIGNAL = 99,
  TIMEOUT_MS = 155,
  PROTOCOLS = 181,
  WRITEFUNCTION = 20011,
  HEADERFUNCTION = 20079,
}
local INFO_RESPONSE_CODE = 0x200002
local HTTP_AND_HTTPS = 3
local DEFAULT_TIMEOUT_SECONDS = 60

local curl = { ollama_url = os.getenv("OLLAMA_HOST") }

-- One handle keeps connections open between calls. Callbacks are made once, as LuaJIT has few and never frees them.
local easy = ffi.gc(C.curl_easy_init(), C.curl_easy_cleanup)
local received = {}
local receive = ffi.cast("size_t (*)(const char *, size_t, size_t, void *)", function(bytes, size, count)
  received[#received + 1] = ffi.string(bytes, size * count)
  return size * count
end)
local received_headers = {}
local receive_header = ffi.cast("size_t (*)(const char *, size_t, size_t, void *)", function(bytes, size, count)
  local name, value = ffi.string(bytes, size * count):match("^([%w_-]+):(.*)$")
  if name then received_headers[name:lower()] = strings.trim(value) end
  return size * count
end)

---@param name string
---@param value any
local function set(name, value)
  C.curl_easy_setopt(easy, OPTION[name], type(value) == "number" and ffi.new("long", value) or value)
end

---@param headers table<string, string>
---@return any list to be freed by the caller
local function header_list(headers)
  -- A name with no value stops curl from adding that header itself.
  local lines = { ["content-type"] = "Content-Type:", expect = "Expect:" }
  for name, value in pairs(headers) do
    local line = name .. ": " .. value
    if line:find("[\r\n]") then error("fetch: the header " .. name .. " holds a line break. Remove it", 0) end
    lines[name:lower()] = line
  end
  local list = nil
  for _, line in pairs(lines) do
    list = C.curl_slist_append(list, line)
  end
  return list
end

---Any HTTP status is a normal return; a transport failure or a timeout raises.
---@param request ports.Request
---@return ports.Response
function curl.fetch(request)
  if type(request.url) ~= "string" then error("fetch needs a url", 0) end
  local headers = header_list(request.headers or {})
  C.curl_easy_reset(easy)
  set("URL", request.url)
  set("PROTOCOLS", HTTP_AND_HTTPS)
  set("CUSTOMREQUEST", request.method or "GET")
  set("HTTPHEADER", headers)
  set("NOSIGNAL", 1)
  set("TIMEOUT_MS", math.ceil((request.timeout or DEFAULT_TIMEOUT_SECONDS) * 1000))
  set("WRITEFUNCTION", receive)
  set("HEADERFUNCTION", receive_header)
  if request.method == "HEAD" then set("NOBODY", 1) end
  if request.body then
    set("POSTFIELDSIZE", #request.body)
    set("POSTFIELDS", request.body)
  end
  received_headers = {}
  local code = C.curl_easy_perform(easy)
  C.curl_slist_free_all(headers)
  local body = table.concat(received)
  received = {}
  if code ~= 0 then error("fetch failed: " .. ffi.string(C.curl_easy_strerror(code)), 0) end
  local status = ffi.new("long[1]")
  C.curl_easy_getinfo(easy, INFO_RESPONSE_CODE, status)
  return { status = tonumber(status[0]) or 0, headers = received_headers, body = body }
end
-- Compiled code may not call C that calls back into Lua.
require("jit").off(curl.fetch)

---@return number seconds since 1970
function curl.now()
  local time = ffi.new("moonvale_time") ---@type any
  libc.moonvale_clock_gettime(0, time)
  return tonumber(time.seconds) + tonumber(time.nanoseconds) / 1e9
end

---@param seconds number
function curl.sleep(seconds)
  libc.moonvale_nanosleep(ffi.new("moonvale_time", math.floor(seconds), seconds % 1 * 1e9), nil)
end

return curl
