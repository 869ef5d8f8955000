-- The tables, functions and locals that a world's files made as they loaded. Founding the world again makes them again,
-- so a snapshot need only name those that the state refers to. It cannot hold a change to any of the others.
local Heap = require("world.values.heap")
local copy = require("world.values.copy")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")
local state = require("world.sim.state")

local find, next, type = string.find, next, type

---@class Constant
---@field name string such as `world.lua:ITEMS.gold`
---@field path string the same, without its file
---@field root? { name: string, user: function } the local that it is reached from, and a function that uses that

---@class Constants
---@field run Run
---@field heap Heap
---@field functions function[] those that the world declared
---@field late_modules string[] those that were first required after the founding began
---@field unrepeatable? Fault something that founding the world again would not make as it is
---@field watched { object: table, name: string, copy: table }[] the engine's objects, which a world can write to
---@field are_nameless boolean whether this Lua knows locals only by number, as Luerl does
---@field is_loading? boolean whether a module is being loaded mid-run
---@field private fingerprints table<string, { text: string, is_shared: boolean }> by file and line
---@field private index? { by_value: table<any, Constant>, by_name: table<string, any> }
local Constants = {}
Constants.__index = Constants

local ADVICE = "Keep it in a body or in w.state, or wrap it in world.cache(…) if it changes no result"

