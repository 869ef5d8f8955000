-- Compiles a verb's declaration, which is the one source of its checks, menu entry, schema and help.
local Body = require("world.values.body")
local args = require("world.sim.args")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local template = require("world.values.template")

---@class Step
---@field verb string
---@field reason? string
---@field [string] any its arguments, and whatever the verb keeps on it

---@class Verb: Declaration
---@field ticks integer|string the span, or the argument that gives it
---@field args Arg[]
---@field names_things boolean whether any argument is a body, a place or an object, or a list of them
---@field goes_anywhere? boolean for one of the engine's own: its place may be an object or an affordance too
---@field walk? Arg the one that a body walks up to first
---@field is_journey? boolean whether it ends only when it arrives, or when its `check` would refuse it
---@field is_open_ended boolean whether a step of it may take any number of ticks
---@field proceed? fun(run: Run, me: Body, verb: Verb, step: Step, tick: integer): integer?, Failure? for a routine
---@field activity? string what a body is seen to be doing meanwhile
---@field asleep? boolean
---@field duty? boolean whether an appointment clashes with it
---@field line_keys? { name: string, type: string, said: string }[] what a line may have beside its arguments
---@field clauses? Clause[]
---@field memory? { text: TextTemplate, weight: integer, to: string, merge?: boolean, when?: function }
---@field speech? { to?: string, text: string } the arguments that hold the listener and the words

local verbs = {}

local MEMORY = { text = "string", weight = "weight?", to = "string?", merge = "boolean?", when = "function?" }
local SPEECH_MEMORY = { to = "string" }
local AUDIENCES = { sight = true, named = true, me = true }
local DEFAULT_WEIGHT = 3
local SPEAKING_DISTANCE = 2

---@param verb Declaration
---@param what string
local function compile_memory(verb, what)
  local written = verb.memory
  expect.keys(what .. ": memory", written, verb.speech and SPEECH_MEMORY or MEMORY, verb.place)
  expect.known(what .. ": memory", "audience", written.to or "sight", AUDIENCES, verb.place)
  verb.memory = {
    text = template.compile(written.text or "", verb.place),
    weight = written.weight or DEFAULT_WEIGHT,
    to = written.to or "sight",
    merge = written.merge,
    when = written.when,
  }
end

