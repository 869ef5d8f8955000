-- Talks to a villager through Ollama, with LuaJIT and curl and no Node. No frame waits for the model.
-- From the top of a clone: luajit examples/talk.lua MODEL "Good evening. What do you sell?"
package.path = "core/?.lua;core/?/init.lua;" .. package.path
local ffi, mind = require("ffi"), require("mind")
ffi.cdef([[
  struct pollfd { int fd; short events, revents; };
  int poll(struct pollfd *fds, unsigned long count, int timeout_ms);
  int fileno(void *file);
]])
local libc = ffi.C ---@type any

local SERVER = mind.server(os.getenv("OLLAMA_HOST"))
local FRAME_MS, MOST_FRAMES, READABLE = 100, 600, 1

local function stop(why)
  io.stderr:write(why, "\n")
  os.exit(1)
end

local function quoted(text) return "'" .. text:gsub("'", [['\'']]) .. "'" end
local function post(body)
  return io.popen("curl -gsS -m 120 " .. quoted(SERVER.url) .. " -d " .. quoted(body) .. " 2>&1")
end
local function is_ready(pipe) return libc.poll(ffi.new("struct pollfd", libc.fileno(pipe), READABLE), 1, 0) > 0 end

local model = { name = arg[1], temperature = 0.7 }
local run = mind.found("worlds/village", { params = { roll = "3" }, models = { hero = model, small = model } })
local you, pipes = run:add_player(), {}
local verdict = run:propose(you, { { verb = "say", to = "Sessa", text = arg[2] or "Good evening. What do you sell?" } })
if not verdict.ok then stop(verdict.why) end

for frame = 1, MOST_FRAMES do
  local report = run:advance(1)
  for _, event in ipairs(report.events) do
    if event.speech then print("frame " .. frame .. ": " .. event.text) end
    if event.speech and event.speech.to == you then return end
  end
  if report.faults[1] then stop(report.faults[1].name .. " could not think: " .. report.faults[1].why) end

  for _, request in ipairs(run:requests()) do
    pipes[request] = post(SERVER.body(request))
  end
  for request, pipe in pairs(pipes) do
    if is_ready(pipe) then
      run:answer(request, SERVER.read(pipe:read("*a")))
      pipe:close()
      pipes[request] = nil
    end
  end
  libc.poll(nil, 0, FRAME_MS) -- A game would draw here.
end
stop("No reply came in time. Try a smaller model.")
