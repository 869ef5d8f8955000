-- Bodies arriving, being cast, being found and leaving.
local Body = require("world.values.body")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local names = require("names")
local spelling = require("spelling")
local typos = require("world.values.typos")

local match, next, remove, type = string.match, next, table.remove, type

---@alias Driver { mind?: string, model?: string, temperature?: number } What drives a body, as set from outside.

local population = {}

local NO_BODIES = {}

-- What `w:spawn` takes beside a kind's own state.
local OPTIONS = {
  name = "string",
  called = "string",
  profile = "string",
  persona = "string",
  mind = "string",
  model = "string",
  temperature = "number",
}

---@type table<string, any> names that a kind's state may not take
population.RESERVED = setmetatable(
  { id = 1, kind = 1, alive = 1, x = 1, y = 1, player = 1, away = 1, busy = 1, doing = 1 },
  { __index = OPTIONS }
)

---@param kind Kind
---@param fields any
---@param space Space
local function check_fields(kind, fields, space)
  local rules = {}
  for name in next, kind.state do
    rules[name] = "any?"
  end
  for _, meter in ipairs(kind.meters) do
    rules[meter.name] = "number?"
  end
  for name, rule in next, OPTIONS do
    rules[name] = rule .. "?"
  end
  for _, axis in ipairs(space.is_one_room and { "x", "y" } or space.axes) do
    rules[axis] = space.axis_rule or space.cells and "integer?" or "number?"
  end
  expect.keys('a new "' .. kind.name .. '"', fields, rules)
end

---The type that each field of a new body usually has. A body that keeps to these needs no closer look.
---@param kind Kind
---@param space Space
---@return table<string, string>
local function usual_types(kind, space)
  kind.usual_types = copy.shallow(OPTIONS)
  for name, value in next, kind.state do
    kind.usual_types[name] = type(value)
  end
  for _, axis in ipairs(space.axes) do
    kind.usual_types[axis] = "number"
  end
  return kind.usual_types
end

---@param run Run
---@param name string
local function check_name(run, name)
  if name == "" or match(name, "^[ \t]") or match(name, "[ \t\r\n]$") then
    faults.raise(expect.show(name) .. " cannot be typed as a name. Give one with no space at either end")
  end
  for _, other in ipairs(run.by_name[names.unaccented(name)] or NO_BODIES) do
    if names.folded(other.name) == names.folded(name) then
      local likeness = other.name == name and "" or ', which is the same name as "' .. other.name .. '"'
      faults.raise('two bodies are named "' .. name .. '"' .. likeness .. ". Give each its own name")
    end
  end
end

