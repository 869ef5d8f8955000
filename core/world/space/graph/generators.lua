-- The patterns of `connect`. Each joins nodes that are numbered from 1 to `count`, as it is usually defined.
local faults = require("sandbox.faults")
local log = require("world.stdlib.maths").log

local floor, format = math.floor, string.format

---@alias Join fun(a: integer, b: integer)

---@class Pattern
---@field keys table<string, string> the rules of its options
---@field links fun(count: number, options: table): number about how many it makes, if its options suit so many nodes
---@field make fun(count: integer, options: table, join: Join, generator: Generator)

---@type table<string, Pattern>
local generators = {}

---@param count number
---@param options { degree?: integer }
---@return number
local function ring_links(count, options)
  local degree = options.degree or 2
  if degree % 2 ~= 0 then faults.raise("connect: degree must be even, since half of the links go each way round") end
  if degree >= count then
    faults.raise(format("connect: a degree of %d needs over %d nodes, and there are %d", degree, degree, count))
  end
  return count * degree / 2
end

generators.ring = {
  keys = { degree = "count?" },
  links = ring_links,
  make = function(count, options, join)
    for a = 1, count do
      for step = 1, floor((options.degree or 2) / 2) do
        join(a, (a + step - 1) % count + 1)
      end
    end
  end,
}

-- Watts and Strogatz: each link of a ring, by chance, has its far end moved to any node that is not yet a neighbour.
generators.small_world = {
  keys = { degree = "count", rewire = "share" },
  links = ring_links,
  make = function(count, options, join, generator)
    local half, ends, degrees = floor(options.degree / 2), {}, {}
    for a = 1, count do
      degrees[a] = 2 * half
      for step = 1, half do
        ends[(a - 1) * half + step] = (a + step - 1) % count + 1
      end
    end
    local function are_linked(a, b)
      for step = 1, half do
        if ends[(a - 1) * half + step] == b or ends[(b - 1) * half + step] == a then return true end
      end
      return false
    end
    for step = 1, half do
      for a = 1, count do
        if generator.uniform() < options.rewire and degrees[a] < count - 1 then
          local at, b = (a - 1) * half + step, a
          while b == a or are_linked(a, b) do
            b = generator.below(count) + 1
          end
          degrees[ends[at]] = degrees[ends[at]] - 1
          degrees[b], ends[at] = degrees[b] + 1, floor(b)
        end
      end
    end
    for a = 1, count do
      for step = 1, half do
        join(a, ends[(a - 1) * half + step])
      end
    end
  end,
}

---@param count number
---@param options { width?: integer }
---@return integer
local function lattice_width(count, options) return floor(options.width or math.sqrt(count)) end

generators.lattice = {
  keys = { width = "count?", wrap = "boolean?", diagonals = "boolean?" },
  links = function(count, options)
    local width = lattice_width(count, options)
    if count > 0 and (count % width ~= 0 or not options.width and width * width ~= count) then
      faults.raise(format("connect: %d nodes do not fill a lattice. Give a width that divides that number", count))
    end
    return count * (options.diagonals and 4 or 2)
  end,
  make = function(count, options, join)
    local width = lattice_width(count, options)
    local steps = options.diagonals and { { 1, 0 }, { 0, 1 }, { 1, 1 }, { -1, 1 } } or { { 1, 0 }, { 0, 1 } }
    for a = 1, count do
      local height = floor(count / width)
      for _, step in ipairs(steps) do
        local x, y = (a - 1) % width + step[1], floor((a - 1) / width) + step[2]
        local b = y % height * width + x % width + 1
        if b ~= a and (options.wrap or x >= 0 and x < width and y < height) then join(a, b) end
      end
    end
  end,
}

-- Barabasi and Albert: after a first star, each node links to `links` earlier ones, chosen by how many they have.
generators.preferential = {
  keys = { links = "count" },
  links = function(count, options)
    if options.links >= count then
      faults.raise(format("connect: links must be fewer than the nodes, and there are %d", count))
    end
    return (count - options.links) * options.links
  end,
  make = function(count, options, join, generator)
    local each, ends, length = floor(options.links), {}, 0
    local function add(a, b)
      join(a, b)
      ends[length + 1], ends[length + 2] = a, b
      length = length + 2
    end
    for b = 2, each + 1 do
      add(1, b)
    end
    local chosen_by = {}
    for a = each + 2, count do
      local earlier = length
      while length < earlier + 2 * each do
        local b = ends[generator.below(earlier) + 1]
        if chosen_by[b] ~= a then
          chosen_by[b] = a
          add(a, b)
        end
      end
    end
  end,
}

---@param count number
---@param options { chance?: number, degree?: number }
---@return number
local function chance_of(count, options) return options.chance or count > 1 and options.degree / (count - 1) or 0 end

-- Erdos and Renyi: each pair is linked by chance. The pairs between two links are skipped in one draw.
generators.random = {
  keys = { chance = "share?", degree = "size?" },
  links = function(count, options)
    if (options.chance == nil) == (options.degree == nil) then
      faults.raise("connect: a random graph takes a chance for each pair, or a mean degree. Give one of them")
    end
    if chance_of(count, options) > 1 then
      faults.raise(format("connect: %d nodes can have a degree of at most %d", count, count - 1))
    end
    return chance_of(count, options) * count * (count - 1) / 2
  end,
  make = function(count, options, join, generator)
    local miss = 1 - chance_of(count, options)
    if miss == 1 then return end
    local log_miss, a, b = miss > 0 and log(miss), 2, 0.0
    while a <= count do
      local skipped = log_miss and log(1 - generator.uniform()) / log_miss or 0
      b = b + 1 + (skipped - skipped % 1)
      while b >= a and a <= count do
        b = b - (a - 1)
        a = a + 1
      end
      if a <= count then join(a, floor(b)) end
    end
  end,
}

generators.complete = {
  keys = {},
  links = function(count) return count * (count - 1) / 2 end,
  make = function(count, _, join)
    for a = 1, count do
      for b = a + 1, count do
        join(a, b)
      end
    end
  end,
}

return generators
