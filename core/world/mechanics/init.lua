-- What a world can declare in place of code. Each part compiles one family into verbs, methods of `w` and work
-- for a moment of the tick, and is loaded only by a world that declares it.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")

---@alias Moment
---| "prepare" # an episode is laid out, or a save is loaded: whatever state is missing is made
---| "begun" # `setup` has run
---| "before" # before any body acts
---| "acted" # before meters drain
---| "drained" # before the world's own rules; work that has changed no meter may return true
---| "after" # once the dead are buried and the tick has gone up
---| "paid" # and rewards have been given
---| "left" # a body has left the world
---| "gone" # and its going has been witnessed
---| "rebuilt" # a wall or a door has changed at some point
---| "vanished" # an item has
---| "spoken" # a line is being said
---| "read" # a mind is being told how things stand
---| "draw" # a map is being drawn

---@class Mechanics
---@field world Compiled
---@field design Design
---@field live Run the run that it serves, which has not started while the world is compiled
---@field problems Problems
---@field clock? Clock
---@field places? Places
---@field lacks_places? boolean whether a mistake kept them from being worked out
---@field surroundings? Surroundings
---@field map? MapChanges
---@field deployed? Declaration[] the affordances that are laid out
---@field variables table<string, Variable>
---@field delay? fun(name: string, me?: Body, data?: any, ticks?: integer)
---@field effects_of? fun(holder?: any, name?: string): Effect[]
---@field apply? fun(name: string, holder?: any, changes?: table): Effect
---@field items? Items
---@field conversations? Conversations
---@field notes? Notes
---@field schedules? Schedules
---@field ties? Ties
---@field networks? Network[]
---@field queries? Queries
---@field exits_told? fun(me: Body): string[] the links from where it stands, as it knows them
---@field private work table<Moment, function[]>
---@field private offered { name: string, value: any, place?: Place }[]
local Mechanics = {}
Mechanics.__index = Mechanics

local MOST_TOLD = 12
local NEED_PLACES =
  { knowledge = true, surroundings = true, objects = true, terrain = true, moves = true, schedules = true }

---@param moment Moment
---@param work function
function Mechanics:on(moment, work)
  self.work[moment] = self.work[moment] or {}
  table.insert(self.work[moment], work)
end

---@param moment Moment
function Mechanics:run(moment, a, b)
  local work = self.work[moment]
  for i = 1, work and #work or 0 do
    work[i](a, b)
  end
end

---@param moment Moment
---@return (fun(): boolean?)? work all of that moment's, which says true if each part did; nothing if there is none
function Mechanics:compiled(moment)
  local work = self.work[moment]
  if not (work and work[2]) then return work and work[1] end
  return function()
    local all_say_so = true
    for i = 1, #work do
      if work[i]() ~= true then all_say_so = false end
    end
    return all_say_so
  end
end

