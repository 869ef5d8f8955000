-- Turns an error into a fault that names the user's file and line, wherever in the core it was raised.
local strings = require("strings")

local getinfo, xpcall, pcall, error = debug.getinfo, xpcall, pcall, error
local find, match, sub, gsub = string.find, string.match, string.sub, string.gsub
local floor, tonumber, tostring, type = math.floor, tonumber, tostring, type

---@class Place
---@field file? string
---@field line? integer
---@field given? boolean whether it is in what the caller gave, such as a parameter, and so in no file

---@class Fault: Place
---@field message string
---@field tick? integer
---@field body? string
---@field others? Fault[] more that were found with it
---@field is_refusal? boolean whether the run is as it was, though the fault has a place in the world's files
---@field callers? { file: string, line: integer, name: string }[] the user's calls that led to it, innermost first
---@field whole_ticks? integer how many ticks of a stretch had ended before it
---@field printed? string[] what the world printed before it, that has not been handed out

---@class Sources The user's files that have been read.
---@field texts table<string, string> by file name
---@field origins table<table, string> the data file that each decoded table came from
---@field tokens? table<string, Token[]> of the files that have been asked for them

---@class Frame A call of one of the user's functions that is under way.
---@field file string
---@field line integer
---@field defined integer the line that the function begins on, or 0 for a file as it loads

local faults = {}

---@type Place
faults.GIVEN = { given = true }

local DEEPEST_FRAME, MOST_CALLERS = 40, 10

---@type Sources
local sources = { texts = {}, origins = {} }

-- Luerl cannot throw a table, so the place of a raised message waits here.
---@type Fault?
local raised

---The innermost line of the user's code that is running. Empty on Luerl.
---@return Place
function faults.here()
  for level = 2, getinfo and DEEPEST_FRAME or 0 do
    local frame = getinfo(level, "Sl")
    if not frame then break end
    local file = sub(frame.source, 2)
    if sources.texts[file] then return { file = file, line = frame.currentline } end
  end
  return {}
end

---Innermost first. A function that has ended with `return other()` is no longer among them.
---@return Frame[]
function faults.frames()
  local frames = {}
  for level = 2, getinfo and 2 * DEEPEST_FRAME or 0 do
    local frame = getinfo(level, "Sl")
    if not frame then break end
    local file = sub(frame.source, 2)
    if sources.texts[file] then
      frames[#frames + 1] = { file = file, line = frame.currentline, defined = frame.linedefined or 0 }
    end
  end
  return frames
end

---@param file string
---@return string? text none unless it is one of the user's
function faults.text_of(file) return sources.texts[file] end

---From the source, since Lua knows a function only by the name that its caller used.
---@param frame Frame
---@return string
function faults.function_name(frame)
  if frame.defined == 0 then return "the file itself" end
  local line = strings.lines(sources.texts[frame.file])[frame.defined] or ""
  return match(line, "function%s+([%w_.:]+)")
    or match(line, "([%w_.]+)%s*=%s*function")
    or match(line, "([%w_]+)%s*%([^()]*function")
    or "a function"
end

---@param frames Frame[]
---@param first integer
---@return { file: string, line: integer, name: string }[]
function faults.callers(frames, first)
  local callers = {}
  for i = first, #frames do
    local frame, last = frames[i], callers[#callers] or {}
    local is_repeat = frame.file == last.file and frame.line == last.line
    if not is_repeat and #callers < MOST_CALLERS then
      callers[#callers + 1] = { file = frame.file, line = frame.line, name = faults.function_name(frame) }
    end
  end
  return callers
end

---Where `t` was written: its data file, or else `otherwise`.
---@param t any
---@param otherwise? Place
---@return Place
function faults.origin(t, otherwise)
  local file = t ~= nil and sources.origins[t]
  return file and { file = file, line = 1 } or otherwise or faults.here()
end

---A declaration spans many lines; this finds the one that holds the offending word.
---@param place Place
---@param word string
---@return integer?
local function line_of(place, word)
  local text, pattern = sources.texts[place.file] .. "\n", "[^%w_]" .. gsub(word, "%p", "%%%0") .. "[^%w_]"
  local line, at, earlier = 1, 1, nil
  while at <= #text do
    local stop = find(text, "\n", at, true) --[[@as integer]]
    if find(" " .. gsub(sub(text, at, stop), "^%s*%-%-.*", ""), pattern) then
      if line >= place.line then return line end
      earlier = line
    end
    line, at = line + 1, stop + 1
  end
  return earlier or place.line
end

---@param place Place
---@param word? any looked for from that place on
---@return Place
function faults.narrow(place, word)
  local searchable = type(word) == "string" and word ~= "" and place.line and sources.texts[place.file]
  return { file = place.file, line = searchable and line_of(place, word) or place.line, given = place.given }
end

---@param fault Fault
function faults.throw(fault)
  raised = fault
  error(fault.message, 0)
end

---@param message string
---@param place? Place the running line by default
---@param word? any the word at fault
function faults.raise(message, place, word)
  place = faults.narrow(place or faults.here(), word)
  faults.throw({ message = message, file = place.file, line = place.line, given = place.given })
end

---@param thrown any
---@return Fault
local function locate(thrown)
  if raised and raised.message == thrown then return raised end
  local message = type(thrown) == "table" and type(thrown.message) == "string" and thrown.message or tostring(thrown)
  local file, line, rest = match(message, "^([^\n]-):(%d+): (.*)$")
  if file and sources.texts[file] then return { message = rest, file = file, line = floor(tonumber(line) or 0) } end
  local place = faults.here()
  local from_core = file and place.file and find(file, "%.lua$")
  return { message = from_core and rest or message, file = place.file, line = place.line }
end

---@param thrown any
---@return Fault
local function trace(thrown)
  local fault, frames, named = locate(thrown), faults.frames(), 1
  for i = #frames, 1, -1 do
    if frames[i].file == fault.file and frames[i].line == fault.line then named = i end
  end
  fault.callers = fault.callers or fault.file and faults.callers(frames, named + 1) or nil
  return fault
end

---Runs `work`, and gives either its result or the fault that stopped it.
---@generic T
---@param known Sources
---@param work fun(): T?
---@return T? result, Fault? fault
function faults.guard(known, work)
  local outer = sources
  sources, raised = known, nil
  local ok, result
  if xpcall then
    ok, result = xpcall(work, trace)
  else
    ok, result = pcall(work)
  end
  -- Running out of memory skips the handler, as does every error on Luerl.
  if not ok and not (xpcall and type(result) == "table") then result = locate(result) end
  sources = outer
  if ok then return result, nil end
  return nil, result --[[@as Fault]]
end

---As `guard`, inside one.
---@generic T
---@param work fun(): T
---@return T? result, Fault? fault
function faults.attempt(work) return faults.guard(sources, work) end

---The debug library is gone by the time a world runs. Luerl as it comes has only the last two of these.
faults.debug = {
  jit = rawget(_G, "jit"),
  sethook = debug.sethook,
  getinfo = getinfo,
  getupvalue = debug.getupvalue,
  setupvalue = debug.setupvalue,
  getmetatable = debug.getmetatable,
  setmetatable = debug.setmetatable,
}

---Where a function of the user's is written. Nothing for any other, or on Luerl as it comes.
---@param fn function
---@param known Sources
---@return Place?, integer? last_line
function faults.definition(fn, known)
  local info = getinfo and getinfo(fn, "S")
  local file = info and sub(info.source, 2)
  if known.texts[file or false] then return { file = file, line = info.linedefined }, info.lastlinedefined end
end

return faults
