-- The rows and the scheduler of a run with no host, to and from the forms that they have in a save.
local keys = require("keys")
local plain = require("world.values.copy")

local saves = {}

local NONE = {}

---@param contents table a save's
---@return table saved in the form of a snapshot of minds
function saves.read(contents)
  local memory, scheduler, names = { count = #contents.rows, streams = {} }, contents.scheduler or NONE, {}
  for _, stored in ipairs(contents.rows) do
    local row, stream = plain.shallow(stored), memory.streams[stored.body] or {}
    row.said_by, row.saidBy = row.saidBy, nil
    row.words = row.said_by and string.match(row.text, '"([^"]*)"$')
    stream[#stream + 1], memory.streams[row.body] = row, stream
  end
  for _, member in ipairs(contents.members) do
    names[member.id] = member.name
  end
  local state = { asked = (scheduler.counts or NONE).requests or 0, stirred = scheduler.stirred ~= false, flights = {} }
  state.hold_until, state.failures = scheduler.holdUntil or 0, scheduler.failuresInARow or 0
  for _, pending in ipairs(scheduler.pending or NONE) do
    state.flights[pending.seq] = plain.shallow(pending)
    state.flights[pending.seq].name = names[pending.body]
  end
  return { memory = memory, state = state, minds = scheduler.lua }
end

---@param memory Memory
---@return table[] rows of all bodies, oldest first
local function rows_of(memory)
  local rows = {}
  for _, stream in next, memory.streams do
    for _, held in ipairs(stream) do
      local row = plain.shallow(held) --[[@as table]]
      row.saidBy, row.said_by, row.words = row.said_by, nil, nil
      rows[row.id] = row
    end
  end
  return rows
end

---Calls and tokens are counted only by a host, so those stay as they were.
---@param scheduler Scheduler
---@param contents table those of the save that the run came from, whose `rows` and `scheduler` are replaced
function saves.write(scheduler, contents)
  scheduler:take_in()
  local state, before, pending = scheduler.state, contents.scheduler or NONE, {}
  for i, seq in ipairs(keys.sorted(scheduler.minds.pending)) do
    pending[i] = plain.shallow(state.flights[seq])
    pending[i].name, pending[i].thinking = nil, nil
  end
  local counts = plain.shallow(before.counts or { catchUps = 0, calls = 0, tokensIn = 0, tokensOut = 0, faults = {} })
  counts.requests, counts.landings, counts.drops =
    state.asked, state.asked - #pending, scheduler.minds.agenda.shared.drops
  contents.rows = rows_of(scheduler.memory)
  contents.scheduler = {
    counts = counts,
    paused = before.paused or false,
    stirred = state.stirred,
    holdUntil = state.hold_until,
    failuresInARow = state.failures,
    pending = pending,
    lua = scheduler.minds:state(),
  }
end

return saves
