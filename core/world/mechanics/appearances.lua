-- When and where items turn up by themselves.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local hours = require("world.mechanics.hours")
local sample = require("world.stdlib.sample")

local floor = math.floor

-- stylua: ignore
local RULES = {
  count = "count?", at = "table|function?", spacing = "count?", every = "count?", rate = "positive?", gap = "table?",
  hours = "list?", max_total = "count?", when = "function?",
}

---@param mechanics Mechanics
---@param declared Declaration
---@param written table
---@param key string
---@return table
local function compile(mechanics, declared, written, key)
  local what, place, space = expect.title("item", declared) .. ": appear", declared.place, mechanics.world.space
  expect.keys(what, written, RULES, place)
  if (written.every and 1 or 0) + (written.rate and 1 or 0) + (written.gap and 1 or 0) > 1 then
    faults.raise(what .. " takes one of every, rate and gap", place, "appear")
  end
  if written.gap then expect.keys(what .. ": gap", written.gap, { mean = "positive", deviation = "size" }, place) end
  if written.spacing and (written.at or not space.cells) then
    faults.raise(what .. ": spacing needs a grid, and takes the place of `at`", place, "spacing")
  end
  local rule = { name = declared.name, key = key, written = written }
  rule.points = written.spacing and (space --[[@as Shape]]):lattice(written.spacing)
  rule.hours = written.hours and hours.compile(mechanics, written.hours, what, place)
  if type(written.at) == "table" and next(written.at) then
    rule.points = space:checked_points(written.at, what, place)
  end
  return rule
end

---How many times a rule comes round now.
---@param mechanics Mechanics
---@param written table
---@param record table
---@return integer
local function times_due(mechanics, written, record)
  local age, uniform = mechanics:age(), mechanics.live.generator.uniform
  if written.every then return age % written.every == 0 and 1 or 0 end
  if written.rate then return sample.poisson(uniform, written.rate) end
  if not written.gap then return record.spawned == 0 and (age == 0 or written.hours or written.when) and 1 or 0 end
  if age < record.next then return 0 end
  record.next = age + math.max(1, floor(sample.normal(uniform, written.gap.mean, written.gap.deviation) + 0.5))
  return 1
end

---@param mechanics Mechanics
---@param items Items
---@param types Declaration[]
return function(mechanics, items, types)
  local run, rules = mechanics.live, {}
  mechanics.problems:each(types, function(declared)
    local appear = declared.appear
    for i, written in ipairs(appear and (appear[1] and appear or { appear }) or {}) do
      rules[#rules + 1] = compile(mechanics, declared, written, string.format("%s %d", declared.name, i))
    end
  end)

  local function appear()
    for _, rule in ipairs(rules) do
      local written, points, records = rule.written, rule.points, items:kept().spawned
      local record = records[rule.key] or { spawned = 0, next = 0 }
      local is_shut = rule.hours and mechanics.clock and not hours.hold(rule.hours, mechanics.clock.hour())
      local times = not is_shut and (not written.when or written.when(run.w)) and times_due(mechanics, written, record)
        or 0
      records[rule.key] = record
      for _ = 1, math.min(items.most, times * (written.count or points and #points or 1)) do
        if record.spawned == written.max_total then break end
        local at = points and points[record.spawned % #points + 1]
          or type(written.at) == "function" and written.at(run.w)
        if items:spawn(rule.name, at or nil) then record.spawned = record.spawned + 1 end
      end
    end
  end
  if not rules[1] then return end
  mechanics:on("begun", appear)
  mechanics:on("after", appear)
end
