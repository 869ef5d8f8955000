-- `world.new` and its methods. They only note what was declared, and where: all checking waits for `world.compile`,
-- which can then report every mistake at once.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local families = require("world.compile.families")
local faults = require("sandbox.faults")
local keys = require("keys")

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

---@param record Declared
---@param family Family
---@param written any
---@param place Place
local function add(record, family, written, place)
  local declaration = { value = written }
  if not family.rule then
    expect.value("a " .. family.name, written, "table", place)
    declaration = copy.shallow(written)
    declaration.name = written.name or family.named and family.named(written) or nil
  end
  declaration.place = place
  table.insert(record.lists[family.name], declaration)
end

---@return table<string, Declaration[]>
local function empty_lists()
  local lists = {}
  for _, family in ipairs(families.LIST) do
    lists[family.name] = {}
  end
  return lists
end

---@param record Declared
---@param file string
---@param part any
local function read_table(record, file, part)
  local top = { file = file, line = 1 }
  expect.value("what " .. file .. " holds", part, "table", top)
  for _, key in ipairs(keys.sorted(part)) do
    local family, place = expect.known(file, "family", key, families.BY_KEY, top), faults.narrow(top, key)
    if not family.single then expect.value(key, part[key], "list", place) end
    for i, written in ipairs(family.single and { part[key] } or part[key]) do
      -- A table has no line of its own, so each is looked for below the one before.
      local word = not family.single and type(written) == "table" and (written.name or written.source or written.meter)
      local found = faults.narrow({ file = file, line = place.line + (i > 1 and 1 or 0) }, word)
      place = word and found.line > place.line and found or place
      add(record, family, written, place)
    end
  end
end

---@param record Declared
---@param files any
---@param read_part fun(file: string): any
local function include(record, files, read_part)
  expect.value("the files to include", files, "names")
  local own, included = record.lists, {}
  for i, file in ipairs(expect.list_of(files)) do
    local part = read_part(file)
    included[i] = empty_lists()
    record.lists = included[i]
    if type(part) == "function" then
      part(record.methods)
    else
      read_table(record, file, part)
    end
  end
  record.lists, record.included = own, record.included or {}
  for _, lists in ipairs(included) do
    record.included[#record.included + 1] = lists
  end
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

  local methods = {}
  for _, family in ipairs(families.LIST) do
    methods[family.name] = function(world, written, read)
      local record = owner(world, family.name)
      if family.name == "measure" then written = { name = written, read = read } end
      add(record, family, written, faults.here())
    end
  end
  function methods.include(world, files) include(owner(world, "include"), files, read_part) end

  local function method_named(_, name) return expect.known("a world", "method", name, methods) end

  local function new(written)
    expect.value("world.new", written, "table")
    local world = setmetatable({}, { __index = method_named })
    declared[world] = { world = copy.shallow(written), lists = empty_lists(), methods = world }
    declared[world].world.place = faults.here()
    return world
  end

  return new, function(world) return world ~= nil and declared[world] or nil end
end
