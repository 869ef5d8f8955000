-- `w`: everything that a world's own functions can do to the world.
local Body = require("world.values.body")
local Field = require("world.space.field")
local add_space = require("world.space.api")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local plans = require("world.sim.plans")
local population = require("world.sim.population")
local seam = require("world.sim.seam")
local spelling = require("spelling")
local statistics = require("world.stdlib.statistics")
local steps = require("world.sim.steps")
local template = require("world.values.template")
local turns = require("world.sim.turns")
local witness = require("world.sim.witness")

local api = {}

local EVENT = {
  text = "string?",
  template = "string?",
  data = "table?",
  to = "body|list?",
  by = "body?",
  at = "table?",
  about = "body|list?",
  weight = "weight?",
}
local EVENT_WEIGHT = 3
-- Methods that come with a part of a mind.
-- stylua: ignore
local PART_OF = {
  give_note = "notes", notes = "notes", drop_note = "notes", who_knows = "notes", set_schedule = "schedule",
  schedule = "schedule", talking_with = "conversation", set_tie = "ties", tie = "ties",
}

---@class World Each declared field is here too, under its name.
---@field tick integer
---@field width integer
---@field height integer
---@field params table<string, any>
---@field state table what belongs to no body; it is saved with the run
---@field [string] any

---@param what string
---@param bodies? Body|Body[]
---@return Body[]
local function list_of_bodies(what, bodies)
  if Body.is(bodies) then return { bodies } end
  for _, body in ipairs(bodies or {}) do
    expect.value(what, body, "body")
  end
  return bodies or {}
end

