-- Items: on the ground or in a body's slots, ageing wherever they are.
local add_appearances = require("world.mechanics.appearances")
local add_verbs = require("world.mechanics.item_verbs")
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local hooks = require("world.mechanics.hooks")

---@class Item: Point Its coordinates mean nothing while a body has it to itself.
---@field id integer
---@field item string its type
---@field age integer
---@field tags? table<string, true>
---@field holder? Body
---@field gone? boolean

---@class Items
---@field named table<string, Declaration>
---@field slots integer
---@field most integer
---@field private mechanics Mechanics
local Items = {}
Items.__index = Items

local MOST_SLOTS, MOST_ITEMS = 10, 1000

---@return { list: Item[], count: integer, rests_until: table<string, integer>, spawned: table<string, table> }
function Items:kept() return self.mechanics.live.kept.items end

---@param name string
---@param at? Point a random empty cell by default
---@return Item? item nothing while the world is full of items, or the type is cooling down
function Items:spawn(name, at)
  local declared, kept, run = expect.known("w:spawn_item", "item", name, self.named), self:kept(), self.mechanics.live
  if #kept.list >= self.most or run.w.tick < (kept.rests_until[name] or 0) then return nil end
  local space = self.mechanics.world.space
  local item = at and space:checked_point(at) or not at and space:empty_cell(run.generator)
  if not item then return nil end
  kept.count = kept.count + 1
  item.id, item.item, item.age, item.tags = kept.count, name, 0, declared.tags and copy.shallow(declared.tags)
  ---@cast item Item
  kept.list[#kept.list + 1] = item
  return item
end

---@param me Body
---@param slot integer
---@return Item?
function Items.held(me, slot)
  local item = me._slots and me._slots[slot]
  return item and not item.gone and item or nil
end

---@param item Item
function Items:remove(item)
  if type(item) ~= "table" or not item.item then
    faults.raise("w:consume takes an item, and got " .. expect.show(item))
  end
  local kept, declared = self:kept(), self.named[item.item]
  for i, other in ipairs(kept.list) do
    if other == item then
      table.remove(kept.list, i)
      item.gone, item.holder = true, nil
      kept.rests_until[item.item] = declared and declared.cooldown and self.mechanics.live.w.tick + declared.cooldown
      return self.mechanics:run("vanished", item)
    end
  end
end

---@param me? Point everywhere by default
---@return Item[] oldest first
function Items:on_ground(me)
  local list, space = {}, self.mechanics.world.space
  for _, item in ipairs(self:kept().list) do
    if not item.holder and (not me or space:is_underfoot(me, item)) then list[#list + 1] = item end
  end
  return list
end

---@param me Body
---@param slot integer
---@return Item?
function Items:put_down(me, slot)
  local item = Items.held(me, slot)
  if not item then return nil end
  me._slots[slot] = nil
  for _, axis in ipairs(item.holder and self.mechanics.world.space.axes or {}) do
    item[axis] = me[axis]
  end
  item.holder = nil
  return item
end

---@param item Item
---@return string
function Items:told(item)
  local notes = { self.named[item.item].what }
  for _, variable in ipairs(self.mechanics.design.variables) do
    if variable.scope == "item" and variable.encode then
      notes[#notes + 1] = variable.name .. " " .. expect.show(variable:get(item))
    end
  end
  return notes[1] and item.item .. " (" .. table.concat(notes, ", ") .. ")" or item.item
end

---@param mechanics Mechanics
---@param items Items
local function add_telling(mechanics, items)
  local space = mechanics.world.space
  mechanics:on("read", function(me, reading)
    local held, lying = {}, {}
    for slot = 1, items.slots do
      local item = Items.held(me, slot)
      held[#held + 1] = item and items:told(item) .. string.format(" in slot %d", slot - 1)
    end
    for _, item in ipairs(items:on_ground()) do
      local where = space:is_underfoot(me, item) and " here" or " at " .. space:describe(item)
      lying[#lying + 1] = #lying < 12 and space:sees(me, item) and items:told(item) .. where or nil
    end
    mechanics.tell(reading, "You hold: ", held)
    mechanics.tell(reading, "On the ground: ", lying)
  end)
  mechanics:on("draw", function(draw)
    for _, item in ipairs(items:on_ground()) do
      draw(item, items.named[item.item].glyph or item.item)
    end
  end)
end

---@param mechanics Mechanics
return function(mechanics)
  local run, design = mechanics.live, mechanics.design
  local inventory = design.inventory or { slots = 1, most = 100 }
  if inventory.slots > MOST_SLOTS or inventory.most > MOST_ITEMS then
    faults.raise("an inventory has at most 10 slots, and a world at most 1000 items", inventory.place)
  end
  local types = mechanics.problems:each(design.items, function(declared)
    declared.tags = declared.tags and copy.set(expect.list_of(declared.tags))
    for _, key in ipairs({ "on_pickup", "on_use", "on_drop" }) do
      declared[key] = hooks.compile(mechanics, declared, key, expect.title("item", declared), "item")
    end
  end)
  local items = { mechanics = mechanics, named = copy.by_name(types), slots = math.floor(inventory.slots) }
  items.most, mechanics.items = inventory.most, setmetatable(items, Items)

  mechanics:offer("spawn_item", function(_, name, at) return items:spawn(name, at) end)
  mechanics:offer("consume", function(_, item) items:remove(item) end)
  mechanics:offer("items", function(_, at) return items:on_ground(at) end)
  mechanics:offer("held", function(_, me, slot) return Items.held(me, (slot or 0) + 1) end)

  local function remove_where(is_due)
    for _, item in ipairs(copy.shallow(items:kept().list)) do
      if is_due(item, items.named[item.item]) then items:remove(item) end
    end
  end
  mechanics:on("prepare", function()
    run.kept.items = run.kept.items or { list = {}, count = 0, rests_until = {}, spawned = {} }
    remove_where(function(_, declared) return not declared end)
  end)
  mechanics:on("left", function(me)
    for slot = 1, items.slots do
      items:put_down(me, slot)
    end
  end)
  local function has_aged_out(item, declared)
    item.age = item.age + 1
    return declared.ticks and item.age >= declared.ticks
  end
  if types[1] then mechanics:on("after", function() remove_where(has_aged_out) end) end
  add_verbs(mechanics, items, types)
  add_appearances(mechanics, items, types)
  add_telling(mechanics, items)
end