---Puts a method or a variable on `w`.
---@param name string
---@param value any
---@param place? Place
function Mechanics:offer(name, value, place)
  self.offered[#self.offered + 1] = { name = name, value = value, place = place }
end

---Puts a method on `w` whose first argument is a body.
---@param name string
---@param method fun(me: Body, ...): any
function Mechanics:offer_for_body(name, method)
  self:offer(name, function(_, me, ...)
    expect.value("w:" .. name .. ": the first argument", me, "body")
    return method(me, ...)
  end)
end

---Comes between an empty mailbox and the habit, before whatever was put there earlier.
---@param choose fun(me: Body): Step|boolean|nil gives a step, true to stand still, or nothing to let the habit act
function Mechanics:before_habit(choose)
  for _, kind in ipairs(self.world.kinds) do
    local habit = kind.habit
    local function wrapped(me, w)
      local chosen = choose(me)
      if chosen then return chosen ~= true and chosen or nil end
      return habit and habit(me, w)
    end
    if not kind.turns then
      kind.habit, kind.is_driven = wrapped, true
    end
  end
end

---Raises unless a name is that of exactly one place.
---@param what string
---@param name string
function Mechanics:place_named(what, name)
  if not self.places then faults.raise(what .. ": this world has no places. Declare one with world:place") end
  local bearers = self.places:landmarks_named(what, name, "place")
  if bearers[2] then faults.raise(what .. ": " .. self.places.ambiguity(name, bearers)) end
end

---@param expose fun(name: string, value: any, place?: Place)
function Mechanics:extend(expose)
  for _, each in ipairs(self.offered) do
    expose(each.name, each.value, each.place)
  end
end

---Ticks since the episode began.
---@return integer
function Mechanics:age() return self.live.w.tick - self.live.kept.began end

---Adds a sentence to what a mind is told.
---@param reading table
---@param opening string
---@param parts? string[] listed after the opening; with an empty list, nothing is said
function Mechanics.tell(reading, opening, parts)
  if parts and not parts[1] then return end
  local sentence = opening .. table.concat(parts or {}, "; ") .. "."
  reading.view = reading.view and reading.view .. " " .. sentence or sentence
end

---A list for a sentence, cut short if it is long.
---@param parts string[]
---@return string[]
function Mechanics.shortened(parts)
  local kept = {}
  for i = 1, math.min(#parts, MOST_TOLD) do
    kept[i] = parts[i]
  end
  kept[#kept + 1] = parts[MOST_TOLD + 1] and string.format("%d more", #parts - MOST_TOLD) or nil
  return kept
end

---Adds one of the engine's own verbs.
---@param verb table
---@param position? integer last by default
function Mechanics:add_verb(verb, position)
  local verbs = self.world.verbs
  for _, other in ipairs(verbs) do
    if other.name == verb.name then
      local message = 'the engine declares the verb "' .. verb.name .. '" for this world. Choose another name'
      return self.problems:try(function() faults.raise(message, other.place, verb.name) end)
    end
  end
  verb.place = verb.place or self.design.world.place
  table.insert(verbs, position or #verbs + 1, verb)
end

---The parts that a world has a use for. Within a moment, their work is done in this order.
---@param design Design
---@param space Space
---@param of_minds table<string, any> the parts of a mind that it has
---@return string[]
local function wanted_parts(design, space, of_minds)
  local parts, world, has_settings, has_writes = {}, design.world, false, false
  for _, meter in ipairs(design.meters) do
    has_settings = has_settings or meter.move ~= 0 or meter.interact ~= 0 or meter.normalize
  end
  for _, verb in ipairs(design.verbs) do
    has_writes = has_writes or verb.writes or type(verb.run) == "table"
  end
  local function use(part, is_wanted) parts[#parts + 1] = is_wanted and part or nil end
  use("queries", design.queries[1])
  use("vision", world.vision or world.layout ~= "declared" or has_settings)
  use("clock", world.clock)
  use("variables", design.variables[1])
  local has_objects = design.objects[1] or design.doors[1] or space.regions
  local has_terrain = space.walls or design.doors[1] or design.grounds[1]
  local has_names = design.places[1] or design.affordances[1] or next(space.places or {})
  local has_places = has_objects or has_terrain or has_names or world.moves
  use("places", has_places)
  use("knowledge", has_places)
  use("surroundings", has_places)
  use("objects", has_objects)
  use("terrain", has_terrain)
  use("links", space.is_linked)
  use("networks", design.networks[1])
  use("moves", world.moves)
  use("affordances", design.affordances[1] or design.modulations[1])
  use("cascades", design.cascades[1])
  use("delayed", design.delayed[1])
  use("effects", design.effects[1])
  use("starts", design.starts)
  use("derived", design.variables[1])
  use("writes", design.transitions[1] or has_writes)
  use("items", design.items[1] or design.inventory)
  use("ties", of_minds.ties)
  use("schedules", of_minds.schedule)
  use("conversations", of_minds.conversation)
  use("notes", of_minds.notes)
  use("rewards", design.reward)
  use("episodes", design.episode)
  return parts
end

---The parts that need places would have added these.
---@param space Space
---@param problems Problems
local function excuse_verbs(space, problems)
  for _, name in ipairs({ "GO_TO", "OPEN", "CLOSE" }) do
    problems:excuse(name)
  end
  for _, move in ipairs(space.moves) do
    problems:excuse(move.name)
  end
end

---Gives a world its `mechanics`, if it has a use for any.
---@param world Compiled
---@param design Design
---@param run Run
---@param problems Problems
return function(world, design, run, problems)
  local parts = wanted_parts(design, world.space, world.parts)
  if not parts[1] then return end
  local mechanics = { world = world, design = design, live = run, problems = problems, work = {}, offered = {} }
  mechanics.variables, world.mechanics = {}, setmetatable(mechanics, Mechanics)
  mechanics:on("prepare", function()
    run.kept.began, run.kept.first_id = run.kept.began or run.w.tick, run.kept.first_id or run.next_id
    run.kept.lasting = run.kept.lasting or {}
  end)

  for _, part in ipairs(parts) do
    if not (mechanics.lacks_places and NEED_PLACES[part] or world.lacks_space and part == "places") then
      problems:try(function() require("world.mechanics." .. part)(mechanics) end)
    end
    if part == "places" and not mechanics.places then mechanics.lacks_places = true end
  end
  if mechanics.lacks_places then excuse_verbs(world.space, problems) end
end
