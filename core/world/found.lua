-- Starts a run of a world: from its founding, or from a snapshot.
local Constants = require("world.save.constants")
local Run = require("world.run")
local load_world = require("world.load")

---@class FoundOptions
---@field entry string the world's file, as `read` knows it
---@field read Reader the world's own files
---@field read_core? fun(name: string): string? the source of a core module, for a world that requires one
---@field seed? integer
---@field params? table<string, any>
---@field law? table[] clauses in place of the world's own
---@field snapshot? string
---@field is_unedited? boolean whether the world's files are known to be those that the snapshot was taken with
---@field print? fun(lines: string[]) hears of each line that is printed, and may take lines from the list

---From here on, a module that is first required adds to the run's constants.
---@param run table
local function watch_modules(run)
  function run.sources.on_load(name, load)
    local was_loading = run.is_loading
    run.is_loading = true
    run.constants:load_module(name, load)
    run.is_loading = was_loading
  end
end

---@param options FoundOptions
---@return Run? run
---@return Sources sources for `faults.guard`
---@return Fault? fault
return function(options)
  return load_world(options, function(run, declared)
    run.constants = Constants.new(run, declared)
    watch_modules(run)
    return Run.start(run, options.snapshot, options.is_unedited)
  end)
end
