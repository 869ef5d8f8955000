-- `world.new` and its methods. They only note what was declared, and where: all checking waits for `world.compile`,
-- which can then report every mistake at once.
local expect = require("world.values.expect")
local families = require("world.compile.families")
local faults = require("sandbox.faults")
local parts = require("world.compile.parts")
local plain = require("world.values.copy")

---@class Declaration
---@field name string
---@field place Place
---@field value? any for a family that is a bare value, such as `setup`
---@field [string] any

---@class Declared
---@field world Declaration
---@field lists table<string, Declaration[]> by family, in declared order
---@field included? table<string, Declaration[]>[] the same, for each included file
---@field methods table the world as its author holds it

---@param family Family
---@param written any
---@param place Place
---@return Declaration
local function noted(family, written, place)
  if family.rule then return { value = written, place = place } end
  expect.value("a " .. family.name, written, "table", place)
  local declaration = plain.shallow(written)
  declaration.place, declaration.name = place, written.name or family.named and family.named(written) or nil
  return declaration
end

---@param read_part fun(file: string): any what an included file holds
---@return fun(declaration: table): table new, fun(world: any): Declared? declared_by
return function(read_part)
  ---@type table<table, Declared>
  local declared = {}

  ---@return any record
  local function owner(world, method)
    return world ~= nil and declared[world] or faults.raise("write world:" .. method .. "(…) with a colon, not a dot")
  end

  ---@param record Declared
  ---@param family Family
  ---@param written any
  ---@param place Place
  local function add(record, family, written, place)
    local list = record.lists[family.name]
    list[#list + 1] = noted(family, written, place)
  end

  local methods = {}
  for _, family in ipairs(families.LIST) do
    methods[family.name] = function(world, written, read)
      local record = owner(world, family.name)
      if family.name == "measure" then written = { name = written, read = read } end
      add(record, family, written, faults.here())
    end
  end
  function methods.include(world, files) parts.include(owner(world, "include"), files, read_part, add) end

  local function method_named(_, name) return expect.known("a world", "method", name, methods) end

  local function new(written)
    expect.value("world.new", written, "table")
    local world = setmetatable({}, { __index = method_named })
    declared[world] = { world = plain.shallow(written), lists = parts.empty_lists(), methods = world }
    declared[world].world.place = faults.here()
    return world
  end

  return new, function(world) return world ~= nil and declared[world] or nil end
end
