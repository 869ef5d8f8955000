-- The contract that every space keeps. It says who is `near`, what is `visible`, which `exits` lead from a location,
-- which of them starts a `route`, and how to `describe` one. What follows from those is here, once for all spaces.
-- The rest of the engine holds locations and hands them back, and never works anything out from their coordinates.

---@class Point A location: any table with a value for each of the space's axes. A body or an item is one.
---@field x number
---@field y number
---@field [string] any

---@class Exit
---@field to Point
---@field cost number
---@field name? string of the move that takes it, where moves have names

---Each layer copies the methods of the one below, so that a call climbs no chain of metatables.
---@class Space
---@field type string
---@field text string the space in words
---@field unit string what distances are counted in
---@field axes string[] the fields that say where a thing is
---@field reach number how near a thing must be to be underfoot
---@field moves Move[] those that have the same name everywhere
---@field places? table<string, Point[]>
---@field marks? table<string, Point[]> with `regions` and `costly`, as in a DrawnMap
---@field regions? Region[]
---@field costly? table[]
---@field kinds Kind[]
---@field run Run the one that it serves, which has not started while the world is compiled
---@field distance fun(from: Point, to: Point): number
---@field near fun(self: Space, at: Point, radius: number, kind?: string): Body[] the other living bodies, in id order
---@field visible fun(self: Space, from: Point, to: Point): boolean whether nothing hides one from the other
---@field exits fun(self: Space, at: Point): Exit[]
---@field route fun(self: Space, from: Point, goals: Point[]): Exit? the first of the cheapest way to any goal
---@field take fun(self: Space, at: Point, move: Move): Point, boolean, number? its end, whether it is barred, its cost
---@field describe fun(self: Space, at: Point): string
---@field is_in_view fun(self: Space, me: Body, at: Point): boolean whether a place or an item there is in range
---@field limit_view fun(self: Space, vision: table, place: Place): number? acts on `vision`, and gives its radius
---@field point fun(self: Space, written: any): Point a new location, from one in any form that a world may write
---@field checked_point fun(self: Space, written: any, place?: Place): Point the same, if a body could stand there
---@field checked_points fun(self: Space, written: any, what: string, place: Place): Point[] from one, or a list
---@field holds fun(self: Space, at: Point): boolean whether a body could stand there
---@field senses fun(self: Space): table what the numbers of `sense` mean
---@field sense fun(self: Space, me: Point, at?: Point): number[] the way to a location, or without one, where it stands
---@field cell_of fun(self: Space, at: Point): any a key that changes when the location does
---@field empty_cell fun(self: Space, generator: Generator, taken?: table): Point?
---@field enter fun(self: Space, body: Body, uniform: fun(): number) a new body, or one from a save
---@field place_at fun(self: Space, body: Body, at: Point)
---@field place fun(self: Space, body: Body, ...: any) as `place_at`, by bare coordinates
---@field contains fun(self: Space, ...: any): boolean as `holds`, by bare coordinates
---@field move fun(self: Space, body: Body, ...: number)
---@field offset fun(self: Space, from: Point, to: Point): number[]
---@field survey fun(self: Space, me: Body, radius: number, first?: string, second?: string): ...
---@field remove fun(self: Space, body: Body)
---@field wander fun(self: Space, body: Body, generator: Generator)
---@field approach fun(self: Space, body: Body, target: Point)
---@field ruler fun(self: Space, metric: string, what: string, place: Place): fun(from: Point, to: Point): number
---@field sketch? fun(self: Space, centre: Body, size: table, paint: function): Sketch if it can be drawn as cells
---@field is_linked? boolean whether it is made of nodes
---@field calls_world? boolean whether its answers come from the world's own code
---@field has_own_nodes? boolean whether a body that is placed nowhere gets a node of its own
---@field axis_rule? string what a coordinate may be, if not a number
---@field size? number[] with all that follows, only where locations are coordinates
---@field width? number
---@field height? number
---@field boundary? string
---@field metric? string
---@field window? number how far along each axis places and items are seen, if vision is partial
---@field cells? integer how many a grid has
---@field walls? table<integer, true>
---@field corners? table<integer, true>|false where two walls meet with floor on both sides
---@field terrain? Terrain on a map, which `walls` and `corners` are the same parts of
---@field drawn? Terrain the one that each episode starts with
---@field has_grounds? boolean whether any ground may be slow to cross
---@field opaque? boolean whether anything can hide one location from another
---@field is_one_room? boolean
---@field protected present Body[] in id order
---@field protected members table its indexes of bodies, which are built again and never saved
local Space = {}
Space.__index = Space

