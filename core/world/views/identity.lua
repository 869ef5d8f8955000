-- A world's declarations as plain data, with a hash for each family. Files, lines, comments and layout count for
-- nothing. A function counts by its tokens and by the locals that it refers to, so a changed constant moves the hash.
local Body = require("world.values.body")
local Heap = require("world.values.heap")
local actions = require("world.views.actions")
local copy = require("world.values.copy")
local digest = require("world.values.digest")
local families = require("world.compile.families")
local faults = require("sandbox.faults")
local key_order = require("world.values.key_order")
local keys = require("keys")
local tokens = require("world.values.tokens")

local UNHASHED = { levels = true, labels = true }

---@param values any[]
---@return string
local function hash(values) return digest({ { list = values, pairs = {} } }) end

---@param run Run
---@return fun(value: any): string
local function hasher(run)
  local sources, library = run.sources, {}
  for _, name in ipairs({ "math", "string", "table" }) do
    for _, key in ipairs(keys.sorted(sources.globals[name])) do
      library[sources.globals[name][key]] = name .. "." .. key
    end
  end

  local function add(out, value, seen)
    local kind = type(value)
    if kind ~= "table" and kind ~= "function" then
      out[#out + 1] = value == nil and "nil" or value
    elseif
      seen[value]
      or Body.is(value)
      or value == sources.globals
      or library[value]
      or run.opaque[value] and type(value) == "table" and string.find(run.opaque[value], "^cache ")
    then
      out[#out + 1] = seen[value] or library[value] or kind
    elseif kind == "table" then
      seen[value], out[#out + 1] = #out, "{"
      local sorted, objects = keys.split(value)
      key_order.sort(objects or {}, value, run, function() return false end)
      for _, list in ipairs({ sorted, objects }) do
        for _, key in ipairs(list) do
          add(out, key, seen)
          add(out, rawget(value, key), seen)
        end
      end
      out[#out + 1], seen[value] = "}", nil
    else
      if run.constants.are_nameless then
        faults.raise("this Lua cannot look inside a function. Inspect the world on another runtime")
      end
      seen[value], out[#out + 1] = #out, "function"
      if not faults.definition(value, sources) then return end
      for _, token in ipairs(tokens.code_of(sources, value)) do
        out[#out + 1] = token
      end
      local locals = {}
      local values, names = Heap.locals_of(value)
      for i, name in ipairs(names) do
        if name ~= "_ENV" and name ~= "__guard" and name ~= "__watched" then locals[name] = values[i] end
      end
      add(out, locals, seen)
    end
  end

  return function(value)
    local out = {}
    add(out, value, {})
    return hash(out)
  end
end

---@param value any
---@param hash_of fun(value: any): string
---@param depth integer
---@return any
local function shown(value, hash_of, depth)
  if type(value) == "function" then return "function " .. hash_of(value) end
  if type(value) ~= "table" then return value end
  if depth > 32 then faults.raise("a declaration holds itself, or is nested over 32 deep") end
  local copied = {}
  for key, item in next, value do
    if key ~= "place" or depth > 1 then copied[key] = shown(item, hash_of, depth + 1) end
  end
  return copied
end

---How a thing looks and what is logged of it change nothing that happens, so the world still takes its checkpoints.
---@param family string
---@param declaration any
---@return any
local function without_looks(family, declaration)
  if type(declaration) ~= "table" then return declaration end
  local copied = copy.shallow(declaration)
  if copied.colour or copied.glyph or copied.track then
    copied.colour, copied.glyph, copied.track = nil, nil, nil
  end
  if family == "world" then copied.about = nil end
  if family == "fields" then copied.shown = nil end
  return copied
end

---A Tiled map is too long to show, so its hash stands for it.
---@param space table as it was declared
---@param hash_of fun(value: any): string
---@return table
local function with_map_hashed(space, hash_of)
  if not (type(space.map) == "table" and space.map.layers) then return space end
  local brief, map = copy.shallow(space), copy.shallow(space.map)
  map.file = nil
  brief.map = "Tiled map " .. hash_of(map)
  return brief
end

---@param run Run
---@return table
return function(run)
  local world, design, hash_of = run.world, run.world.design, hasher(run)
  local inspection = { name = world.name, level = design.level, families = {}, levels = {} }
  for i, level in ipairs(design.levels) do
    inspection.levels[i] = { name = level.name, what = level.what }
  end
  local function add(name, list)
    local declarations, hashed = {}, {}
    for i, declaration in ipairs(list) do
      declarations[i] = shown(declaration, hash_of, 1)
      hashed[i] = name == "params" and declarations[i] or without_looks(name, declarations[i])
    end
    local family = { name = name, hash = hash_of(hashed), declarations = declarations }
    local place = type(list[1]) == "table" and list[1].place
    family.file, family.line = place and place.file or nil, place and place.line or nil
    table.insert(inspection.families, family)
  end

  local own, space, params = shown(design.world, hash_of, 1), world.space, shown(world.params, hash_of, 2)
  own.space, own.params, own.level, own.clock, own.vision, own.layout = nil, nil, nil, nil, nil, design.layout
  params.level = not design.levels[1] and params.level or nil
  add("world", { own })
  add("params", { next(params) and params })
  local shape = shown(with_map_hashed(design.space, hash_of), hash_of, 1)
  shape.width, shape.height, shape.depth, shape.size = nil, nil, nil, space.size
  shape.boundary, shape.metric = space.boundary, space.metric
  add("space", { shape })
  add("clock", { design.world.clock })
  add("vision", { design.world.vision })
  for _, family in ipairs(families.LIST) do
    local declared = design[family.key]
    if family.key == "law" then
      add("law", design.clauses or {})
    elseif not UNHASHED[family.key] and (not family.is_sparse or declared[1]) then
      add(family.key, family.rule and { declared and declared.value } or family.single and { declared } or declared)
    end
  end
  local names, hashes = copy.names(actions.list(world)), {}
  add("actions", { names[1] and names })
  for i, family in ipairs(inspection.families) do
    hashes[i] = family.hash
  end
  inspection.hash = hash(hashes)
  return inspection
end
