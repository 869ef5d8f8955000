-- The operations of a state that serves a world. It never calls the host: its files arrive with `found`.
local found = require("world.found")
local guard_run = require("sandbox.guard_run")

local unpack = table.unpack or unpack

-- A stretch hands back control this often, so the host can tell a slow stretch from a tick that never ends.
local STRETCH_SECONDS = 0.05

---@param link Link
---@return table<string, fun(...): any, Fault?>
return function(link)
  local run, sources ---@type Run, Sources
  local operations = {}

  ---@param options FoundOptions|{ files: table<string, string|false> } with `false` for a file that does not exist
  function operations.found(options)
    local wanted = {}
    options.read_core = link.read_core
    function options.read(name)
      if options.files[name] == nil and not run then wanted[#wanted + 1] = name end
      return options.files[name] or nil
    end
    local started, known, fault = found(options)
    -- The host sends the files that a reading of the source finds. For any other, it is asked to try again.
    if wanted[1] then return { wanted = wanted } end
    if not started then return nil, fault end
    run, sources = started, known
    return { wanted = wanted, world = run:describe(), report = run:take_report() }
  end

  ---@param work fun(): any
  local function guarded(work)
    local value, fault = guard_run(run, sources, work)
    if fault then return nil, fault end
    return { value = value, report = run:take_report() }
  end

  ---@param ticks integer
  function operations.advance(ticks)
    local deadline = link.seconds() + STRETCH_SECONDS
    return guarded(function()
      run.changing = true
      run:advance(ticks, function() return run.report.spoken or run.has_asked or link.seconds() > deadline end)
    end)
  end

  ---@param method string
  function operations.call(method, ...)
    local arguments, count = { ... }, select("#", ...)
    return guarded(function() return run[method](run, unpack(arguments, 1, count)) end)
  end

  local lanes ---@type table<string, function>

  ---Makes the run into many, and then drives those. Nothing but this may be asked of it afterwards.
  ---@param method string "open" first, and then one of core/world/lanes/init.lua
  function operations.lanes(method, given)
    lanes = lanes or require("world.lanes")(run)
    local value, fault = guard_run(run, sources, function() return lanes[method](given) end)
    if fault then fault.message = fault.message .. lanes.whereabouts() end
    if fault and method == "open" then fault.tick = nil end
    return value, fault
  end

  return operations
end
