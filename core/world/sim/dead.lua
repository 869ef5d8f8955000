-- Clears the dead away, and forgets those that nothing refers to, so that a long run with many births stays small.
-- A body is forgotten at the second sweep after its death, and so stays readable for at least a thousand more deaths.
local Body = require("world.values.body")
local Heap = require("world.values.heap")
local copy = require("world.values.copy")
local population = require("world.sim.population")
local state = require("world.sim.state")

local find, next, type = string.find, next, type

local dead = {}

local FEWEST_DEAD_TO_SWEEP = 1000

---Only through `w:body` can a number or a name lead to a body.
---@param sources Sources
---@return boolean
local function looks_bodies_up(sources)
  for _, text in next, sources.texts do
    if find(text, ":%s*body%s*%(") then return true end
  end
  return false
end

---Any number may be an id, and any text a name, so each keeps the body that it would find.
---@param run Run
---@param heap Heap gains those bodies
---@return table<integer, true> ids of bodies that are gone, which `w:body` may still be asked for
local function follow_ids_and_names(run, heap)
  local gone, is_engines = {}, {}
  local function follow(value)
    if type(value) == "string" then
      for _, body in ipairs(#value < 200 and population.matching(run, value) or {}) do
        heap:add(body)
      end
    elseif type(value) == "number" and value >= 1 and value < run.next_id and value % 1 == 0 then
      heap:add(run.by_id[value])
      if not run.by_id[value] then gone[math.floor(value)] = true end
    end
  end
  for at, object in ipairs(heap.objects) do
    local is_body = Body.is(object)
    if is_body then
      is_engines[object._heard or false], is_engines[object._seen or false] = true, true
    end
    for key, value in next, not is_engines[object] and heap.copies[object] or {} do
      if not (is_body and type(key) == "string" and find(key, "^_")) then
        if at > 1 and type(object) == "table" then follow(key) end
        follow(value)
      end
    end
  end
  return gone
end

---@param run Run
local function forget_unreferenced(run)
  local heap, last_forgotten = Heap.new(run), run.kept.forgotten and run.kept.forgotten.last_id or 0
  run.kept.forgotten = nil
  -- The parts that are numbers or text are the engine's, and must not be taken for ids or names.
  local roots = {}
  for _, part in next, state.saved(run, "digested") do
    if type(part) == "table" then roots[#roots + 1] = part end
  end
  for _, body in next, run.by_id do
    if body.alive then roots[#roots + 1] = body end
  end
  heap:add(roots)
  run.constants:add_to(heap)
  local gone = looks_bodies_up(run.sources) and follow_ids_and_names(run, heap)

  local counts, unreferenced = run.dead, {}
  counts.recent, counts.swept = 0, 0
  for _, body in next, run.by_id do
    if body._swept and not heap.copies[body] then
      unreferenced[#unreferenced + 1] = body
    elseif not body.alive then
      body._swept = true
      counts.swept = counts.swept + 1
    end
  end
  for _, body in ipairs(unreferenced) do
    population.forget(run, body)
    last_forgotten = math.max(last_forgotten, body.id)
  end
  for _, body in next, run.by_id do
    for id in next, body._heard and copy.shallow(body._heard) or {} do
      if not run.by_id[id] then body._heard[id] = nil end
    end
  end
  if gone and last_forgotten > 0 then run.kept.forgotten = { last_id = last_forgotten, removed = gone } end
end

---@param run Run
---@param body Body one that is dead, and stays readable
function dead.count(run, body)
  local age = body._swept and "swept" or "recent"
  run.dead[age] = run.dead[age] + 1
end

---A sweep costs as much as all that is kept, so it waits until as many have died.
---@param run Run
---@return boolean
local function has_many_dead(run)
  local recent, kept = run.dead.recent, run.dead.swept
  if recent < FEWEST_DEAD_TO_SWEEP then return false end
  for _, kind in ipairs(run.world.kinds) do
    kept = kept + #kind.bodies
  end
  return recent >= kept / 2
end

---Drops the dead from each kind's list, which must not change while a tick walks it.
---@param run Run
function dead.sweep(run)
  for _, kind in ipairs(run.world.kinds) do
    if kind.has_dead then
      local bodies, count = kind.bodies, 0
      local length = #bodies
      for i = 1, length do
        local body = bodies[i]
        if body.alive then
          count = count + 1
          bodies[count] = body
        end
      end
      for i = length, count + 1, -1 do
        bodies[i] = nil
      end
      kind.has_dead = false
    end
  end
  if has_many_dead(run) then forget_unreferenced(run) end
end

return dead
