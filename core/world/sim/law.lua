-- Law is data: clauses read in order, of which the first that binds a step decides it.
local args = require("world.sim.args")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")
local numbers = require("numbers")

local concat, format = table.concat, string.format

---@class Clause
---@field number integer
---@field allows boolean
---@field sentence string
---@field who? table<string, true> the profiles that it binds; all by default
---@field unless? table<string, true>
---@field target? table<string, true> profiles, one of which a body named in the step must have
---@field is_at? fun(me: Body): boolean whether the body stands where the clause binds
---@field over table<string, number> arguments, each of which must be above its amount

local law = {}

-- stylua: ignore
local RULES = {
  never = "string?", allow = "string?", who = "names?", unless = "names?", target = "names?", over = "table?",
  at = "names?",
}

---@param names? string|string[]
---@param profiles table<string, true> gains each name
---@return table<string, true>?
local function set_of(names, profiles)
  if not names then return nil end
  local set = {}
  for _, name in ipairs(expect.list_of(names)) do
    set[name], profiles[name] = true, true
  end
  return set
end

---@param names string|string[]
---@return string
local function either(names) return concat(expect.list_of(names), " or ") end

---@param written table
---@return string
local function sentence(written)
  local words = { written.who and "a " .. either(written.who) or "anyone" }
  if written.unless then words[#words + 1] = "but a " .. either(written.unless) end
  words[#words + 1] = written.never and "may never " .. written.never or "may " .. written.allow
  for _, name in ipairs(keys.sorted(written.over or {})) do
    words[#words + 1] = "with " .. name .. " over " .. numbers.text(written.over[name])
  end
  if written.at then words[#words + 1] = "at " .. either(written.at) end
  if written.target then words[#words + 1] = "when the other is a " .. either(written.target) end
  return concat(words, " ")
end

---@param what string
---@param written table
---@param verb Verb
---@param place Place
local function check_conditions(what, written, verb, place)
  local amounts, names_a_body = {}, false
  for _, arg in ipairs(verb.args) do
    amounts[arg.name] = (arg.type == "number" or arg.type == "integer") or nil
    names_a_body = names_a_body or (arg.of or arg).type == "body"
  end
  for _, name in ipairs(keys.sorted(written.over or {})) do
    expect.known(what, "amount", name, amounts, place)
    expect.value(what .. ": over." .. name, written.over[name], "number", place, name)
  end
  -- A null in a data file leaves its key out, and the clause would then bind every amount.
  if written.over and next(written.over) == nil then
    faults.raise(what .. ": over names no amount. Give one a number, or leave it out", place, "over")
  end
  for _, key in ipairs({ "who", "unless", "target" }) do
    for _, name in ipairs(expect.list_of(written[key])) do
      if name == "" or string.find(name, "^[ \t]") or string.find(name, "[ \t.,;]$") then
        faults.raise(what .. ": " .. expect.show(name) .. " is no profile. Write the bare name", place, key)
      end
    end
  end
  if written.target and not names_a_body then
    faults.raise(what .. ': "' .. verb.name .. '" names no body, so it has no target', place, "target")
  end
end

---@param what string
---@param names string|string[]
---@param world Compiled
---@param place Place
---@return fun(me: Body): boolean
local function standing_at(what, names, world, place)
  local places = world.mechanics and world.mechanics.places
  -- Places that could not be worked out have been reported.
  local is_unsure = world.mechanics and world.mechanics.lacks_places
  for _, name in ipairs(is_unsure and {} or expect.list_of(names)) do
    expect.known(what, "affordance or place", name, places and places.named or {}, place)
  end
  return function(me)
    for _, name in ipairs(expect.list_of(names)) do
      if places and places:underfoot(me, name) then return true end
    end
    return false
  end
end

---Hands each verb its clauses, so that a verb with none costs nothing.
---@param clauses any
---@param world Compiled
---@param declared_at? Place
---@param problems Problems
---@return string[] sentences, table<string, true> profiles
function law.compile(clauses, world, declared_at, problems)
  local sentences, profiles = {}, {}
  local function add(number, written)
    local what, place = format("clause %d", number), faults.origin(written, declared_at)
    expect.keys(what, written, RULES, place)
    if (written.never == nil) == (written.allow == nil) then
      faults.raise(what .. ' needs one of `never` and `allow`, as in { never = "take" }', place)
    end
    local verb = expect.known(what, "verb", written.never or written.allow, world.verb_named, place)
    check_conditions(what, written, verb, place)
    sentences[number] = sentence(written)
    verb.clauses = verb.clauses or {}
    verb.clauses[#verb.clauses + 1] = {
      number = number,
      allows = written.allow ~= nil,
      sentence = sentences[number],
      who = set_of(written.who, profiles),
      unless = set_of(written.unless, profiles),
      target = set_of(written.target, profiles),
      is_at = written.at and standing_at(what, written.at, world, place),
      over = written.over or {},
    }
  end
  problems:try(function()
    expect.value("the law", clauses, "list", faults.origin(clauses, declared_at or {}))
    for number, written in ipairs(clauses) do
      problems:try(function() add(number, written) end)
    end
  end)
  return sentences, profiles
end

---@param clause Clause
---@param me Body
---@param verb Verb
---@param step Step
---@return boolean
local function binds(clause, me, verb, step)
  local profile = me.profile or false
  if clause.who and not clause.who[profile] or clause.unless and clause.unless[profile] then return false end
  if clause.is_at and not clause.is_at(me) then return false end
  for name, amount in next, clause.over do
    if step[name] <= amount then return false end
  end
  if not clause.target then return true end
  for _, other in ipairs(args.bodies(verb.args, step)) do
    if clause.target[other.profile or false] then return true end
  end
  return false
end

---@param me Body
---@param verb Verb
---@param step Step
---@return Clause? clause the one that forbids the step
function law.forbids(me, verb, step)
  for _, clause in ipairs(verb.clauses) do
    if binds(clause, me, verb, step) then return not clause.allows and clause or nil end
  end
end

return law
