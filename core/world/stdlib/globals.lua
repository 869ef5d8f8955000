-- The globals of world code, in which everything that could differ between two runs has a fixed behaviour.
local Body = require("world.values.body")
local copy = require("world.values.copy")
local faults = require("sandbox.faults")
local harmless_globals = require("sandbox.globals")
local keys = require("keys")
local maths = require("world.stdlib.maths")
local numbers = require("numbers")
local reserved = require("world.values.reserved")

local getmetatable, rawequal, rawget, select, tostring, type = getmetatable, rawequal, rawget, select, tostring, type
local floor, min, concat = math.floor, math.min, table.concat

-- What `math` keeps as it is. The rest is replaced, or left out because it differs between Luas.
local EXACT = { "abs", "ceil", "deg", "floor", "fmod", "huge", "max", "min", "modf", "pi", "rad", "sqrt" }

local function refuse_tie(a)
  local what = type(a) == "function" and "functions from one line" or "tables that hold the very same things"
  faults.raise("two keys of this table are " .. what .. ", so they have no fixed order. Give each something of its own")
end

---@param t table
---@param run Run
---@return fun(): any, any step gives each key and its value in turn
local function walk(t, run)
  if type(t) ~= "table" then faults.raise("pairs takes a table, and got " .. type(t)) end
  t = copy.contents(t)
  local list, objects = keys.split(t)
  if objects then
    require("world.values.key_order").sort(objects, t, run, refuse_tie)
    for _, object in ipairs(objects) do
      list[#list + 1] = object
    end
  end
  local i = 0
  return function()
    while true do
      i = i + 1
      local key = list[i]
      if key == nil then return nil end
      local value = rawget(t, key)
      if value ~= nil then return key, value end
    end
  end
end

---@param run Run
---@return fun(t: table, key?: any): any, any
local function ordered_next(run)
  -- Remembering the walk under way keeps a whole walk from sorting the keys at every step. It is good for one tick
  -- only, since no snapshot holds it.
  local walked, last, step, walked_at
  return function(t, key)
    local tick = run.w and run.w.tick
    if key == nil then
      step = walk(t, run)
    elseif not (rawequal(t, walked) and rawequal(key, last) and tick == walked_at) then
      -- The key may have been cleared since, and is put back to find its place.
      local with_key = copy.shallow(copy.contents(t))
      if with_key[key] == nil then with_key[key] = true end
      local step_in_copy = walk(with_key, run)
      repeat
      until rawequal(step_in_copy(), key)
      step = function()
        for later in step_in_copy do
          local value = rawget(copy.contents(t), later)
          if value ~= nil then return later, value end
        end
      end
    end
    local value
    walked, walked_at, last, value = t, tick, step()
    return last, value
  end
end

local function ascending(a, b) return a < b end

---A merge sort: equal items keep their order.
---@param list any[]
---@param before? fun(a: any, b: any): boolean
local function stable_sort(list, before)
  before = before or ascending
  local count, from, to, width = #list, list, {}, 1
  while width < count do
    for start = 1, count, 2 * width do
      local middle, stop = min(start + width, count + 1), min(start + 2 * width, count + 1)
      local left, right = start, middle
      for i = start, stop - 1 do
        if right < stop and (left >= middle or before(from[right], from[left])) then
          to[i], right = from[right], right + 1
        else
          to[i], left = from[left], left + 1
        end
      end
    end
    from, to, width = to, from, width * 2
  end
  for i = 1, from == list and 0 or count do
    list[i] = from[i]
  end
end

---@param value any
---@return string
local function text_of(value)
  local kind = type(value)
  if kind == "number" then return numbers.text(value) end
  if Body.is(value) then return Body.label(value) end
  if kind ~= "table" and kind ~= "function" then return tostring(value) end
  -- An address would differ from run to run.
  local metatable = getmetatable(value)
  return type(metatable) == "table" and metatable.__tostring and tostring(value) or kind
end

local function refuse_global(_, name)
  local advice = "Write `local` before it; keep what changes in a body or in w.state, where it is saved"
  faults.raise('"' .. text_of(name) .. '" is not declared. ' .. advice)
end

---@param run Run
---@param print_line fun(line: string)
---@return table
return function(run, print_line)
  local globals = harmless_globals()
  function globals.pairs(t) return walk(t, run) end
  globals.next, globals.tostring = ordered_next(run), text_of
  globals.table.sort = stable_sort

  local guard = reserved.guard(run)
  globals.__guard, globals.__watched = guard, reserved.WATCHED
  function globals.rawset(t, key, value)
    if not rawequal(copy.contents(t), t) then t[key] = value end
    return rawset(reserved.WATCHED[key] and guard(t, key) or t, key, value)
  end

  local native = globals.math
  globals.math = { random = run.generator.random }
  for _, name in ipairs(EXACT) do
    globals.math[name] = native[name]
  end
  for name, portable in next, maths do
    globals.math[name] = portable
  end
  function globals.math.randomseed() faults.raise("a world cannot seed itself. Give the run a seed, as with --seed") end

  function globals.print(...)
    local words = { ... }
    for i = 1, floor(select("#", ...)) do
      local is_table = type(words[i]) == "table" and not Body.is(words[i])
      words[i] = is_table and require("world.values.pretty")(words[i]) or text_of(words[i])
    end
    print_line(concat(words, "\t"))
  end

  return setmetatable(globals, { __newindex = refuse_global, __metatable = false })
end
