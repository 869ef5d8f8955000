-- The engine for a Lua program with no host. Inside a world, `require("world")` is the declaring API instead.
--
--   local run = require("world").found("worlds/orchard/world.lua", { seed = 1 })
--   run:advance(100)
--   print(run:propose("Ash", { { verb = "pick" } }).ok, run:digest())
local Run = require("world.run")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local found = require("world.found")
local guard_run = require("sandbox.guard_run")
local numbers = require("numbers")
local shallow_copy = require("shallow_copy")

local find, gsub, lower, match = string.find, string.gsub, string.lower, string.match
local unpack = table.unpack or unpack

local world = {}

world.OPTIONS =
  { seed = "number?", params = "table?", law = "list?", save = "string?", snapshot = "string?", read = "function?" }

local ENDINGS = { lua = true, json = true, tmj = true, tsj = true, tj = true }
local OTHER_KIND =
  "with no host, a data file must be JSON, and end in .json, .tmj, .tsj or .tj. Convert it, or rename it"
local NO_CONFIGS = "it is not in the world's folder, and only a world in worlds/NAME may look further. Copy it there"
local OUTSIDE = "that name leaves the world's folder. Move the file there, or name it in the params that found is given"

---@param path string
---@return string?
local function read_file(path)
  if not (io and io.open) then error("this Lua cannot open files. Give found a function `read(path)`", 0) end
  local file = io.open(path, "rb")
  if not file then return nil end
  local text = file:read("*a")
  file:close()
  return text
end

---@param name string
---@return boolean
local function is_outside(name)
  local parts = "/" .. gsub(name, "\\", "/") .. "/"
  -- C ends a name at a NUL, so what follows one would be checked and not read.
  return (find(name, "^[/\\]") or find(name, "^%a:") or find(parts, "/../", 1, true) or find(name, "%c")) ~= nil
end

---A world may read the Lua and JSON under its folder, a JSON file that a parameter of the program's names, and the
---`configs` that stands beside a folder named `worlds`.
---@param folder string
---@param params table<string, any>
---@param read Reader
---@return Reader
local function own_files(folder, params, read)
  local has_configs = find("/" .. folder, "[/\\]worlds[/\\][^/\\]+[/\\]+$")
  return function(name)
    local function refuse(why) faults.raise('cannot read "' .. name .. '": ' .. why) end
    local is_named = false
    for _, value in next, params do
      is_named = is_named or value == name
    end
    local ending = lower(match(name, "%.(%w+)$") or "")
    is_named = is_named and ending ~= "lua"
    if not is_named and is_outside(name) then refuse(OUTSIDE) end

    local text = is_named and read(name) or read(folder .. name)
    if not text and find(name, "^configs/") then
      if not has_configs then refuse(NO_CONFIGS) end
      text = read(folder .. "../../" .. name)
    end
    if text and not ENDINGS[ending] then refuse(OTHER_KIND) end
    return text
  end
end

---@param read Reader
---@return fun(name: string): string?
local function core_files(read)
  local search = package and rawget(package, "searchpath")
  local own_path = search and search("world.found", package.path)
  local root = own_path and match(own_path, "^(.*)world[/\\]found%.lua$")
  return function(name)
    local stem = root and root .. gsub(name, "%.", "/")
    return stem and (read(stem .. ".lua") or read(stem .. "/init.lua"))
  end
end

---@param fault Fault
---@param folder string
---@return string
local function fault_text(fault, folder)
  local place = fault.file and folder .. fault.file .. (fault.line and ":" .. numbers.text(fault.line) or "") .. ": "
  local turn = fault.body and ", in the turn of " .. fault.body or ""
  local moment = fault.tick and "at tick " .. numbers.text(fault.tick) .. turn .. ": "
  local text = (place or "") .. (moment or "") .. fault.message
  for _, caller in ipairs(fault.callers or {}) do
    text = text
      .. "\n  called from "
      .. folder
      .. caller.file
      .. ":"
      .. numbers.text(caller.line)
      .. ", in "
      .. caller.name
  end
  for _, other in ipairs(fault.others or {}) do
    text = text .. "\n" .. fault_text(other, folder)
  end
  return text
end

---@param options table as for `world.found`
---@return table contents of the save that they give, if they give one
function world.opened(options)
  if not options.save then return {} end
  for _, name in ipairs({ "seed", "snapshot", "tape" }) do
    if options[name] then error("`" .. name .. "` cannot go with `save`. Leave one out", 0) end
  end
  return require("world.save.slot").open(options.save)
end

---Founds a world, or takes up a save or a snapshot of it. What it gives has the methods of core/world/run.lua,
---which raise errors that name the world's file and line. Its `advance` also returns the report of what has happened.
---@param path string the world's `.lua` file, or its folder
---@param options? table with any of `world.OPTIONS`
---@param taped? table the parameters of a tape. They yield to the program's own, and give no leave to read a file
---@param opened? table what `world.opened` gave for these options. `run:save()` writes what it then holds
---@return table run
function world.found(path, options, taped, opened)
  options = options or {}
  expect.value("the path of a world", path, "string")
  expect.keys("the options of found", options, world.OPTIONS)
  local folder, entry = match(find(path, "%.lua$") and path or path .. "/world.lua", "^(.-)([^/\\]+)$")
  local read, params = options.read or read_file, options.params or {}
  local saved = opened or world.opened(options)
  local values = shallow_copy(taped or saved.params or {})
  for name, value in next, params do
    values[name] = value
  end
  if not read(folder .. entry) then error("there is no file " .. folder .. entry, 2) end

  local run, sources, fault = found({
    entry = entry,
    read = own_files(folder, params, read),
    read_core = core_files(read),
    seed = saved.seed or options.seed,
    params = values,
    law = options.law or saved.law,
    snapshot = saved.snapshot or options.snapshot,
  })
  if fault then error(fault_text(fault, folder), 0) end
  ---@cast run Run

  local methods = { patch = run.report.patch } ---@type table<string, any>
  run.report.patch = nil
  local function add(name, method)
    methods[name] = function(self, ...)
      if self ~= methods then error("write run:" .. name .. "(…) with a colon, not a dot", 2) end
      local arguments, count = { ... }, select("#", ...)
      local value, failure = guard_run(run, sources, function() return method(run, unpack(arguments, 1, count)) end)
      if failure then error(fault_text(failure, folder), 0) end
      return value
    end
  end
  for name, method in next, Run do
    if type(method) == "function" then add(name, method) end
  end

  -- Taking the report each time keeps events from piling up in a program that never reads them.
  add("advance", function(_, ticks)
    expect.value("the ticks to advance", ticks, "number")
    run.changing = true
    run:advance(ticks)
    return run:take_report()
  end)
  add("save", function(_, path_given)
    if path_given ~= nil then faults.raise("run:save() takes nothing. It gives bytes, for you to write to a file") end
    saved.seed, saved.params, saved.law = run.baseline.seed, values, options.law or saved.law
    return require("world.save.slot").write(run, saved)
  end)
  return methods
end

return world
