-- Runs world code that should only look, and puts back whatever it changes.
local Body = require("world.values.body")
local Field = require("world.space.field")
local Heap = require("world.values.heap")
local faults = require("sandbox.faults")
local state = require("world.sim.state")

local FIELD_WRITERS = { "set", "add" }

---The space and the kinds keep lists of bodies that cannot be put back.
---@param run Run
---@param heap Heap
---@param next_id integer
local function check_bodies_stayed(run, heap, next_id)
  local has_moved = run.next_id ~= next_id
  for _, object in ipairs(heap.objects) do
    local before = Body.is(object) and heap.copies[object]
    has_moved = has_moved or before and (before.alive ~= object.alive or before._cell ~= object._cell)
  end
  if not has_moved then return end
  run.changing = true
  faults.raise("a measure, view or command may not add, move or end a body. Do that in a rule, a verb or an input")
end

---@generic T
---@param run Run
---@param me? Body if given, only the bodies near it or referred to are watched, which keeps a large world quick
---@param look fun(): T
---@return T
return function(run, me, look)
  if not run.park then
    run.park, run.enter = state.swapper(run)
  end
  local heap, report, next_id, before = Heap.new(run), run.report, run.next_id, {}
  run.park(before)
  -- A change to the map is then made to a copy, which entering drops.
  local terrain = run.world.space.terrain
  local was_shared = terrain and terrain.is_shared
  if terrain then terrain.is_shared = true end
  heap:add({
    state.saved(run, "digested"),
    me and run.world.space:near(me, run.world.kind_named[me.kind].sight),
    me or run.by_id,
  })
  run.constants:add_to(heap)
  for _, field in ipairs(run.world.fields) do
    -- A field may be very large, so it is copied only once it is written to.
    for _, method in ipairs(FIELD_WRITERS) do
      field[method] = function(...)
        heap:add(field.cells)
        return Field[method](...)
      end
    end
  end
  run.report = state.empty_report()
  run.report.printed = report.printed
  local value, fault = faults.attempt(look)
  for _, field in ipairs(run.world.fields) do
    field.set, field.add = nil, nil
  end
  run.report = report
  check_bodies_stayed(run, heap, next_id)
  run.enter(before)
  if terrain then terrain.is_shared = was_shared end
  heap:revert()
  if fault then faults.throw(fault) end
  return value
end
