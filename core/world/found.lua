-- Loads a world's code in its sandbox, compiles it, and starts a run: from its founding, or from a snapshot.
local Modules = require("sandbox.modules")
local Run = require("world.run")
local baseline = require("world.save.baseline")
local compile = require("world.compile")
local copy = require("world.values.copy")
local declarations = require("world.compile.declare")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local new_generator = require("world.stdlib.random")
local numbers = require("numbers")
local reserved = require("world.values.reserved")
local sheet = require("world.values.sheet")
local state = require("world.sim.state")
local world_globals = require("world.stdlib.globals")

---@class FoundOptions
---@field entry string the world's file, as `read` knows it
---@field read Reader the world's own files
---@field read_core? fun(name: string): string? the source of a core module, for a world that requires one
---@field seed? integer
---@field params? table<string, any>
---@field law? table[] clauses in place of the world's own
---@field snapshot? string
---@field saved_params? table<string, any> those that the snapshot's run was given
---@field is_unedited? boolean whether the world's files are known to be those that the snapshot was taken with
---@field print? fun(lines: string[]) hears of each line that is printed, and may take lines from the list
---@field is_unstarted? boolean whether only the compiled world is wanted

---@param run table
---@param name string
---@param library table
local function make_opaque(run, name, library)
  run.opaque[library] = name
  for key, member in next, library do
    if type(member) == "function" then run.opaque[member] = name .. "." .. key end
  end
end

---@param run table
---@param new fun(declaration: table): table
---@return table module what `require("world")` gives
local function world_module(run, new)
  local module, caches_in = { expect = expect.keys, fixed = numbers.fixed }, {}
  function module.new(declaration)
    if declaration == module then faults.raise("write world.new(…) with a dot, not a colon") end
    return new(declaration)
  end
  function module.data(file, columns)
    local data = run.sources:data(file)
    if sheet.is_named(file) then return sheet.rows(file, data, columns) end
    if columns ~= nil then faults.raise("only a CSV or TSV file has columns. Check other data with world.expect") end
    return data
  end

  local function cache(value)
    expect.value("world.cache", value, "table|function")
    if run.constants and not run.constants.is_loading then
      faults.raise("call world.cache as a file loads, outside any function")
    end
    local file = faults.here().file or ""
    caches_in[file] = (caches_in[file] or 0) + 1
    run.opaque[value] = string.format("cache %d of %s", caches_in[file], file)
    return value
  end

  local function tiled(file, options) return require("world.space.tiled")(run.sources, file, options) end
  run.opaque[tiled] = "world.tiled"

  return setmetatable(module, {
    __index = function(_, name)
      -- Not keys, since the module's keys count in the hash of each function that uses it, which checkpoints go by.
      if name == "cache" then return cache end
      if name == "tiled" then return tiled end
      local advice = "It has new, data, tiled, cache, expect and fixed. Make declarations on what world.new returns"
      faults.raise("the module world has no " .. expect.show(name) .. ". " .. advice)
    end,
  })
end

---@param options FoundOptions
---@param run table
---@param new fun(declaration: table): table
---@return Modules
local function sandbox(options, run, new)
  local printed_at = {}
  local globals = world_globals(run, function(line)
    local printed = run.report.printed
    printed[#printed + 1] = line
    printed_at[#printed], run.report.printed_at = run.w and run.w.tick or 0, printed_at
    if options.print then options.print(printed) end
  end)
  local modules = Modules.new({
    read = options.read,
    globals = globals,
    provided = { world = world_module(run, new) },
    -- A core module is loaded afresh in the sandbox, so it can do no more than the world's own code.
    fallback = function(name)
      if name == "host" then faults.raise('a world has no ports. Only a script can require "host"') end
      local text = options.read_core and options.read_core(name)
      return text and run.sources:compile("core/" .. string.gsub(name, "%.", "/") .. ".lua", text)(name)
    end,
  })
  modules.rewrite = reserved.guarded_source
  make_opaque(run, "_G", globals)
  make_opaque(run, "world", modules.provided.world)
  for _, name in ipairs({ "math", "string", "table", "utf8", "__watched" }) do
    if globals[name] then make_opaque(run, name, globals[name]) end
  end
  return modules
end

---@param options FoundOptions
---@return Run? run, Sources sources, Fault? fault
local function found(options)
  local run = { generator = new_generator(options.seed or 1), report = state.empty_report(), opaque = {} }
  local new, declared_by = declarations(function(file)
    local module = string.match(file, "^(.*)%.lua$")
    return module and run.sources:require((string.gsub(module, "/", "."))) or run.sources:data(file)
  end)
  run.sources = sandbox(options, run, new)

  local result, fault = faults.guard(run.sources, function()
    local text = options.read(options.entry) or faults.raise("there is no file " .. options.entry)
    local world = run.sources:compile(options.entry, text --[[@as string]])()
    local declared = declared_by(world)
    if not declared then
      faults.raise("this file returns no world. End it by returning what world.new made", { file = options.entry })
    end
    ---@cast declared Declared
    local saved = not options.is_unstarted
      and options.snapshot
      and require("world.save.snapshot").open(options.snapshot)
    if saved and saved.baseline then options.saved_params = saved.baseline.params end
    run.world = compile(declared, options, run)
    if options.is_unstarted then return run end

    ---A new game in the same files, to tell what a patch has changed in `setup`.
    function run.found_afresh(seed)
      local afresh = copy.shallow(options)
      afresh.snapshot, afresh.print, afresh.seed = nil, nil, seed
      return found(afresh)
    end
    run.baseline = { seed = options.seed or 1, params = options.params or {} }
    Run.start(run, declared, saved or nil, options.is_unedited)
    if not saved then baseline.record(run) end
    return run
  end)
  if fault then fault.printed = run.report.printed end
  return result, run.sources, fault
end

return found
