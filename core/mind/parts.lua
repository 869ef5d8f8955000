-- The parts of a mind: jobs, prompt slots and recall scorers. The built-in ones are declared as a world's own are.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local plain = require("world.values.copy")
local prompt = require("mind.prompt")

---@class PromptTemplate
---@field text string
---@field slots? string[] those that its job fills, beside the ones that every template has
---@field example? Message[] an exchange to show before it
---@field numbers_memories? boolean

---@class Job Something that a mind may be asked for. docs/mind-parts.md says what a world's own may have.
---@field name string
---@field part? string that it belongs to
---@field role? "hero"|"small" the model that it asks: `small` by default
---@field calls? integer how many calls it makes, for the budget: 1 by default
---@field prompt? string|PromptTemplate its template, which goes by its name
---@field templates? table<string, PromptTemplate> any others
---@field every? integer the fewest ticks from one landing to the next asking
---@field due? fun(me: Body, w: World, mind: table, agenda: Agenda): any whether it is wanted now; a table is its cause
---@field run fun(thought: Thought): table a request or a result
---@field landed? fun(mind: table, landing: Landing, agenda: Agenda)
---@field enabled? boolean
---@field own? { due?: function, landed?: function } the world's, which come after any built-in ones
---@field place? Place where the world declared or changed it
---@field witnessed? fun(event: Event, agenda: Agenda)
---@field asked? fun(cause: table, agenda: Agenda) of the bodies whose causes have one of the same `claims`, only one is
---@field judge? fun(data: any, me: Body, run: Run): Verdict? gives a refusal of a result's `data`
---@field is_brief? boolean whether it chooses no steps, and so is not told the verbs or the places
---@field pace? "waits"|"prompt" the world waits for it; or it does not wait for the next wake
---@field for_any_mind? boolean whether a mind of the host's is asked for it too, and not just a model
---@field keeps_place? boolean whether its body keeps its place in the queue for a plan

---@class Slot
---@field name string
---@field part? string
---@field text fun(me: Body, w: World, own: table, reading: Reading, asking: Asking): any
---@field place? Place

---@alias Asking { job?: Job, cause: table, agenda: Agenda } What the built-in slots go by.

---@class Scorer
---@field name string
---@field score fun(row: Row, thought: Thought): number
---@field place? Place

---@class Parts
---@field jobs Job[] in the order in which a body is offered them
---@field job_named table<string, Job>
---@field slots Slot[]
---@field scorers Scorer[] the world's own
---@field templates table<string, PromptTemplate>
---@field system string
---@field brief_system string
---@field is_on table<string, any> the world's parts, less those that this run has turned off

local parts = {}

-- Each gives `jobs`, `slots` or both. A body is offered the jobs in this order.
local BUILT_IN = {
  "mind.background",
  "mind.situation",
  "mind.jobs.turn",
  "mind.jobs.decide",
  "mind.jobs.notes",
  "mind.jobs.schedule",
  "mind.jobs.talk",
  "mind.jobs.reflect",
  "mind.jobs.ties",
  "mind.jobs.plan",
  "mind.jobs.interview",
}
-- With those, these decide what a model is asked, and how its answer is read.
local SHARED = {
  "mind.answer",
  "mind.line",
  "mind.openings",
  "mind.prompt",
  "mind.schema",
  "mind.text",
  "mind.thought",
  "world.values.times",
}
-- The jobs of these need facts that only a world with that part keeps.
local KEEPS_FACTS = { notes = true, schedule = true, ties = true }

