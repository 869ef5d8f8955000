-- Writes that land together: a verb's `writes`, once every body has acted, and transition rules, every tick.
-- All the writes of one phase read the state from before it, and are then combined in order of priority.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local hooks = require("world.mechanics.hooks")
local population = require("world.sim.population")

-- stylua: ignore
local RULES = {
  target = "name", of = "any?", value = "any?", when = "function?", combine = "string?", min = "number?",
  max = "number?", phase = "integer?", priority = "integer?",
}

---@type table<string, fun(old: any, value: any, write: table): any>
local COMBINE = {
  set = function(_, value) return value end,
  add = function(old, value) return old + value end,
  multiply = function(old, value) return old * value end,
  min = math.min,
  max = math.max,
  claim = function(old, value) return old or value end,
  join = function(old, value, write)
    for _, member in ipairs(old) do
      if member == value then return old end
    end
    if #old < write.max then old[#old + 1] = value end
    return old
  end,
  append = function(old, value, write)
    old[#old + 1] = value
    if #old > write.max then table.remove(old, 1) end
    return old
  end,
}
local TYPE_FOR = {
  add = "number",
  multiply = "number",
  min = "number",
  max = "number",
  claim = "body",
  join = "list",
  append = "list",
}
local OWN_SCOPES = { world = true, body = true, pair = true }

---@param mechanics Mechanics
---@param write table
---@param what string
---@param place Place
---@return table
local function compile(mechanics, write, what, place)
  write = copy.shallow(write)
  write.to = hooks.target(mechanics, write.target, what, place, true)
  local combine, variable = write.combine or "set", write.to.variable
  write.combined = expect.known(what, "way to combine", combine, COMBINE, place)
  write.what, write.place, write.needs = what, place, TYPE_FOR[combine]
  -- The first claim wins, so the highest priority goes first; for the rest, the last word is the highest's.
  write.rank = (write.priority or 0) * ((combine == "claim" or combine == "join") and -1 or 1)
  if write.needs and write.needs ~= (variable and variable.type or "number") then
    faults.raise(what .. ": " .. combine .. " needs a variable of type " .. write.needs, place, "combine")
  end
  if write.needs == "list" then
    expect.value(what .. ": max, the longest list,", write.max, "count", place, "combine")
  end
  if write.value == nil and combine ~= "claim" and combine ~= "join" then
    faults.raise(what .. " needs a value", place)
  end
  if not OWN_SCOPES[write.to.scope] and write.of == nil or write.to.scope == "world" and write.of ~= nil then
    faults.raise(what .. ": `of` says whose " .. write.target .. " is written, and is needed unless it is plain", place)
  end
  return write
end

---@param value any
---@return any
local function given(value, ...)
  if type(value) == "function" then return value(...) end
  return value
end

---@param a table
---@param b table
---@return boolean
local function sooner(a, b)
  local a_phase, b_phase = a.write.phase or 0, b.write.phase or 0
  if a_phase ~= b_phase then return a_phase < b_phase end
  if a.write.rank ~= b.write.rank then return a.write.rank < b.write.rank end
  local a_id, b_id = a.me and a.me.id or 0, b.me and b.me.id or 0
  return a_id < b_id or a_id == b_id and a.order < b.order
end

---@param entry table
---@param w World
local function evaluate(entry, w)
  local write, me, about = entry.write, entry.me, entry.about
  if write.when and not write.when(me, w, about) then return end
  entry.value, entry.is_due = given(write.value, me, w, about), true
  if write.value == nil then entry.value = me end
  if write.needs == "number" then expect.value(write.what .. ": its value", entry.value, "number", write.place) end
  local of = given(write.of, me, w, about)
  if write.to.scope == "pair" then
    entry.owner, entry.other = me, of or about
  else
    entry.owner = of or me
  end
end

---@param entries table[]
---@param w World
local function land(entries, w)
  table.sort(entries, sooner)
  local first = 1
  while entries[first] do
    local last = first
    while entries[last] and (entries[last].write.phase or 0) == (entries[first].write.phase or 0) do
      evaluate(entries[last], w)
      last = last + 1
    end
    for i = first, last - 1 do
      local entry, write = entries[i], entries[i].write
      if entry.is_due then
        local value = write.combined(write.to.get(entry.owner, entry.other), entry.value, write)
        if type(value) == "number" then
          value = math.min(math.max(value, write.min or value), write.max or math.huge)
        end
        write.to.set(entry.owner, entry.other, value)
      end
    end
    first = last
  end
end

---@param entries table[]
---@param write table
---@param me? Body
---@param about? any the step, or the other of a pair
local function enqueue(entries, write, me, about)
  entries[#entries + 1] = { write = write, me = me, about = about, order = #entries }
end

---@param mechanics Mechanics
local function compile_verbs(mechanics)
  local queue, any = {}, false
  mechanics.problems:each(mechanics.world.verbs, function(verb)
    if not verb.writes and type(verb.run) ~= "table" then return end
    local what, writes = expect.title("verb", verb), {}
    local own = hooks.compile(mechanics, verb, "run", what)
    for i, write in ipairs(verb.writes or {}) do
      expect.keys(what .. ": each write", write, RULES, verb.place)
      writes[i], any = compile(mechanics, write, what, verb.place), true
      if writes[i].to.scope == "pair" and not write.of then
        faults.raise(what .. ": `of` must give the other body", verb.place)
      end
    end
    function verb.run(me, _, step)
      if own then own(me, step) end
      for _, write in ipairs(writes) do
        enqueue(queue, write, me, step)
      end
    end
  end)
  if not any then return end
  mechanics:on("acted", function()
    local entries = queue
    queue = {}
    land(entries, mechanics.live.w)
  end)
end

---@param mechanics Mechanics
return function(mechanics)
  local rules = {}
  compile_verbs(mechanics)
  mechanics.problems:each(mechanics.design.transitions, function(transition)
    local what, place = expect.title("transition", transition), transition.place
    local rule = compile(mechanics, transition, what, place)
    rule.kinds, rules[#rules + 1] = population.kinds(mechanics.world, transition.kinds, what, place), rule
  end)
  if not rules[1] then return end

  mechanics:on("drained", function()
    local entries = {}
    for _, rule in ipairs(rules) do
      local bodies = population.living_of(rule.kinds)
      for _, me in ipairs(bodies) do
        for _, other in ipairs(rule.to.scope == "pair" and not rule.of and bodies or { false }) do
          if other ~= me then enqueue(entries, rule, me, other or nil) end
        end
      end
    end
    land(entries, mechanics.live.w)
  end)
end
