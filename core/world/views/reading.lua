-- What a mind is told when it is asked: the body's own state, what it can see, and what it could do.
local Body = require("world.values.body")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local keys = require("keys")
local population = require("world.sim.population")
local seam = require("world.sim.seam")
local verbs = require("world.sim.verbs")

---@class MenuArg
---@field name string
---@field type string
---@field options? any[]
---@field min? number
---@field max? number
---@field default? any
---@field of? MenuArg
---@field distinct? boolean
---@field from? Point
---@field to? Point

---@alias MenuVerb { name: string, what: string, ticks: integer, speech: boolean, args: MenuArg[] }

---@class Reading
---@field id integer
---@field name string
---@field persona? string
---@field model? string
---@field temperature? number
---@field grounding Grounding
---@field state { name: string, value: any, max?: number, unit?: string }[]
---@field view? string
---@field own_view? string the part of `view` that its kind gave
---@field calendar? Calendar
---@field surroundings? string the part of `view` that names its places and the objects near it
---@field here { name: string, value: number }[]
---@field sight { id: integer, name: string, distance: number }[]
---@field menu MenuVerb[]

local MOST_IN_SIGHT = 12

---@param me Body
---@param kind Kind
---@return table[]
local function own_state(me, kind)
  local list = {}
  for _, name in ipairs(keys.sorted(kind.state)) do
    local value, meter = me[name], kind.meter_named[name] or {}
    if Body.is(value) then value = Body.label(value) end
    if not kind.hidden[name] and value ~= nil and type(value) ~= "table" and type(value) ~= "function" then
      list[#list + 1] = { name = name, value = value, max = meter.max, unit = meter.unit }
    end
  end
  return list
end

---The nearest bodies in sight, nearest first.
---@param run Run
---@param me Body
---@param grounding Grounding
---@return Body[]
local function nearest(run, me, grounding)
  local list = {}
  for i = 2, #grounding.ids do
    list[i - 1] = run.by_id[grounding.ids[i]]
  end
  run.world.space:nearest_first(me, list)
  if run.world.space.is_one_room then return list end
  for i = #list, MOST_IN_SIGHT + 1, -1 do
    list[i] = nil
  end
  return list
end

---@param run Run
---@param me Body
---@param arg Arg
---@param seen Body[]
---@param within? number
---@return string[]
local function nameable(run, me, arg, seen, within)
  -- A body is offered itself only where the verb's `where` asks for that.
  local labels = { arg.where and arg.where(me, me, run.w) and Body.label(me) or nil }
  for _, other in ipairs(seen) do
    local is_within = not within or run.world.space.distance(me, other) <= within
    if is_within and (not arg.where or arg.where(other, me, run.w)) then labels[#labels + 1] = Body.label(other) end
  end
  return labels
end

---A player can be offered more than a prompt has room for.
---@param run Run
---@param me Body
---@param seen Body[]
---@return Body[] bodies those in sight, and then all others with a name
local function everyone(run, me, seen)
  local list, is_seen = copy.shallow(seen), copy.set(seen)
  for _, other in ipairs(population.living(run)) do
    if other.name and other ~= me and not is_seen[other] then list[#list + 1] = other end
  end
  return list
end

---@param run Run
---@param me Body
---@param verb Verb
---@param seen Body[]
---@return table? entry nil when the verb is not worth offering now
local function menu_entry(run, me, verb, seen)
  if verb.menu == false then return nil end
  if not seam.verb_of(run, me, verb.name) or verb.useful and not verb.useful(me, run.w) then return nil end
  if not verb.args[1] and verb.check and verb.check(me, run.w, { verb = verb.name }) then return nil end
  local entry = verbs.describe(verb)
  for i, declared in ipairs(verb.args) do
    local arg, offered = declared.of or declared, entry.args[i].of or entry.args[i]
    local within = arg ~= verb.walk and arg.within or nil
    if arg.lookup then offered.options = arg.lookup:offered(me, arg == verb.walk) end
    if arg.type == "body" then
      offered.options = nameable(run, me, arg, arg.unseen and me.player and everyone(run, me, seen) or seen, within)
    end
    if arg.type == "place" then
      local sight = run.world.kind_named[me.kind].sight
      local plane = run.world.space --[[@as Shape]]
      offered.from, offered.to = plane:box_round(me, math.min(sight, within or sight))
    end
    if declared.is_distinct then
      entry.args[i].max = math.min(declared.max, #offered.options)
      if #offered.options < declared.min then return nil end
    elseif offered.options and offered.options[1] == nil then
      return nil
    end
  end
  return entry
end

---@param run Run
---@param me Body
---@param is_glance? boolean whether only the menu and who is in sight are wanted
---@return Reading
return function(run, me, is_glance)
  local world = run.world
  local kind, grounding = world.kind_named[me.kind], seam.grounding(run, me)
  local seen = nearest(run, me, grounding)
  local reading = {
    id = me.id,
    name = Body.label(me),
    persona = me.persona,
    model = me.model,
    temperature = me.temperature,
    grounding = grounding,
    state = own_state(me, kind),
    view = not is_glance and kind.view and kind.view(me, run.w) or nil,
    here = {},
    sight = {},
    menu = {},
  }
  expect.value('what the view of "' .. kind.name .. '" returns', reading.view, "string?", kind.place, "view")
  reading.own_view = reading.view
  if world.mechanics and not is_glance then world.mechanics:run("read", me, reading) end
  for _, field in ipairs(world.fields) do
    if not field.declaration.hidden then table.insert(reading.here, { name = field.name, value = field:at(me) }) end
  end
  for i, other in ipairs(seen) do
    reading.sight[i] = { id = other.id, name = Body.label(other), distance = world.space.distance(me, other) }
  end
  for _, verb in ipairs(world.verbs) do
    reading.menu[#reading.menu + 1] = menu_entry(run, me, verb, seen)
  end
  return reading
end