---@param verb Declaration
---@param what string
local function compile_speech(verb, what)
  local listener, words = verb.args[2] and verb.args[1], verb.args[#verb.args]
  if not words or words.type ~= "text" or verb.args[3] or listener and listener.type ~= "body" then
    faults.raise(what .. " is speech, so it takes a text, and at most a body to say it to", verb.place, "speech")
  end
  if verb.each then faults.raise(what .. " is speech, which is said at once. Remove `each`", verb.place, "each") end
  verb.speech = { to = listener and listener.name, text = words.name }
end

---@param verb Declaration
---@param what string
local function check_span(verb, what)
  if type(verb.ticks) == "string" then
    local spans = {}
    for _, arg in ipairs(verb.args) do
      spans[arg.name] = arg.type == "integer" and arg.max and (arg.min or 0) >= 1 or nil
    end
    expect.known(
      what .. ": ticks",
      "integer argument with a min of 1 or more and a max called",
      verb.ticks,
      spans,
      verb.place
    )
  end
  if not (verb.each or verb.steps) and (verb.every or verb.finish) then
    faults.raise(
      what .. ": `every` and `finish` belong to a verb with `each`",
      verb.place,
      verb.every and "every" or "finish"
    )
  end
end

---@param verb Declaration
---@param what string
local function compile_walk(verb, what)
  local targets = {}
  for _, arg in ipairs(verb.args) do
    targets[#targets + 1] = (arg.within or arg.type == "object") and arg or nil
  end
  if #targets ~= 1 then
    faults.raise(
      what .. ": `walk` needs exactly one body or place argument with a `within`, or one object",
      verb.place,
      "walk"
    )
  end
  verb.walk = targets[1]
end

---@param verb Declaration
---@return Verb
function verbs.compile(verb)
  local what = expect.title(verb.steps and "routine" or "verb", verb)
  verb.args, verb.ticks = args.compile(verb, what), verb.ticks or 1
  verb.names_things = false
  for _, arg in ipairs(verb.args) do
    local holds = (arg.of or arg).type
    verb.names_things = verb.names_things or holds == "body" or holds == "place" or args.is_named(arg.of or arg)
    if arg.of and verb.action then
      local why = ': a policy chooses among numbered actions, and cannot give the list "' .. arg.name .. '". '
      faults.raise(what .. why .. "Remove `action`, or declare a verb that takes one item", verb.place, "action")
    end
  end
  for _, key in ipairs(verb.activity and {} or { "asleep", "duty" }) do
    if verb[key] then
      faults.raise(what .. ": `" .. key .. "` belongs to a verb with an `activity`", verb.place, key)
    end
  end
  if verb.walk then compile_walk(verb, what) end
  for _, arg in ipairs(verb.args) do
    if (arg.of or arg).unseen and arg ~= verb.walk then
      faults.raise(what .. ": `unseen` is for the body that a verb with `walk` goes up to", verb.place, "unseen")
    end
  end
  verb.is_open_ended = (verb.walk or verb.steps) and true or false
  check_span(verb, what)
  verb.every = verb.every or 1
  if verb.memory then compile_memory(verb, what) end
  if verb.speech then compile_speech(verb, what) end
  return verb --[[@as Verb]]
end

---Gives speech to a world that declares none, declared as its author would have.
---@param declared Declaration[]
---@param place Place
---@param walks? boolean|string whether a speaker goes up to its listener, wherever that is
function verbs.add_speech(declared, place, walks)
  for _, verb in ipairs(declared) do
    if verb.speech or verb.name == "say" then return end
  end
  local say = {
    name = "say",
    what = "say something to someone in sight",
    speech = true,
    args = {
      to = { type = "body", where = function(other, me) return other ~= me end },
      text = { type = "text" },
    },
    when = Body.thinks,
    place = place,
  }
  if walks then
    say.what, say.walk = "go up to someone, and say something", true
    say.args.to.within, say.args.to.unseen = SPEAKING_DISTANCE, true
  end
  declared[#declared + 1] = say
end

---A line may name the note that it is `about`, and be the `last` of its conversation.
---@param verb Verb|Declaration
---@param parts table<string, any>
function verbs.add_line_keys(verb, parts)
  local keys = {}
  keys[1] = parts.notes and { name = "about", type = "string", said = "the topic of a note" } or nil
  keys[#keys + 1] = parts.conversation and { name = "last", type = "boolean", said = "true or false" } or nil
  for _, key in ipairs(keys) do
    if copy.by_name(verb.args)[key.name] then
      local why = ': in this world every line may have "' .. key.name .. '" already. Rename the argument'
      faults.raise(expect.title("verb", verb) .. why, verb.place, key.name)
    end
    verb.line_keys, verb.names_things = keys, true
  end
end

---@param verb Verb
---@param step Step
---@return integer ticks
function verbs.span(verb, step)
  local ticks = verb.ticks
  return type(ticks) == "string" and step[ticks] or ticks --[[@as integer]]
end

---@param verb Verb
---@return table
function verbs.describe(verb)
  local described = { name = verb.name, what = verb.what or verb.name, speech = verb.speech ~= nil, args = {} }
  described.ticks, described.open_ended = verb.ticks, verb.is_open_ended or nil
  described.private = verb.speech and verb.memory and verb.memory.to ~= "sight" or nil
  for i, arg in ipairs(verb.args) do
    described.args[i] = args.describe(arg)
    if arg.name == verb.ticks then described.ticks = arg.max end
  end
  return described
end

return verbs
