-- All that changes as a run goes on, listed once. Founding, episodes, digests, snapshots, undoing and lanes go by this
-- list, so a new part needs a line here and nothing more. A mechanic needs not even that: it has a key in `kept`.
local load_among = require("sandbox.load")

local concat, format = table.concat, string.format

---@class StatePart
---@field of "w"|"run"|"space"|"kinds"|"fields" what holds it; each kind and each field has its own
---@field key string
---@field needs? string a key that its holder must have, for it to have this part
---@field first? integer|false|fun(holder: table): any its start, or what makes that. False swaps faster than nil
---@field lasts? boolean whether it outlives an episode
---@field saved? "digested"|"beside" under its key. A part that is neither is made again as the bodies are restored

local state = {}

local function empty() return {} end

local function no_counts()
  return { body_ticks = 0.0, defaults = 0, planned_ticks = {}, refused_when_due = {}, refused_habits = {} }
end

---Beside these there is the generator. It, the bodies and the fields' cells are digested in forms of their own.
---@type StatePart[]
state.PARTS = {
  { of = "w", key = "tick", saved = "digested", lasts = true, first = 0 },
  { of = "w", key = "state", saved = "digested", first = empty },
  { of = "run", key = "next_id", saved = "digested", lasts = true, first = 1 },
  { of = "run", key = "outcome", saved = "digested" },
  { of = "run", key = "kept", saved = "digested", first = empty },
  { of = "run", key = "counts", saved = "beside", lasts = true, first = no_counts },
  { of = "run", key = "sample", saved = "beside", first = false },
  { of = "fields", key = "cells", lasts = true, first = empty },
  { of = "run", key = "by_id", first = empty },
  { of = "run", key = "by_name", first = empty },
  { of = "run", key = "dead", first = function() return { recent = 0, swept = 0 } end },
  { of = "run", key = "has_asked", first = false },
  { of = "run", key = "affordances_by_cell", first = false },
  { of = "kinds", key = "bodies", first = empty },
  { of = "space", key = "members", lasts = true, first = empty },
  { of = "space", key = "present", lasts = true, first = empty },
  { of = "space", key = "terrain", needs = "drawn", first = function(space) return space.drawn end },
  { of = "space", key = "walls", needs = "drawn", first = function(space) return space.drawn.walls end },
  { of = "space", key = "corners", needs = "drawn", first = function(space) return space.drawn.corners end },
}

---Calls `visit` for each part, with each table that holds one.
---@param run Run
---@param visit fun(part: StatePart, holder: table, nth?: integer) with a kind's or a field's place in its list
function state.each(run, visit)
  local holders = { w = run.w, run = run, space = run.world.space }
  for _, part in ipairs(state.PARTS) do
    if holders[part.of] then
      if not part.needs or holders[part.of][part.needs] then visit(part, holders[part.of]) end
    else
      for i, holder in ipairs(run.world[part.of]) do
        visit(part, holder, i)
      end
    end
  end
end

---Gives a run the state that it has before anything is laid out.
---@param run Run
---@param keeps_lasting? boolean as a new episode does
function state.clear(run, keeps_lasting)
  state.each(run, function(part, holder)
    if keeps_lasting and part.lasts then return end
    local first = part.first
    if type(first) == "function" then first = first(holder) end
    holder[part.key] = first
  end)
end

---@param run Run
---@param how "digested"|"beside"
---@return table<string, any> parts by key
function state.saved(run, how)
  local parts = {}
  state.each(run, function(part, holder)
    if part.saved == how then parts[part.key] = holder[part.key] end
  end)
  return parts
end

---Puts back what `state.saved` gave, into a run that has been cleared. A part that is absent stays as it starts.
---@param run Run
---@param how "digested"|"beside"
---@param parts table<string, any>
function state.restore(run, how, parts)
  state.each(run, function(part, holder)
    if part.saved == how and parts[part.key] ~= nil then holder[part.key] = parts[part.key] end
  end)
end

local SWAPPER = [[
local run, w, space, kinds, fields, save, resume = ...
return function(it) %s it.a, it.b = save() end, function(it) %s resume(it.a, it.b) end]]

---Moves the whole state out of the run and into it, with nothing copied. Each step of each lane does both, and a loop
---over the parts would slow it, so they are written out as Lua, with an assignment for each.
---@param run Run
---@return fun(it: table) park, fun(it: table) enter
function state.swapper(run)
  local parking, entering, world, generator = {}, {}, run.world, run.generator
  state.each(run, function(part, _, nth)
    local i, path = #parking + 1, part.of .. (nth and format("[%d].", nth) or ".") .. part.key
    parking[i], entering[i] = format("it[%d] = %s", i, path), format("%s = it[%d]", path, i)
  end)
  local chunk = assert(load_among(format(SWAPPER, concat(parking, " "), concat(entering, " ")), "=swapper", {}))
  return chunk(run, run.w, world.space, world.kinds, world.fields, generator.save, generator.resume)
end

---@return Report
function state.empty_report() return { events = {}, arrivals = {}, stumbles = {}, samples = {}, printed = {} } end

return state
