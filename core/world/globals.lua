-- The globals of world code, in which everything that could differ between two runs has a fixed behaviour.
local Body = require("world.body")
local faults = require("sandbox.faults")
local harmless_globals = require("sandbox.globals")
local keys = require("keys")
local maths = require("world.maths")
local numbers = require("numbers")

local getmetatable, rawget, select, tostring, type = getmetatable, rawget, select, tostring, type
local floor, min, concat = math.floor, math.min, table.concat

-- What `math` keeps as it is. The rest is replaced, or left out because it differs between Luas.
local EXACT = { "abs", "ceil", "deg", "floor", "fmod", "huge", "max", "min", "modf", "pi", "rad", "sqrt" }

---@param t table
---@return fun(): any, any
local function ordered_pairs(t)
  if type(t) ~= "table" then faults.raise("pairs takes a table, and got " .. type(t)) end
  local list, i = keys.sorted(t, Body.is), 0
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

---@return fun(t: table, key?: any): any, any
local function ordered_next()
  -- Remembering the walk under way keeps a whole walk from sorting the keys at every step.
  local walked, last, step
  return function(t, key)
    if key == nil or t ~= walked or key ~= last then
      walked, step = t, ordered_pairs(t)
      if key ~= nil then
        local value
        repeat
          last, value = step()
        until last == nil or keys.before(key, last)
        return last, value
      end
    end
    local value
    last, value = step()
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

---@param generator Generator
---@param print_line fun(line: string)
---@return table
return function(generator, print_line)
  local globals = harmless_globals()
  globals.pairs, globals.next, globals.tostring = ordered_pairs, ordered_next(), text_of
  globals.table.sort = stable_sort

  local native = globals.math
  globals.math = { random = generator.random }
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
      words[i] = text_of(words[i])
    end
    print_line(concat(words, "\t"))
  end

  return setmetatable(globals, { __newindex = refuse_global, __metatable = false })
end