---Every function in some declarations, in a fixed order.
---@param declarations any
---@return function[]
function Constants.functions_in(declarations)
  local found, seen = {}, {}
  local function search(value)
    if type(value) == "function" then found[#found + 1] = value end
    if type(value) ~= "table" or seen[value] then return end
    seen[value] = true
    for _, key in ipairs((keys.split(value))) do
      search(rawget(value, key))
    end
  end
  search(declarations)
  return found
end

---@param run Run compiled, and not yet laid out
---@param declared Declared
---@return Constants
function Constants.new(run, declared)
  local constants =
    setmetatable({ run = run, heap = Heap.new(run), late_modules = {}, watched = {}, fingerprints = {} }, Constants)
  constants.are_nameless = select(2, Heap.locals_of(function() return run end))[1] ~= "run"
  constants.functions = Constants.functions_in({ declared.world, declared.lists, declared.included })
  constants:add_to(constants.heap)
  function run.sources.on_load(name, load) constants:load_module(name, load) end
  return constants
end

---Adds all that the world's code can reach without being handed it, as that is now.
---@param heap Heap
function Constants:add_to(heap)
  local sources = self.run.sources
  for _, library in ipairs({
    sources.globals,
    sources.globals.math,
    sources.globals.string,
    sources.globals.table,
    sources.provided.world,
  }) do
    heap:add(library)
  end
  for _, roots in ipairs({ self.functions, sources.loaded }) do
    for _, root in next, roots do
      if not heap.opaque[root or false] then heap:add(root) end
    end
  end
end

---Loads a module once the run has begun. A restored run loads it at once, and must get the same.
---@param name string
---@param load fun()
function Constants:load_module(name, load)
  local is_pristine, drawn = not self:first_change({}), self.run.generator.save()
  local was_loading = self.is_loading
  self.is_loading = true
  load()
  self.is_loading = was_loading
  if not (is_pristine and drawn == self.run.generator.save()) then
    local message = 'the module "' .. name .. '" was loaded mid-run, and may go by what had happened by then. '
    self.unrepeatable = self.unrepeatable or { message = message .. "Require it at the top of a file" }
  end
  self.late_modules[#self.late_modules + 1], self.index = name, nil
  self:add_to(self.heap)
end

---@param object table
---@param name string
function Constants:watch(object, name)
  table.insert(self.watched, { object = object, name = name, copy = copy.shallow(object) })
end

---@param key number|string|boolean
---@return string
function Constants.key_text(key)
  if type(key) == "string" then return "." .. key end
  return "[" .. (type(key) == "number" and numbers.text(key) or tostring(key)) .. "]"
end

---Calls `visit` for each object that another held at first, in a fixed order.
---@param object table|function
---@param visit fun(child: table|function, step: string) with a local's name, or the text that leads into a table
function Constants:each_child(object, visit)
  local copied, names = self.heap.copies[object], type(object) == "function" and select(2, Heap.locals_of(object))
  for _, key in ipairs((keys.split(copied))) do
    if self.heap.copies[copied[key]] then visit(copied[key], names and names[key] or Constants.key_text(key)) end
  end
  local metatable = self.heap.metatables[object]
  if self.heap.copies[metatable or false] then visit(metatable, "(metatable)") end
end

---A local's own name is preferred to a path, since it outlives more edits.
---@private
function Constants:indexed()
  if self.index then return self.index end
  local sources, copies, by_value, by_name, named = self.run.sources, self.heap.copies, {}, {}, {}
  local function name(value, prefix, path, root)
    if by_value[value] then return end
    local unique, count = prefix .. path, 1
    while by_name[unique] do
      count = count + 1
      unique = string.format("%s%s~%d", prefix, path, count)
    end
    by_value[value], by_name[unique] = { name = unique, path = path, root = root }, value
    named[#named + 1] = value
  end
  for value, opaque_name in next, self.run.opaque do
    by_value[value], by_name[opaque_name] = { name = opaque_name, path = opaque_name }, value
  end

  local queue, seen = {}, {}
  local function reach(value)
    if copies[value] and not seen[value] then
      seen[value], queue[#queue + 1] = true, value
    end
  end
  for _, fn in ipairs(self.functions) do
    reach(fn)
  end
  local modules = keys.sorted(sources.loaded)
  for _, module in ipairs(modules) do
    reach(sources.loaded[module])
  end
  for _, object in ipairs(queue) do
    local place = type(object) == "function" and faults.definition(object, sources)
    self:each_child(object, function(child, step)
      if place then name(child, place.file .. ":", step, { name = step, user = object }) end
      reach(child)
    end)
  end
  for _, module in ipairs(modules) do
    if copies[sources.loaded[module]] then name(sources.loaded[module], "", 'require("' .. module .. '")') end
  end
  for _, object in ipairs(named) do
    local parent = by_value[object]
    local prefix = string.sub(parent.name, 1, (find(parent.name, parent.path, 1, true)) - 1)
    self:each_child(object, function(child, step) name(child, prefix, parent.path .. step, parent.root) end)
  end
  self.index = { by_value = by_value, by_name = by_name }
  return self.index
end

---@param value table|function
---@return boolean
function Constants:has(value) return self.heap.copies[value] ~= nil or self.run.opaque[value] ~= nil end

---@param value table|function
---@return string? name none for one that is reached only through a key that is a table
function Constants:name_of(value)
  local constant = self:indexed().by_value[value]
  return constant and constant.name
end

---Tells functions apart by their text, so that no comment or blank line changes a digest.
---@param fn function
---@return string
function Constants:fingerprint(fn)
  local place = faults.definition(fn, self.run.sources)
  if not place then return "function" end
  local key = place.file .. ":" .. numbers.text(place.line)
  if not self.fingerprints[key] then
    local code, count = require("world.values.tokens").code_at(self.run.sources, place)
    local text = "function " .. require("world.values.digest")({ { list = code, pairs = {} } })
    self.fingerprints[key] = { text = text, is_shared = count > 1 }
  end
  local known = self.fingerprints[key]
  local constant = known.is_shared and self:indexed().by_value[fn]
  return constant and known.text .. " " .. constant.path or known.text
end

---@param name string
---@return table|function?
function Constants:named(name) return self:indexed().by_name[name] end

---@param name string
---@param user function
---@return Place, string described
function Constants:find_local(name, user)
  local used_at = faults.definition(user, self.run.sources) or {}
  -- Luerl keeps no names, only numbers.
  if not find(name, "^[%a_]") then return { file = used_at.file }, "a local" end
  return require("world.values.tokens").declaration(self.run.sources, name, used_at), 'the local "' .. name .. '"'
end

---@param object table|function
---@return Fault
function Constants:change_to(object)
  local place, what = {}, "a table of its code"
  local constant = self:indexed().by_value[object]
  if type(object) == "function" and faults.definition(object, self.run.sources) then
    local _, names = Heap.locals_of(object)
    local numbers_changed = self.heap:changes(object)
    table.sort(numbers_changed)
    place, what = self:find_local(names[numbers_changed[1]], object)
  elseif constant and constant.root then
    place, what = self:find_local(constant.root.name, constant.root.user)
    if place.line and constant.path ~= constant.root.name then what = constant.path .. ", in " .. what end
  elseif constant then
    what = constant.path
  end
  return { file = place.file, line = place.line, message = "the world has changed " .. what .. ". " .. ADVICE }
end

---An iterator, such as `gmatch` gives, keeps its place where nothing can see it.
---@return Fault?
function Constants:kept_iterator()
  for _, object in ipairs(self.heap.objects) do
    for key, value in next, self.heap.copies[object] do
      local is_foreign = type(value) == "function"
        and not self.run.opaque[value]
        and not faults.definition(value, self.run.sources)
      if is_foreign and faults.debug.getupvalue and not find(tostring(key), "^__") then return self:change_to(value) end
    end
  end
end

---@return Fault?
function Constants:write_to_engine()
  local parts = {}
  state.each(self.run, function(part, holder)
    parts[holder] = parts[holder] or {}
    parts[holder][part.key] = true
  end)
  for _, each in ipairs(self.watched) do
    local is_state = parts[each.object] or {}
    for _, names in ipairs({ each.object, each.copy }) do
      for key in next, names do
        if not is_state[key] and not rawequal(rawget(each.object, key), each.copy[key]) then
          return { message = "the world has changed " .. each.name .. "." .. tostring(key) .. ". Keep it in w.state" }
        end
      end
    end
  end
end

---A change that a snapshot would miss.
---@param held table<any, any> the tables that the snapshot holds
---@return Fault?
function Constants:hidden_change(held)
  return self.unrepeatable or self:first_change(held) or self:write_to_engine() or self:kept_iterator()
end

---By file and line.
---@param held table<any, any> tables to leave out
---@return Fault?
function Constants:first_change(held)
  local first, first_order
  for _, object in ipairs(self.heap.objects) do
    local is_held = type(object) == "table" and held[object] and not self.run.opaque[object]
    if not is_held and self.heap:has_changed(object) then
      local fault = self:change_to(object)
      local order = string.format("%s %09d %s", fault.file or "~", fault.line or 0, fault.message)
      if not first or order < first_order then
        first, first_order = fault, order
      end
    end
  end
  return first
end

return Constants
