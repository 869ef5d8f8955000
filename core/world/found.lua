-- Loads a world's code in its sandbox, and starts a run of it.
local Modules = require("sandbox.modules")
local Run = require("world.run")
local compile = require("world.compile")
local declarations = require("world.declare")
local expect = require("world.expect")
local faults = require("sandbox.faults")
local new_generator = require("world.generator")
local numbers = require("numbers")
local world_globals = require("world.globals")

---@class FoundOptions
---@field entry string the world's file, as `read` knows it
---@field read Reader the world's own files
---@field read_core? fun(name: string): string? the source of a core module, for a world that requires one
---@field seed? integer
---@field params? table<string, any>
---@field law? table[] clauses in place of the world's own
---@field snapshot? string

---@param options FoundOptions
---@param run table
---@param new fun(declaration: table): table
---@return Modules
local function sandbox(options, run, new)
  local function print_line(line) run.report.printed[#run.report.printed + 1] = line end
  local modules ---@type Modules
  local world_module = { expect = expect.keys, fixed = numbers.fixed }
  function world_module.new(declaration)
    if declaration == world_module then faults.raise("write world.new(…) with a dot, not a colon") end
    return new(declaration)
  end
  function world_module.data(file) return modules:data(file) end

  setmetatable(world_module, {
    __index = function(_, name)
      local advice = "It has new, data, expect and fixed. Make declarations on what world.new returns"
      faults.raise("the module world has no " .. expect.show(name) .. ". " .. advice)
    end,
  })

  modules = Modules.new({
    read = options.read,
    globals = world_globals(run.generator, print_line),
    provided = { world = world_module },
    -- A core module is loaded afresh in the sandbox, so it can do no more than the world's own code.
    fallback = function(name)
      if name == "host" then faults.raise('a world has no ports. Only a script can require "host"') end
      local text = options.read_core and options.read_core(name)
      return text and modules:compile("core/" .. string.gsub(name, "%.", "/") .. ".lua", text)(name)
    end,
  })
  return modules
end

---@param options FoundOptions
---@return Run? run
---@return Sources sources for `faults.guard`
---@return Fault? fault
return function(options)
  local run = { generator = new_generator(options.seed or 1), report = Run.empty_report() }
  local modules ---@type Modules
  local new, declared_by = declarations(function(file)
    local module = string.match(file, "^(.*)%.lua$")
    return module and modules:require((string.gsub(module, "/", "."))) or modules:data(file)
  end)
  modules = sandbox(options, run, new)

  local started, fault = faults.guard(modules, function()
    local text = options.read(options.entry) or faults.raise("there is no file " .. options.entry)
    local world = modules:compile(options.entry, text --[[@as string]])()
    local declared = declared_by(world)
    if not declared then
      faults.raise("this file returns no world. End it by returning what world.new made", { file = options.entry })
    end
    ---@cast declared Declared
    run.world, run.sources = compile(declared, options, run), modules
    return Run.start(run, options.snapshot)
  end)
  return started, modules, fault
end