---@param run Run
---@return World
function api.new(run)
  local world = run.world
  local space = world.space
  ---@class World
  local w = { tick = 0, width = space.width, height = space.height, state = {} }
  w.params = copy.read_only(
    world.params,
    function(name)
      faults.raise(
        "w.params." .. tostring(name) .. " cannot be changed. Copy it to w.state in setup, and change it there"
      )
    end
  )

  ---@param kind string
  ---@param fields? table the new body's state, name, profile, persona and coordinates
  ---@param at? Point where it stands, if `fields` does not say
  ---@return Body
  function w:spawn(kind, fields, at)
    if self ~= w then expect.colon("spawn") end
    return population.spawn(run, kind, fields, at)
  end

  ---The body dies in sight of others, and stays readable.
  ---@param body Body
  function w:kill(body)
    if self ~= w then expect.colon("kill") end
    steps.leave(run, body, true)
  end

  ---The body goes unnoticed, and is forgotten.
  ---@param body Body
  function w:remove(body)
    if self ~= w then expect.colon("remove") end
    steps.leave(run, body, false)
  end

  ---The body gets away. Those in sight see it go, it stays readable, and it is paid its reward for this tick.
  ---@param body Body
  function w:leave(body)
    if self ~= w then expect.colon("leave") end
    expect.value("what leaves the world", body, "body")
    if not body.alive then return end
    w:event("leaving", { template = "{me} left", by = body, about = body })
    body._left = true
    steps.leave(run, body, true)
  end

  ---@param kind? string
  ---@return Body[] living
  function w:bodies(kind)
    if self ~= w then expect.colon("bodies") end
    return population.living(run, kind)
  end

  ---The total of a state or meter over the living of a kind.
  ---@param kind string
  ---@param name string
  ---@return number
  function w:sum(kind, name)
    if self ~= w then expect.colon("sum") end
    return statistics.sum(population.living(run, kind), name)
  end

  ---How unequally they hold it, from 0 to nearly 1.
  ---@param kind string
  ---@param name string
  ---@return number
  function w:gini(kind, name)
    if self ~= w then expect.colon("gini") end
    return statistics.gini(population.living(run, kind), name)
  end

  ---@param list any[]
  ---@param score fun(item: any): number|false|nil
  function w:least(list, score)
    if self ~= w then expect.colon("least") end
    expect.value("w:least: the first argument", list, "table")
    expect.value("w:least: the second argument", score, "function")
    return statistics.least(list, score)
  end

  ---Whether the seam would let a body start this step now.
  ---@param me Body
  ---@param given string|Step
  ---@return boolean, string? why
  function w:may(me, given)
    if self ~= w then expect.colon("may") end
    expect.value("w:may: the first argument", me, "body")
    given = type(given) == "table" and given or { verb = given }
    local verb = expect.known("w:may", "verb", given.verb, world.verb_named)
    local step, why = seam.shape(verb, given)
    why = why or select(2, seam.due(run, me, verb, step))
    return not why, why
  end

  ---@param me Body
  ---@param point Point
  ---@return boolean
  function w:sees(me, point)
    if self ~= w then expect.colon("sees") end
    expect.value("w:sees: the first argument", me, "body")
    local reach = world.kind_named[me.kind].sight
    return reach > 0 and space:sees(me, point, reach)
  end

  ---@param name_or_id string|integer
  ---@return Body?
  function w:body(name_or_id)
    if self ~= w then expect.colon("body") end
    local body, forgotten = population.find(run, name_or_id), run.kept.forgotten
    if
      not body
      and forgotten
      and type(name_or_id) == "number"
      and name_or_id >= 1
      and name_or_id <= forgotten.last_id
      and not forgotten.removed[name_or_id]
    then
      local advice = "Keep the body or its id in the state for as long as it is wanted"
      faults.raise("body " .. expect.show(name_or_id) .. " is long dead, and has been forgotten. " .. advice)
    end
    return body
  end

  ---A draw from a named distribution, such as `w:sample("normal", 0, 1)`.
  ---@param distribution string
  ---@return any
  function w:sample(distribution, ...)
    if self ~= w then expect.colon("sample") end
    local draw = expect.known("w:sample", "distribution", distribution, require("world.stdlib.sample"))
    return draw(run.generator.uniform, ...)
  end

  ---Who has spoken to this body and may still get an answer.
  ---@param me Body
  ---@return Body?
  function w:addressed(me)
    if self ~= w then expect.colon("addressed") end
    local speaker = me._addressed_by
    return speaker and w.tick - me._addressed_at <= world.seam.fresh_ticks and speaker or nil
  end

  ---Runs the fields alone, as before anyone arrives.
  ---@param ticks integer
  function w:settle(ticks)
    if self ~= w then expect.colon("settle") end
    Field.settle(world.fields, w, ticks)
  end

  ---@param name string
  ---@param event? table with any of text, template, data, to, by, at, about and weight
  function w:event(name, event)
    if self ~= w then expect.colon("event") end
    expect.value("an event's name", name, "name")
    event = event or {}
    expect.keys('event "' .. name .. '"', event, EVENT)
    local by = event.by or run.acting
    local point, text = event.at or by, event.text
    if event.template then
      if text then faults.raise('event "' .. name .. '": give a text or a template, not both') end
      text = template.fill(template.compile(event.template), by, event.data or {})
    end
    local audience = list_of_bodies("each of an event's `to`", event.to)
    if not event.to then
      audience = point and witness.onlookers(run, point) or population.living(run)
      if Body.is(point) then
        audience[#audience + 1] = point --[[@as Body]]
      end
    end
    witness.record(run, {
      name = name,
      text = text or name,
      weight = event.weight or EVENT_WEIGHT,
      by = by,
      about = list_of_bodies("each of an event's `about`", event.about),
      audience = audience,
      data = copy.data(event.data),
    })
  end

  ---Puts a question. The next tick waits until each body has answered or defaulted.
  ---@param bodies Body|Body[]
  ---@param question { verbs: string|string[], text: string, retries?: integer, default?: string|Step }
  function w:ask(bodies, question)
    if self ~= w then expect.colon("ask") end
    turns.ask(run, list_of_bodies("each body that is asked", bodies), question)
  end

  ---Ends the run after this tick.
  ---@param ending { outcome: string }
  function w:finish(ending)
    if self ~= w then expect.colon("finish") end
    expect.keys("w:finish", ending, { outcome = "string" })
    run.outcome = run.outcome or ending.outcome
  end

  add_space(run, w)
  -- A world's own name hides a method that not every world needs, so that a new method breaks no world.
  local can_hide = {}
  ---@param place? Place where the world declared it, if it did
  local function expose(name, value, place)
    if w[name] ~= nil and not place then return end
    if w[name] ~= nil and not can_hide[name] then
      faults.raise('w has "' .. name .. '" already. Choose another name', place, name)
    end
    can_hide[name] = not place
    w[name] = type(value) ~= "function" and value
      or function(self, ...)
        if self ~= w then expect.colon(name) end
        return value(self, ...)
      end
  end
  plans.extend(run, expose)
  if world.mechanics then world.mechanics:extend(expose) end
  for _, field in ipairs(world.fields) do
    expose(field.name, field, field.declaration.place)
  end
  return setmetatable(w, {
    __index = function(_, name)
      local part = PART_OF[name] and "Give world.new parts = { " .. PART_OF[name] .. " = true }."
      faults.raise("w has no " .. expect.show(name) .. ". " .. (part or spelling.hint(name, keys.sorted(w))))
    end,
    __newindex = function(_, name)
      faults.raise("w." .. tostring(name) .. " would not be saved with the run. Keep it in w.state")
    end,
  })
end

return api