---A declaration of a built-in's name changes that one, and any other goes before the built-ins.
---@generic T: { name: string }
---@param built_in T[]
---@param declared T[]
---@return T[]
local function merged(built_in, declared)
  local list, is_built_in, changes = {}, plain.by_name(built_in), plain.by_name(declared)
  for _, each in ipairs(declared) do
    list[#list + 1] = not is_built_in[each.name] and plain.shallow(each) or nil
  end
  for _, each in ipairs(built_in) do
    list[#list + 1] = plain.shallow(each)
    for key, value in next, changes[each.name] or {} do
      list[#list][key] = value
    end
  end
  return list
end

---@param world Compiled
---@return Job[], Slot[]
local function built_ins(world)
  local jobs, slots = {}, {}
  for _, module in ipairs(BUILT_IN) do
    for _, job in ipairs(require(module).jobs or {}) do
      jobs[#jobs + 1] = (world.parts[job.part or false] or not KEEPS_FACTS[job.part or false]) and job or nil
    end
    for _, slot in ipairs(require(module).slots or {}) do
      slots[#slots + 1] = slot
    end
  end
  return jobs, slots
end

---Takes out what the world or the run's settings have turned off.
---@param compiled Parts
---@param world Compiled
---@param thought table the run's settings. Its `off` and `on` name parts, and the world's own jobs and slots
local function turn_off(compiled, world, thought)
  local off = thought.off or {}
  local is_on, is_off, known = plain.shallow(world.parts), plain.set(off), plain.set(keys.sorted(world.parts))
  for _, declared in ipairs({ world.design.jobs, world.design.slots }) do
    for _, each in ipairs(declared) do
      known[each.name] = true
    end
  end
  for _, name in ipairs(off) do
    expect.known("off", "part", name, known, faults.GIVEN)
    is_on[name] = false
  end
  for _, name in ipairs(thought.on or {}) do
    expect.known("on", "part", name, known, faults.GIVEN)
    if world.parts[name] == false then
      faults.raise('this world has no "' .. name .. '" to turn on. Add that to `parts` in its world.new', faults.GIVEN)
    end
  end
  -- With no rows to cite, every reflection would be refused.
  is_on.reflection = is_on.reflection and is_on.memory and thought.recall_rows ~= 0
  for _, job in ipairs(compiled.jobs) do
    if job.part and not is_on[job.part] or job.own and is_off[job.name] then job.enabled = false end
  end
  local slots = {}
  for _, slot in ipairs(compiled.slots) do
    -- A world's own slot is filled even if the world lacks the part whose name it has.
    local is_filled = slot.place and not (is_off[slot.name] or is_off[slot.part or false])
      or not slot.place and (not slot.part or is_on[slot.part])
    slots[#slots + 1] = is_filled and slot or nil
  end
  compiled.slots, compiled.is_on = slots, is_on
end

---@param name string
---@param template PromptTemplate
---@param common Slot[]
---@param place Place
local function check_slots(name, template, common, place)
  local known = plain.by_name(common)
  for _, slot in ipairs(template.slots or {}) do
    known[slot] = true
  end
  string.gsub(
    template.text,
    prompt.SLOT,
    function(slot) expect.known('the prompt "' .. name .. '"', "slot", slot, known, place) end
  )
end

---Refuses a part that would never be used.
---@param world Compiled
---@param built_in table<string, Job>
---@param templates table<string, PromptTemplate>
local function check_effect(world, built_in, templates)
  local filled, only_turns = { memories = true }, true
  for _, template in next, templates do
    for _, name in ipairs(template.slots or {}) do
      filled[name] = true
    end
  end
  for _, slot in ipairs(world.design.slots) do
    if filled[slot.name] then
      faults.raise(expect.title("slot", slot) .. " is filled by the built-in jobs. Choose another name", slot.place)
    end
  end
  for _, kind in ipairs(world.kinds) do
    only_turns = only_turns and kind.turns
  end
  for _, job in ipairs(world.design.jobs) do
    if only_turns and not built_in[job.name] then
      faults.raise(expect.title("job", job) .. " is never due, since a kind with `turns` only answers", job.place)
    end
  end
end

---Raises at a mistake in any of the world's own parts.
---@param world Compiled
---@param thought? table the run's settings
---@return Parts
function parts.compile(world, thought)
  local design, built_in, built_in_slots = world.design, built_ins(world)
  local compiled =
    { jobs = merged(built_in, design.jobs), slots = merged(built_in_slots, design.slots), scorers = design.scorers }
  local templates, places = { system = prompt.SYSTEM }, {}
  local function rewrite(name, text, place)
    -- An example goes only with the template that it imitates.
    local old = templates[name] or {}
    templates[name], places[name] = { text = text, slots = old.slots, numbers_memories = old.numbers_memories }, place
  end
  for _, job in ipairs(built_in) do
    templates[job.name] = job.prompt --[[@as PromptTemplate]]
    for name, template in next, job.templates or {} do
      templates[name] = template
    end
  end
  for _, job in ipairs(compiled.jobs) do
    local what = expect.title("job", job)
    if type(job.prompt) == "string" then rewrite(job.name, job.prompt, job.place) end
    if job.name == "direct" or job.name == "catch-up" then
      faults.raise(what .. " has a name that the engine uses. Choose another", job.place)
    end
    expect.value(what .. ": run", job.run, "function", job.place)
    if job.role then expect.known(what, "role", job.role, { hero = true, small = true }, job.place) end
    if not (job.due or job.every) then
      faults.raise(what .. " is never due. Give it `every`, `due` or both", job.place)
    end
  end
  for _, name in ipairs(keys.sorted(world.prompts)) do
    expect.known("prompts", "template", name, templates, design.world.place)
    expect.value("prompts: " .. name, world.prompts[name], "string", design.world.place, name)
    if places[name] then faults.raise('"' .. name .. '" also has a template in `prompts`. Keep one', places[name]) end
    rewrite(name, world.prompts[name], design.world.place)
  end
  check_effect(world, plain.by_name(built_in), templates)
  local common = merged({ { name = "memories" } }, compiled.slots)
  for _, name in ipairs(keys.sorted(places)) do
    check_slots(name, templates[name], name == "system" and {} or common, places[name])
  end
  compiled.templates, compiled.system = templates, prompt.system(templates.system.text, world)
  compiled.brief_system = places.system and compiled.system or prompt.system(prompt.BRIEF_SYSTEM, world)
  compiled.job_named = plain.by_name(compiled.jobs)
  for _, own in ipairs(design.jobs) do
    local job, original = compiled.job_named[own.name], plain.by_name(built_in)[own.name] or {}
    job.own, job.due, job.landed = own, original.due, original.landed
  end
  turn_off(compiled, world, thought or {})
  return compiled
end

---Stands for the built-in parts as they are written, comments and spacing aside.
---@param read_core fun(name: string): string?
---@return string
function parts.fingerprint(read_core)
  local texts = {}
  for _, modules in ipairs({ BUILT_IN, SHARED }) do
    for _, module in ipairs(modules) do
      texts[#texts + 1] = string.gsub(string.gsub(read_core(module) or "", "%-%-[^\n]*", ""), "[ \r\n]+", " ")
    end
  end
  return require("world.values.digest")({ { list = texts, pairs = {} } })
end

return parts
