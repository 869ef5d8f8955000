-- Arguments that name a place or an object: what a menu offers for one, and what the seam makes of its value.
local Body = require("world.values.body")
local Object = require("world.values.object")
local args = require("world.sim.args")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local spelling = require("spelling")

---@class NamedArg
---@field mechanics Mechanics
---@field places Places
---@field arg Arg
---@field takes_anything boolean whether an object's or an affordance's name will do as a place's
---@field allowed table<Landmark, true>
---@field objects Landmark[] those that are allowed
local NamedArg = {}
NamedArg.__index = NamedArg

---@param name string
---@return boolean
function NamedArg:is_affordance(name)
  return self.takes_anything and self.places.named[name] and not self.places.landmarks.named[name] or false
end

---For a name that the world's own code or its embedder gives, from whom nothing is secret.
---@param name string
---@return string? why it stands for nothing that this argument takes
function NamedArg:misspelling(name)
  for _, landmark in ipairs(self.places.landmarks.named[name] or {}) do
    if self.allowed[landmark] then return nil end
  end
  if self:is_affordance(name) then return nil end
  return self.arg.name .. " cannot be " .. expect.show(name) .. ". " .. spelling.hint(name, self.arg.options)
end

---Of several that share the name, the nearest that the body knows.
---@param me? Body none for an input, which may name anything, but must do so in full
---@param value string|Object
---@return string|Object? meant, string? why
function NamedArg:meant(me, value)
  local places, known, is_known = self.places, {}, false
  local name = Object.is(value) and value.name or value --[[@as string]]
  if self:is_affordance(name) then return name end
  for _, landmark in ipairs(places.landmarks.named[name] or {}) do
    if not me or places:knows(me, landmark) then
      is_known = true
      if self.allowed[landmark] then known[#known + 1] = landmark end
    end
  end
  if not me and known[2] then return nil, places.ambiguity(name, known) end
  if known[1] then
    local landmark = places:nearest_of(me --[[@as Body]], known) --[[@as Landmark]]
    return self.arg.type == "object" and landmark.object or landmark.name
  end
  if not me then return nil, self:misspelling(name) end
  if is_known then return nil, expect.show(name) .. " cannot be named as " .. self.arg.name end
  local noun = self.arg.type == "object" and "object" or "place"
  -- The same words whether or not it exists, so that a refusal tells nothing of what the body does not know.
  return nil, expect.show(name) .. " is no " .. noun .. " known to " .. Body.label(me)
end

---@param me Body
---@param meant string|Object
---@param may_walk? boolean whether an object that can be walked to will do
---@return string? why
function NamedArg:out_of_reach(me, meant, may_walk)
  local places = self.places
  if self.arg.type ~= "object" then return not places.named[meant] and meant .. " is gone" or nil end
  if places:is_in_sight(me, places.landmarks.named[meant.name][1], self.arg.within) then return nil end
  if not may_walk then return meant.name .. " is out of reach" end
  if not places:way(me, meant) then return "there is no way to " .. meant.name end
end

---@param me Body
---@param object Object
---@return boolean
---@private
function NamedArg:fits(me, object)
  local where = self.arg.where
  return not where or where(object --[[@as any]], me, self.mechanics.live.w) and true or false
end

---`where` is asked only of an object in reach, so that a refusal tells nothing of the state of one that is not.
---@param me Body
---@param meant string|Object
---@return string? why
function NamedArg:unfit(me, meant)
  if
    self.arg.where
    and not self:out_of_reach(me, meant)
    and not self:fits(me, meant --[[@as Object]])
  then
    return meant.name .. " will not do for that now"
  end
end

---@param me Body
---@param walks? boolean whether the body would go to an object that is out of reach
---@return string[] names only those that its prompt has told of
function NamedArg:offered(me, walks)
  local surroundings = self.mechanics.surroundings --[[@as Surroundings]]
  local names = {}
  local is_object = self.arg.type == "object"
  for _, place in ipairs(not is_object and surroundings:places_told(me) or {}) do
    if self.allowed[place] then names[#names + 1] = place.name end
  end
  for _, landmark in ipairs(self.objects[1] and surroundings:objects_told(me, self.objects) or {}) do
    local object = landmark.object --[[@as Object]]
    if not is_object or (walks or not self:out_of_reach(me, object)) and self:fits(me, object) then
      names[#names + 1] = landmark.name
    end
  end
  for _, affordance in ipairs(self.takes_anything and self.mechanics.deployed or {}) do
    local name = affordance.name
    if self:is_affordance(name) and self.places:nearest(me, name, me) then names[#names + 1] = name end
  end
  table.sort(names)
  return names
end

---A choice among places would put them all on the menu, known or not.
---@param places? Places
---@param arg Arg
---@param what string
---@param place Place
local function check_choice(places, arg, what, place)
  for _, option in ipairs(places and arg.type == "choice" and arg.options or {}) do
    local bearers = places and places.landmarks.named[option]
    if bearers and bearers[1].may_be_unknown then
      local fix = 'Give it type = "'
        .. (bearers[1].sort == "place" and "place_name" or "object")
        .. '", with `among` for its options'
      faults.raise(what .. ' offers "' .. option .. '", which not every body knows. ' .. fix, place, arg.name)
    end
  end
end

---@param mechanics Mechanics
---@param arg Arg gains its `lookup`, and all that it could ever name as its `options`
---@param owner Declaration
---@param what string
local function bind(mechanics, arg, owner, what)
  local places = mechanics.places --[[@as Places]]
  local sort, among, options = arg.type == "object" and "object" or "place", {}, {}
  local lookup =
    setmetatable({ mechanics = mechanics, places = places, arg = arg, allowed = {}, objects = {} }, NamedArg)
  lookup.takes_anything = owner.goes_anywhere == true
  for _, name in ipairs(expect.list_of(arg.among)) do
    for _, landmark in ipairs(places:landmarks_named(what, name, sort, owner.place)) do
      among[landmark] = true
    end
  end
  for _, landmark in ipairs(places.landmarks.list) do
    local is_of_sort = (landmark.sort == "place") == (sort == "place")
    if owner.goes_anywhere or is_of_sort and (among[landmark] or not arg.among) then
      lookup.allowed[landmark], options[#options + 1] = true, landmark.name
      if landmark.sort ~= "place" then table.insert(lookup.objects, landmark) end
    end
  end
  for _, name in ipairs(copy.names(mechanics.design.affordances)) do
    if lookup:is_affordance(name) then options[#options + 1] = name end
  end
  table.sort(options)
  arg.lookup, arg.options = lookup, options
  if sort == "object" then arg.within = arg.within or places.arms_length end
end

---@param mechanics? Mechanics
---@param owner Declaration a verb, an input or a query, with its arguments compiled
---@param family string
return function(mechanics, owner, family)
  local places = mechanics and mechanics.places
  for _, declared in ipairs(owner.args) do
    local arg = declared.of or declared
    local what = expect.title(family, owner) .. ', argument "' .. arg.name .. '"'
    if family == "verb" then check_choice(places, arg, what, owner.place) end
    if args.is_named(arg) then
      if family ~= "verb" and (arg.within or arg.where) then
        faults.raise(what .. ": it has no body, so it takes no `within` or `where`", owner.place, arg.name)
      end
      if places then
        bind(mechanics --[[@as Mechanics]], arg, owner, what)
      end
      if not (arg.options and arg.options[1]) then
        local sort = arg.type == "object" and "object" or "place"
        faults.raise(
          what .. ": this world has no " .. sort .. " to name. Declare one with world:" .. sort,
          owner.place,
          arg.name
        )
      end
    end
  end
end