---Makes a body known to the run, and to the host if it can have memories or a mind.
---@param run Run
---@param body Body
function population.enrol(run, body)
  local kind = run.world.kind_named[body.kind]
  local bodies = kind.bodies
  run.by_id[body.id] = body
  local name = body.name
  if name then
    local key = names.unaccented(name)
    local alike = run.by_name[key] or {}
    alike[#alike + 1] = body
    run.by_name[key] = alike
  end
  if body.alive then bodies[#bodies + 1] = body end
  if kind.sight > 0 or name or Body.thinks(body) then population.announce(run, body) end
end

---Undoes `enrol` for a body that has retired: neither its id nor its name finds it, and its name is free.
---@param run Run
---@param body Body
function population.forget(run, body)
  run.by_id[body.id] = nil
  if not body.name then return end
  local key = names.unaccented(body.name)
  local alike = run.by_name[key] or NO_BODIES
  for i = #alike, 1, -1 do
    if alike[i] == body then remove(alike, i) end
  end
  if not alike[1] then run.by_name[key] = nil end
end

---@param run Run
---@param body Body
function population.announce(run, body)
  local arrivals = run.report.arrivals
  arrivals[#arrivals + 1] = {
    id = body.id,
    name = Body.name(body),
    alive = body.alive,
    has_persona = body.persona ~= nil,
    mind = body.mind,
    player = body.player,
    away = body.away,
    turns = run.world.kind_named[body.kind].turns,
  }
  body._known = true
end

---@param run Run
---@param kind_name any
---@param fields? table
---@param at? Point
---@return Body
function population.spawn(run, kind_name, fields, at)
  local world = run.world
  local kind = world.kind_named[kind_name] or expect.known("w:spawn", "kind", kind_name, world.kind_named)
  local space, types = world.space, kind.usual_types or usual_types(kind, world.space)
  -- Every key is named here, so that the table is made at its full size once.
  local body = { id = run.next_id, kind = kind_name, alive = true, _next = run.w.tick, x = nil, y = nil, _cell = nil }
  local state, state_names, axes = kind.state, kind.state_names, space.axes
  for i = 1, #state_names do
    local name = state_names[i]
    body[name] = types[name] == "table" and copy.clone(state[name]) or state[name]
  end
  if at and space.size and #axes == 2 then
    body.x, body.y = at.x, at.y
  elseif at then
    at = space.is_linked and space:checked_point(at) or at
    for i = 1, #axes do
      body[axes[i]] = at[axes[i]]
    end
  end
  if fields then
    if type(fields) ~= "table" then check_fields(kind, fields, space) end
    for name, value in next, fields do
      if type(value) ~= types[name] then check_fields(kind, fields, space) end
      body[name] = value
    end
    if fields.profile then typos.check_profile(fields.profile, world.profiles) end
  end
  if body.name then check_name(run, body.name) end

  -- Marked last, so that the guard is not called for its place.
  space:enter(body, run.generator.uniform)
  run.next_id = run.next_id + 1
  Body.mark(body, kind)
  if fields or kind.sight > 0 then
    population.enrol(run, body)
  else
    -- With no name, mind or sight, the host need not hear of it.
    run.by_id[body.id], kind.bodies[#kind.bodies + 1] = body, body
  end
  return body
end

---@param me Body
---@param driver Driver
---@return boolean
local function suits(me, driver) return me.persona ~= nil or not (driver.model or driver.temperature) end

---@param run Run
---@param me Body
---@param driver Driver
function population.cast(run, me, driver)
  if not suits(me, driver) then faults.raise(Body.name(me) .. " has no persona, so no model can play it") end
  me.mind, me.model, me.temperature = driver.mind, driver.model, driver.temperature
  population.announce(run, me)
  -- Across episodes, a body is known by its order of arrival.
  local episode, kept = run.world.design.episode, run.kept
  if not episode or episode.count == 1 then return end
  kept.lasting.casts = kept.lasting.casts or {}
  kept.lasting.casts[me.id - kept.first_id + 1] = driver
end

---@param run Run
---@param id integer
---@return string label even for a body that has been forgotten
function population.label_of(run, id) return run.by_id[id] and Body.label(run.by_id[id]) or "someone" end

---Casts a new episode's bodies as the last one's were.
---@param run Run
function population.cast_again(run)
  local casts = run.kept.lasting and run.kept.lasting.casts
  for _, me in ipairs(casts and population.living(run) or {}) do
    local driver = casts[me.id - run.kept.first_id + 1]
    if driver and suits(me, driver) then population.cast(run, me, driver) end
  end
end

---Takes a body out of the space and the tick. It stays readable.
---@param run Run
---@param body Body
function population.retire(run, body)
  local world = run.world
  body.alive = false
  -- Setting a field that is absent, even to nil, would call the kind's guard.
  if body._plan then body._plan = nil end
  if body._step then body._step = nil end
  world.space:remove(body)
  world.kind_named[body.kind].has_dead = true
  if body._known then population.announce(run, body) end
  if world.mechanics then world.mechanics:run("left", body) end
end

---@param world Compiled
---@param wanted? string|string[] all kinds by default
---@param what string
---@param place Place
---@return Kind[]
function population.kinds(world, wanted, what, place)
  local list = {}
  for i, name in ipairs(expect.list_of(wanted)) do
    list[i] = expect.known(what, "kind", name, world.kind_named, place)
  end
  return wanted and list or world.kinds
end

---@param kinds Kind[]
---@return Body[] bodies a new list, kind by kind and in id order
function population.living_of(kinds)
  local list, count = {}, 0
  for _, kind in ipairs(kinds) do
    local bodies = kind.bodies
    for i = 1, #bodies do
      local body = bodies[i]
      if body.alive then
        count = count + 1
        list[count] = body
      end
    end
  end
  return list
end

---@param run Run
---@param kind_name? string
---@return Body[]
function population.living(run, kind_name)
  local world = run.world
  return population.living_of(
    kind_name and { expect.known("w:bodies", "kind", kind_name, world.kind_named) } or world.kinds
  )
end

---Every body that a name, or a label such as "picker 3", may mean.
---@param run Run
---@param name string
---@return Body[]
function population.matching(run, name)
  local found = names.matching(name, run.by_name[names.unaccented(name)] or NO_BODIES, Body.name)
  if found[1] and found[1].name == name then return found end
  local numbered = run.by_id[tonumber(match(name, " ([0-9]+)$") or "") or 0]
  if not numbered or numbered.name then return found end
  found[#found + 1] = numbered
  return names.matching(name, found, Body.name)
end

---A name that could mean several bodies is refused.
---@param run Run
---@param reference any a body, an id, a name or a label
---@return Body?
function population.find(run, reference)
  if Body.is(reference) then return reference end
  if type(reference) ~= "string" then return reference and run.by_id[reference] or nil end
  local found = population.matching(run, reference)
  if found[2] then faults.raise(names.ambiguity(reference, found, Body.name)) end
  return found[1]
end

---@param run Run
---@param reference any
---@return Body
function population.named(run, reference)
  local body = population.find(run, reference)
  if not body then
    local known = {}
    for _, key in ipairs(keys.sorted(run.by_name)) do
      for _, other in ipairs(run.by_name[key]) do
        known[#known + 1] = other.name
      end
    end
    faults.raise("there is no body " .. expect.show(reference) .. ". " .. spelling.hint(reference, known))
  end
  return body --[[@as Body]]
end

return population