---The one rule of sight, for bodies, places and items: it is in range, and nothing hides it.
---@param from Point
---@param to Point
---@param sight? number how far a body is seen from. A place or an item has none, and `from` is then a body
---@return boolean
function Space:sees(from, to, sight)
  if sight then return self:is_within(from, to, sight) and self:visible(from, to) end
  return self:is_in_view(from --[[@as Body]], to) and self:visible(from, to)
end

---@param from Point
---@param to Point
---@param radius number
---@return boolean
function Space:is_within(from, to, radius) return self.distance(from, to) <= radius end

---@param from Point
---@param list Point[]
---@param _most? number beyond which a space may give up, and say `math.huge`
---@return number[]
function Space:distances(from, list, _most)
  local gaps = {}
  for i = 1, #list do
    gaps[i] = self.distance(from, list[i])
  end
  return gaps
end

---@param at Point
---@param sight number
---@return Body[] others those that can be seen from a location, in id order
function Space:in_sight(at, sight)
  local near = self:near(at, sight)
  if not self.opaque then return near end
  local seen = {}
  for _, other in ipairs(near) do
    if self:visible(at, other) then seen[#seen + 1] = other end
  end
  return seen
end

---The other living bodies that can see a location, in id order. This serves wherever sight is mutual.
---@param at Point
---@return Body[]
function Space:onlookers(at)
  local kind_named, list = self.run.world.kind_named, {}
  for _, other in ipairs(self:near(at, self.run.farthest_sight)) do
    local sight = kind_named[other.kind].sight
    if sight > 0 and self:sees(at, other, sight) then list[#list + 1] = other end
  end
  return list
end

---Sorts bodies or items in place. Of two that are as near, the lower id comes first.
---@param at Point
---@param list table[]
---@return table[]
function Space:nearest_first(at, list)
  local gaps = {}
  for i, gap in ipairs(self:distances(at, list)) do
    gaps[list[i]] = gap
  end
  table.sort(list, function(a, b) return gaps[a] < gaps[b] or gaps[a] == gaps[b] and a.id < b.id end)
  return list
end

---@param at Point
---@param radius number
---@param kind? string
---@return integer
function Space:count(at, radius, kind) return #self:near(at, radius, kind) end

---@param me Point
---@param at Point
---@return boolean
function Space:is_underfoot(me, at) return self:is_within(me, at, self.reach) end

---Takes an exit on foot, which slow ground may need several tries for.
---@param body Body
---@param exit Exit
function Space:walk(body, exit) self:place_at(body, exit.to) end

---A location as the host is sent it.
---@param at Point
---@return number[]
function Space:coordinates(at)
  local list = {}
  for i, axis in ipairs(self.axes) do
    list[i] = at[axis]
  end
  return list
end

---Whether a coordinate was assigned directly, which leaves any index behind.
---@param body Body
---@return boolean
function Space:has_lost(body) return body._cell ~= self:cell_of(body) end

---Drops every index.
---@param living Body[] in id order
---@param uniform fun(): number
function Space:unindex(living, uniform)
  self.present, self.members = {}, {}
  for i = 1, #living do
    self:enter(living[i], uniform)
  end
end

return Space
