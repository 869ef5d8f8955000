-- Commands that run some ticks later. They are declared by name, since a function could not be saved with the run.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local hooks = require("world.mechanics.hooks")

local LONGEST_TICKS, MOST_PENDING = 1000, 10000

---@param ticks integer
---@param place? Place
local function check_wait(ticks, place)
  expect.value("a delay", ticks, "whole", place)
  if ticks > LONGEST_TICKS then
    faults.raise("a delay is at most 1000 ticks. Use a rule or an effect", place, "ticks")
  end
end

---@param mechanics Mechanics
return function(mechanics)
  local run = mechanics.live
  local named = copy.by_name(mechanics.problems:each(mechanics.design.delayed, function(command)
    check_wait(command.ticks, command.place)
    command.run = hooks.compile(mechanics, command, "run", expect.title("delayed command", command))
  end))

  function mechanics.delay(name, me, data, ticks)
    local command, pending = expect.known("w:delay", "delayed command", name, named), run.kept.pending
    ticks = ticks or command.ticks
    check_wait(ticks)
    expect.value('who "' .. name .. '" is delayed for', me, "body?")
    if #pending >= MOST_PENDING then faults.raise("10000 delayed commands are pending already. Delay fewer") end
    pending[#pending + 1] = { name = name, due = run.w.tick + ticks, body = me, data = copy.clone(data) }
  end

  mechanics:offer("delay", function(_, ...) mechanics.delay(...) end)
  mechanics:on("prepare", function() run.kept.pending = run.kept.pending or {} end)
  mechanics:on("drained", function()
    local due, waiting = {}, {}
    for _, each in ipairs(run.kept.pending) do
      if named[each.name] and (not each.body or each.body.alive) then
        table.insert(each.due <= run.w.tick and due or waiting, each)
      end
    end
    run.kept.pending = waiting
    for _, each in ipairs(due) do
      if not each.body or each.body.alive then named[each.name].run(each.body, each.data) end
    end
  end)
end
