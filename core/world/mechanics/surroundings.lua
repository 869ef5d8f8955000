-- What a mind is told of where its body is: the places that it is in, those that it knows, and the objects in sight.
local numbers = require("numbers")
local object_words = require("world.mechanics.object_words")

local find = string.find

---@class Surroundings
---@field private mechanics Mechanics
---@field private places Places
---@field outermost Landmark[]
---@field objects Landmark[]
---@field private by_name table<string, boolean> for each kind that has been asked about
local Surroundings = {}
Surroundings.__index = Surroundings

local MOST_PLACES, MOST_OBJECTS = 40, 12

---@param landmark Landmark
---@return string words "the stove", but "Ann's desk" and "home 3"
local function spoken(landmark)
  local is_common = find(landmark.name, "^[a-z]") and not find(landmark.name, "^[^ ]* %d")
  return is_common and "the " .. landmark.name or landmark.name
end

---@param a Landmark
---@param b Landmark
---@return boolean
local function is_declared_first(a, b) return a.number < b.number end

---@param list Landmark[] cut down in place, and left in the order of declaration
---@param most integer
---@param rank fun(landmark: Landmark): number the lowest are kept
local function keep_best(list, most, rank)
  if list[most + 1] then
    local ranks = {}
    for _, landmark in ipairs(list) do
      ranks[landmark] = rank(landmark)
    end
    table.sort(list, function(a, b) return ranks[a] < ranks[b] or ranks[a] == ranks[b] and a.number < b.number end)
    for i = #list, most + 1, -1 do
      list[i] = nil
    end
  end
  table.sort(list, is_declared_first)
end

