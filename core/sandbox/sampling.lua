-- Looks at the user's call stack while it runs: to say where its time goes, and which loop does not end.
-- A hook slows Lua down, and LuaJIT calls none from compiled code, so neither is on unless it is asked for.
local faults = require("sandbox.faults")
local strings = require("strings")

local getinfo, sethook, jit = faults.debug.getinfo, faults.debug.sethook, faults.debug.jit

local sampling = {}

-- A prime, so that no loop keeps in step with it.
local INSTRUCTIONS = 2003

---@param hook function
---@param work fun(): any, any
---@return any, any
local function hooked(hook, work)
  if not sethook then return nil, { message = "this Lua cannot watch code as it runs. Use another runtime" } end
  if jit then
    jit.off()
    jit.flush()
  end
  sethook(hook, "", INSTRUCTIONS)
  local value, fault = work()
  sethook()
  if jit then jit.on() end
  return value, fault
end

---@class Profile Seconds of Lua, by the user's functions and lines. A call on the engine counts as its caller's.
---@field seconds number
---@field functions table<string, { file: string, line: integer, name: string, own: number, total: number }>
---@field lines table<string, { file: string, line: integer, own: number }>

---Adds the time that `work` takes to a profile.
---@param profile Profile
---@param seconds fun(): number
---@param work fun(): any, any which throws nothing
---@return any, any
function sampling.profile(profile, seconds, work)
  local last = seconds()
  local function tally(rows, frame, line)
    local key = frame.file .. ":" .. line
    rows[key] = rows[key] or { file = frame.file, line = line, own = 0, total = 0 }
    return rows[key]
  end
  return hooked(function()
    local spent, counted = seconds() - last, {}
    profile.seconds = profile.seconds + spent
    for i, frame in ipairs(faults.frames()) do
      local row = tally(profile.functions, frame, frame.defined)
      row.name = row.name or faults.function_name(frame)
      if not counted[row] then row.total = row.total + spent end
      counted[row] = true
      if i == 1 then
        local line = tally(profile.lines, frame, frame.line)
        row.own, line.own = row.own + spent, line.own + spent
      end
    end
    last = seconds()
  end, work)
end

---@return integer
local function depth()
  local level = 1
  while getinfo(level + 1, "l") do
    level = level + 1
  end
  return level
end

---`repeat` and `while true do` hold no instruction, so the first line that is seen to run comes after them.
---@param frame Frame
---@return integer
local function head_of_loop(frame)
  local lines, above = strings.lines(faults.text_of(frame.file) or ""), frame.line - 1
  local function code() return strings.trim((string.gsub(lines[above] or "end", "%-%-.*", ""))) end
  while code() == "" do
    above = above - 1
  end
  return (code() == "repeat" or code() == "while true do") and above or frame.line
end

---Runs `work`, and raises a fault at the head of a loop of the user's that keeps it for longer than `patience`.
---@param patience number in seconds
---@param seconds fun(): number
---@param work fun(progress: fun()): any, any which throws nothing, and calls `progress` as it gets on
---@return any, any
function sampling.trap_loop(patience, seconds, work)
  local deadline, count
  local function wait()
    deadline = seconds() + patience
    sethook(count, "", INSTRUCTIONS)
  end

  -- The loop is in the outermost function that runs any line, and begins at the first of those.
  local function trace()
    local stop, least, first, frames = seconds() + patience / 4, math.huge, 0, nil
    sethook(function(_, line)
      local here, is_users = depth(), faults.text_of(string.sub(getinfo(2, "S").source, 2)) ~= nil
      if seconds() > stop then
        if not frames then return wait() end
        -- It is raised again at each line, since the loop may hold a `pcall`.
        if not is_users then return end
        local loop = { file = frames[1].file, line = head_of_loop(frames[1]), callers = faults.callers(frames, 2) }
        loop.message = "this loop does not end"
        faults.throw(loop)
      elseif here < least or here == least and line < first then
        least, first, frames = here, line, is_users and faults.frames() or nil
      end
    end, "l")
  end

  function count()
    if seconds() > deadline then trace() end
  end
  deadline = seconds() + patience
  return hooked(count, function() return work(wait) end)
end

return sampling
