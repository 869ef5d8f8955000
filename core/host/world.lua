-- The operations of a state that serves a world. It calls the host only to print, or for a file that it was not sent.
local faults = require("sandbox.faults")
local found = require("world.found")
local guard_run = require("sandbox.guard_run")

local unpack = table.unpack or unpack

-- A stretch hands back control this often, so the host can tell a slow stretch from a tick that never ends.
local STRETCH_SECONDS = 0.05
-- The host holds all of a stretch's rows until it is whole, and a crowd can make a great many in that time.
local STRETCH_ROWS = 5000

-- Each of a request's first lines goes to the host at once, since a limit may end this Lua. Later ones go in batches.
local LINES_SENT_SINGLY, BATCH_SECONDS = 50, 0.01

---@param link Link
---@return table<string, fun(...): any, Fault?>
return function(link)
  local run, sources, founding ---@type Run, Sources, FoundOptions
  local profile, on_progress ---@type Profile?, fun()?
  local operations, sendings, sent_at = {}, 0, 0

  ---@param lines string[]
  local function send_printed(lines)
    if sendings >= LINES_SENT_SINGLY and link.seconds() - sent_at < BATCH_SECONDS then return end
    link.call("print", lines)
    sendings, sent_at = sendings + 1, link.seconds()
    for i = #lines, 1, -1 do
      lines[i] = nil
    end
  end

  ---@param options FoundOptions|{ files: table<string, string|false|{ refusal: string }>, has_ports: boolean }
  function operations.found(options)
    local files, wanted = options.files, {}
    options.read_core, options.print, founding = link.read_core, options.has_ports and send_printed or nil, options
    function options.read(name)
      if files[name] == nil and options.has_ports then files[name] = link.call("file", name) end
      if files[name] == nil and not run then wanted[#wanted + 1] = name end
      if type(files[name]) == "table" then faults.raise(files[name].refusal) end
      return files[name] --[[@as string|false]] or nil
    end
    local started, known, fault = found(options)
    -- The host sends the files that a reading of the source finds. With no port, it tries again for any other.
    if wanted[1] then return { wanted = wanted } end
    if not started then return nil, fault end
    local design = started.world.design
    if next(started.world.prompts) or design.jobs[1] or design.slots[1] then
      fault = select(2, faults.guard(known, function() require("mind.parts").compile(started.world) end))
      if fault then return nil, fault end
    end
    run, sources = started, known
    return { wanted = wanted, world = run:describe(), report = run:take_report() }
  end

  ---@param work fun(): any
  local function guarded(work)
    sendings = 0
    local function attempt() return guard_run(run, sources, work) end
    local value, fault
    if profile then
      value, fault = require("sandbox.sampling").profile(profile, link.seconds, attempt)
    else
      value, fault = attempt()
    end
    if fault then return nil, fault end
    return { value = value, report = run:take_report() }
  end

  ---@param ticks integer
  ---@param stops { for_queries?: boolean, condition?: string, is_untimed?: boolean } what ends the stretch early
  function operations.advance(ticks, stops)
    local deadline = (stops.is_untimed or on_progress) and math.huge or link.seconds() + STRETCH_SECONDS
    local for_queries, whole_ticks = stops.for_queries, 0
    local answer, fault = guarded(function()
      local may_hold = stops.condition and require("world.evaluate").may_hold(run, stops.condition)
      run.changing = true
      run:advance(ticks, function()
        local report = run.report
        whole_ticks = whole_ticks + 1
        if on_progress then on_progress() end
        if may_hold and may_hold() then report.may_hold = true end
        return report.spoken
          or report.may_hold
          or run.has_asked
          or for_queries and run:has_queries()
          or (report.rows or 0) >= STRETCH_ROWS
          or link.seconds() > deadline
      end)
    end)
    if fault then fault.whole_ticks = whole_ticks end
    return answer, fault
  end

  ---Starts a profile, or ends it and gives it.
  ---@param is_on boolean
  function operations.profile(is_on)
    local ended = profile
    profile = is_on and { seconds = 0, functions = {}, lines = {} } or nil
    local answer, fault = guarded(function() return ended end)
    profile = answer and profile
    return answer, fault
  end

  ---Carries out an operation that once passed the time limit, to find the line that it sticks at.
  ---@param patience number in seconds
  ---@param operation string
  function operations.trap_loop(patience, operation, ...)
    local arguments, count = { ... }, select("#", ...)
    return require("sandbox.sampling").trap_loop(patience, link.seconds, function(progress)
      on_progress = progress
      local answer, fault = operations[operation](unpack(arguments, 1, count))
      on_progress = nil
      return answer, fault
    end)
  end

  ---@param method string
  function operations.call(method, ...)
    local arguments, count = { ... }, select("#", ...)
    return guarded(function() return run[method](run, unpack(arguments, 1, count)) end)
  end

  ---@param config MindConfig
  ---@param saved? string|table
  function operations.attach_minds(config, saved)
    return guarded(function() return require("mind.minds").attach(run, config, saved):unlanded() end)
  end

  function operations.detach_minds()
    return guarded(function() run.minds = nil end)
  end

  ---@param method string one of core/mind/minds.lua
  function operations.minds(method, ...)
    local arguments, count = { ... }, select("#", ...)
    return guarded(function()
      run.changing = true
      return run.minds[method](run.minds, unpack(arguments, 1, count))
    end)
  end

  function operations.parts_fingerprint()
    return guarded(function() return require("mind.parts").fingerprint(link.read_core) end)
  end

  ---Gives the run new parameters and law where it stands.
  ---@param changed { params: table<string, any>, law?: table[] }
  function operations.amend(changed)
    founding.params, founding.law = changed.params, changed.law
    return guarded(function()
      require("world.forking").amend(run, founding)
      return run:describe()
    end)
  end

  ---@param before table<string, any> the parameters of the run that this one is a fork of
  function operations.check_effect(before)
    return guarded(function() require("world.forking").check_effect(run, founding, before) end)
  end

  local lanes ---@type table<string, function>

  ---Makes the run into many, and then drives those. Nothing but this may be asked of it afterwards.
  ---@param method string "open" first, and then one of core/world/lanes/init.lua
  function operations.lanes(method, given)
    -- The lanes hand over what is printed with each answer.
    founding.print = nil
    lanes = lanes or require("world.lanes")(run)
    local value, fault = guard_run(run, sources, function() return lanes[method](given) end)
    if fault then fault.message = fault.message .. lanes.whereabouts() end
    if fault and method == "open" then fault.tick = nil end
    return value, fault
  end

  return operations
end
