-- `world.new` and its methods. They check each declaration alone; `world.compile` checks them against each other.
local expect = require("world.expect")
local faults = require("sandbox.faults")

---@class Declaration
---@field name string
---@field place Place
---@field [string] any

---@class Declared
---@field world Declaration
---@field families table<string, Declaration[]> in declared order
---@field singles table<string, { value: any, place: Place }>

-- stylua: ignore
local WORLD = {
  name = "string", what = "string?", space = "table|function", params = "table?", state = "table?",
  hz = "count?", measure_every = "count?", seam = "table?", witness = "table?", prompts = "table?",
}

-- Declared any number of times, as `world:verb({ … })`.
-- stylua: ignore
local FAMILIES = {
  field = { name = "name", initial = "number|function", every = "count?", update = "function?", glyph = "function?" },
  meter = {
    name = "name", initial = "number", min = "number?", max = "number", unit = "string?", kinds = "names?",
    passive = "number?", lethal_min = "boolean?", lethal_max = "boolean?",
  },
  kind = {
    name = "name", sight = "size?", state = "table?", hidden = "names?", verbs = "names?", order = "string?",
    habit = "function?", tick = "function?", view = "function?", glyph = "string?", turns = "boolean?",
  },
  verb = {
    name = "name", what = "string?", ticks = "count|name?", args = "table?", interruptible = "boolean?",
    when = "function?", useful = "function?", check = "function?", run = "function?",
    every = "count?", each = "function?", finish = "function?", speech = "boolean?", memory = "table?",
  },
  rule = { name = "name?", every = "count?", run = "function" },
  input = { name = "name", args = "table?", run = "function" },
  command = { name = "name", usage = "string?", what = "string", run = "function" },
}

-- Declared at most once, as `world:setup(function(w) … end)`.
local SINGLES = { setup = "function", player = "function", law = "list|function" }

---@return fun(declaration: table): table new, fun(world: any): Declared? declared_by
return function()
  ---@type table<table, Declared>
  local declared = {}

  local function owner(world, method)
    return declared[world] or faults.raise("write world:" .. method .. "(…) with a colon, not a dot")
  end

  local function add(world, family, declaration)
    local list = owner(world, family).families[family]
    local kept = { place = faults.here() }
    for key, value in next, declaration do
      kept[key] = value
    end
    for _, other in ipairs(list) do
      if kept.name and other.name == kept.name then
        faults.raise(family .. ' "' .. kept.name .. '" is declared twice. Rename or remove one')
      end
    end
    list[#list + 1] = kept
  end

  local methods = {}
  for family, rules in next, FAMILIES do
    methods[family] = function(world, declaration)
      owner(world, family)
      local name = type(declaration) == "table" and declaration.name
      expect.keys(type(name) == "string" and family .. ' "' .. name .. '"' or "a " .. family, declaration, rules)
      add(world, family, declaration)
    end
  end
  for method, rule in next, SINGLES do
    methods[method] = function(world, value)
      local singles = owner(world, method).singles
      expect.value("the argument of world:" .. method, value, rule)
      if singles[method] then faults.raise("world:" .. method .. " is called twice. Join the two") end
      singles[method] = { value = value, place = faults.here() }
    end
  end
  function methods.measure(world, name, read)
    owner(world, "measure")
    expect.value("a measure's name", name, "name")
    expect.value('measure "' .. name .. '"', read, "function")
    add(world, "measure", { name = name, read = read })
  end

  local function method_named(_, name) return expect.known("a world", "method", name, methods) end

  local function new(declaration)
    expect.keys("world.new", declaration, WORLD)
    local world = setmetatable({}, { __index = method_named })
    local record = { world = { place = faults.here() }, families = { measure = {} }, singles = {} }
    for key, value in next, declaration do
      record.world[key] = value
    end
    for family in next, FAMILIES do
      record.families[family] = {}
    end
    declared[world] = record
    return world
  end

  return new, function(world) return world ~= nil and declared[world] or nil end
end
