-- What a world asks of the game that embeds it. A query waits in the run's state, and its answer comes back as an
-- input, so no world code ever waits on the host.
local args = require("world.sim.args")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local inputs = require("world.sim.inputs")
local json = require("json")

---@class PendingQuery
---@field name string
---@field args table
---@field is_due? boolean whether a tick has ended since it was asked, so that the game has had its chance

---@class Queries
---@field run Run
---@field named table<string, Declaration>
local Queries = {}
Queries.__index = Queries

local MOST_PENDING = 10000

---A query is known by what it asks, and not by a number, so that no fork can take another question's answer.
---@param query { name: string, args?: table }
---@return string
local function key_of(query) return query.name .. json.encode(copy.data(query.args or {})) end

---@param arg Arg
---@param value any
---@param tick integer
---@return any
local function for_the_game(arg, value, tick)
  if arg.type == "body" then return copy.body(value, tick) end
  if not arg.of then return copy.data(value) end
  local list = {}
  for i, item in ipairs(value) do
    list[i] = for_the_game(arg.of, item, tick)
  end
  return list
end

---@param name string
---@param given? table
function Queries:ask(name, given)
  local run, query = self.run, expect.known("w:query", "query", name, self.named)
  local pending = run.kept.queries
  if #pending >= MOST_PENDING then faults.raise("10000 queries are waiting for an answer already. Ask fewer") end
  local asked = inputs.read(run, expect.title("query", query), query.args, given)
  pending[#pending + 1] = { name = name, args = asked, is_due = not run.between_ticks or nil }
end

---@return { name: string, args: table, shown: table }[] waiting each body is its id in `args`, and a copy in `shown`
function Queries:waiting()
  local list = {}
  for i, pending in ipairs(self.run.kept.queries) do
    local shown = {}
    for _, arg in ipairs(self.named[pending.name].args) do
      shown[arg.name] = for_the_game(arg, pending.args[arg.name], self.run.w.tick)
    end
    list[i] = { name = pending.name, args = copy.data(pending.args), shown = shown }
  end
  return list
end

---Checks every answer, and changes nothing.
---@param answers { name: string, args?: table, answer?: table }[]
---@return fun() give_them
function Queries:match(answers)
  local run, by_key, values = self.run, {}, {}
  for i = #run.kept.queries, 1, -1 do
    local key = key_of(run.kept.queries[i])
    by_key[key] = by_key[key] or {}
    table.insert(by_key[key], run.kept.queries[i])
  end
  for _, given in ipairs(answers) do
    local query = expect.known(run.world.name, "query", given.name, self.named)
    local what = expect.title("query", query)
    local pending = table.remove(by_key[key_of(given)] or {})
    if not pending then
      faults.raise(what .. " is not waiting for an answer about " .. json.encode(given.args or {}))
    end
    values[pending] = inputs.read(run, "the answer to " .. what, query.answer, given.answer)
  end
  return function()
    for _, pending in ipairs(self:take(function(each) return values[each] end)) do
      self.named[pending.name].run(run.w, pending.args, values[pending])
    end
  end
end

---@param is_wanted fun(pending: PendingQuery): any
---@return PendingQuery[] taken in the order that they were asked
---@private
function Queries:take(is_wanted)
  local taken, left = {}, {}
  for _, pending in ipairs(self.run.kept.queries) do
    table.insert(is_wanted(pending) and taken or left, pending)
  end
  self.run.kept.queries = left
  return taken
end

---A world runs with no game too, as in a check or a sweep. A query then has its defaults, or else is dropped.
function Queries:give_defaults()
  local run = self.run
  local unanswered = self:take(function(pending)
    local was_due = pending.is_due
    pending.is_due = true
    return was_due
  end)
  for _, pending in ipairs(unanswered) do
    local query, answer = self.named[pending.name], {}
    local has_defaults = not args.shape(query.answer, {}, answer)
    run.counts.defaults = run.counts.defaults + 1
    run.report.unanswered = run.report.unanswered or {}
    run.report.unanswered[query.name] = has_defaults
    if has_defaults then query.run(run.w, pending.args, inputs.read(run, query.name, query.answer, answer)) end
  end
end

---@param mechanics Mechanics
return function(mechanics)
  local run = mechanics.live
  local queries = setmetatable({ run = run, named = copy.by_name(mechanics.world.queries) }, Queries)
  mechanics.queries = queries
  mechanics:offer("query", function(_, name, given) queries:ask(name, given) end)
  mechanics:on("prepare", function() run.kept.queries = run.kept.queries or {} end)
  mechanics:on("before", function()
    if run.kept.queries[1] then queries:give_defaults() end
  end)
end