---The known places that a prompt has room for. First come the outermost, and those in any place that the body is in.
---The rest follow a level at a time, while a whole level fits.
---@param me Body
---@return Landmark[]
function Surroundings:places_told(me)
  local places, told, is_told = self.places, {}, {}
  local function add_known(list, landmarks)
    for _, place in ipairs(landmarks) do
      if place.sort == "place" and not is_told[place] and places:knows(me, place) then
        list[#list + 1], is_told[place] = place, true
      end
    end
  end
  local around, is_around = places:place_of(me), {}
  add_known(told, self.outermost)
  while around do
    add_known(told, around.children)
    is_around[around] = true
    around = around.parent
  end
  local is_crowded = told[MOST_PLACES + 1] ~= nil
  keep_best(told, MOST_PLACES, function(place)
    if is_around[place] then return -2 end
    -- What it has had to learn, such as its own home, comes before what everyone knows.
    local gap = self.mechanics.world.space.distance(me, place.points[1])
    return place.declared.known == false and -1 / (1 + gap) or gap
  end)
  while not is_crowded do
    local level = {}
    for _, place in ipairs(told) do
      add_known(level, place.children)
    end
    if not level[1] or #told + #level > MOST_PLACES then break end
    for _, place in ipairs(level) do
      told[#told + 1] = place
    end
  end
  return told
end

---@param me Body
---@param among? Landmark[] all the objects by default
---@return Landmark[] objects the nearest that it knows and can see, or that are at hand
function Surroundings:objects_told(me, among)
  local places, told = self.places, {}
  local sight = math.max(self.mechanics.world.kind_named[me.kind].sight, places.arms_length)
  for _, landmark in ipairs(among or self.objects) do
    if places:is_in_sight(me, landmark, sight) and places:knows(me, landmark) then told[#told + 1] = landmark end
  end
  keep_best(told, MOST_OBJECTS, function(landmark) return (select(2, places:nearest(me, landmark.name))) end)
  return told
end

---Whether a body has no need of coordinates: its world declares places, or it has a verb that takes one by name.
---@param me Body
---@return boolean
function Surroundings:goes_by_name(me)
  if self.by_name[me.kind] ~= nil then return self.by_name[me.kind] end
  local by_name = self.mechanics.world.space.has_own_nodes == true
  for _, landmark in ipairs(self.places.landmarks.list) do
    by_name = by_name or not landmark.is_mark
  end
  for _, verb in next, self.mechanics.world.kind_named[me.kind].has_verb do
    for _, arg in ipairs(verb.menu ~= false and verb.args or {}) do
      by_name = by_name or arg.options ~= nil and self.places.named[arg.options[1]] == true
    end
  end
  self.by_name[me.kind] = by_name
  return by_name
end

---@param me Body
---@param name string an affordance, or a mark on the map
---@return string? whereabouts nothing if it is out of sight
function Surroundings:whereabouts(me, name)
  local space = self.mechanics.world.space
  local point, gap = self.places:nearest(me, name, me)
  if not point then return nil end
  if gap <= space.reach then return name .. " is here" end
  if not self:goes_by_name(me) then return name .. " is at " .. space:describe(point) end
  local count = math.max(1, math.floor(gap + 0.5))
  local unit = count == 1 and string.gsub(space.unit, "s$", "") or space.unit
  return name .. " is " .. numbers.text(count) .. " " .. unit .. " off"
end

---@param landmark Landmark
---@param words string
---@return string
local function with_what(landmark, words)
  return landmark.declared.what and words .. " (" .. landmark.declared.what .. ")" or words
end

---@param place Landmark
---@return string words such as "in the kitchen, in the cafe"
local function whereabouts_in(place)
  local words = (place.is_mark and "at " or "in ") .. spoken(place)
  -- A full name such as "kitchen in home 3" has said the next place already.
  local outer, is_said = place.parent, place.name ~= place.label
  while outer and is_said do
    is_said = outer.name ~= outer.label
    outer = outer.parent
  end
  return outer and words .. ", " .. whereabouts_in(outer) or words
end

---The places that a body could plan to be at, by what it would call them. Of several that share a name, such as
---"home 1" and "home 2", the one in its usual day goes by that name alone, and the others are left out.
---@param me Body
---@return { name: string, place: string, what?: string }[]
function Surroundings:haunts(me)
  local list, own, is_usual = {}, {}, {}
  for _, block in ipairs(me._usual or {}) do
    local place = self.places.landmarks.named[block.place][1]
    local name = place.declared.name
    is_usual[place] = true
    if name ~= place.name then own[name] = (own[name] or place) == place and place or true end
  end
  for _, place in ipairs(self.places.landmarks.list) do
    local mine = own[place.declared.name]
    local is_haunt = place.sort == "place" and (mine == place or type(mine) ~= "table")
    if is_haunt and self.places:knows(me, place) then list[#list + 1] = place end
  end
  local space = self.mechanics.world.space
  keep_best(list, MOST_PLACES, function(place) return is_usual[place] and -1 or space.distance(me, place.points[1]) end)
  local haunts = {}
  for i, place in ipairs(list) do
    local name = own[place.declared.name] == place and place.declared.name or place.name
    haunts[i] = { name = name, place = place.name, what = place.declared.what }
  end
  return haunts
end

---@param me Body
---@param name string a place's
---@return string words such as "at the bakery", or "at your home" for its own of several
function Surroundings:at(me, name)
  local place = (self.places.landmarks.named[name] or {})[1]
  for _, block in ipairs(place and place.declared.name ~= name and me._usual or {}) do
    if block.place == name then return "at your " .. place.declared.name end
  end
  return "at " .. (place and spoken(place) or name)
end

---@param me Body
---@return string? sentences
function Surroundings:in_words(me)
  local tell, space, told = self.mechanics.tell, self.mechanics.world.space, {}
  local place, known, seen = self.places:place_of(me), {}, {}
  if place then tell(told, "You are " .. whereabouts_in(place)) end
  local ground = space.has_grounds and space.terrain.grounds[me._cell]
  if ground and ground.cost > 1 then tell(told, "You are slowed by " .. ground.name) end
  for i, each in ipairs(self:places_told(me)) do
    known[i] = with_what(each, each.name)
  end
  tell(told, "Places that you know: ", known)
  for i, landmark in ipairs(self:objects_told(me)) do
    local state = object_words.state(landmark)
    seen[i] = with_what(landmark, spoken(landmark)) .. (state ~= "" and " is " .. state or "")
  end
  tell(told, "Near you: ", seen)
  return told.view
end

---@param mechanics Mechanics
return function(mechanics)
  local places = mechanics.places --[[@as Places]]
  local space = mechanics.world.space
  local self =
    setmetatable({ mechanics = mechanics, places = places, outermost = {}, objects = {}, by_name = {} }, Surroundings)
  for _, landmark in ipairs(places.landmarks.list) do
    if not landmark.parent then table.insert(self.outermost, landmark) end
    if landmark.sort ~= "place" then table.insert(self.objects, landmark) end
  end
  mechanics.surroundings = self

  mechanics:on("read", function(me, reading)
    local by_name, marks = self:goes_by_name(me), {}
    -- Items have no names to walk by.
    if not space.is_one_room and (not by_name or mechanics.design.items[1]) then
      mechanics.tell(reading, "You stand at " .. space:describe(me))
    end
    reading.surroundings = by_name and self:in_words(me) or nil
    if reading.surroundings then reading.view = (reading.view and reading.view .. " " or "") .. reading.surroundings end
    for _, mark in ipairs(by_name and {} or places.landmarks.list) do
      marks[#marks + 1] = self:whereabouts(me, mark.name)
    end
    mechanics.tell(reading, "", marks)
  end)
end
