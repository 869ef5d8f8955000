-- The verbs that handle items. With nothing to handle, each does nothing, and is left out of menus and masks.
local expect = require("world.values.expect")
local hooks = require("world.mechanics.hooks")
local keys = require("keys")

local format = string.format

---@param mechanics Mechanics
---@param verb table
---@param find fun(me: Body): Item?, any the item that the verb would handle
---@param handle fun(me: Body, item: Item, found: any)
---@param deed string
local function add(mechanics, verb, find, handle, deed)
  function verb.useful(me) return find(me) ~= nil end
  -- In a world with no items, the answer is always no.
  verb.useful_by_cell = not mechanics.design.items[1]
  function verb.run(me, _, step)
    local item, found = find(me)
    if not item then return end
    step.item = item.item
    handle(me, item, found)
  end
  verb.memory = { text = "{me} " .. deed .. " {item}", weight = 2, when = function(_, _, step) return step.item end }
  mechanics:add_verb(verb)
end

---@param mechanics Mechanics
---@param items Items
---@param declared Declaration
local function add_commands(mechanics, items, declared)
  local function in_hand(me)
    for slot = 1, items.slots do
      local item = items.held(me, slot)
      if item and item.item == declared.name then return item end
    end
  end
  local function on_ground(me)
    for _, item in ipairs(items:on_ground(me)) do
      if item.item == declared.name then return item end
    end
  end
  for _, where in ipairs({ "on_ground", "in_hand" }) do
    for _, name in ipairs(keys.sorted(declared[where] or {})) do
      local what, place = expect.title("item", declared), declared.place
      expect.value(what .. ": a command's name", name, "name", place, where)
      local hook = hooks.compile(mechanics, declared[where], name, what, "item", nil, place)
      local verb = { name = name, what = string.lower(name) .. " the " .. declared.name, place = place }
      add(
        mechanics,
        verb,
        where == "in_hand" and in_hand or on_ground,
        hook --[[@as function]],
        "did " .. name .. " to"
      )
    end
  end
end

---@param mechanics Mechanics
---@param items Items
---@param types Declaration[]
return function(mechanics, items, types)
  local function fire(key, me, item)
    local hook = items.named[item.item][key]
    if hook then hook(me, item) end
  end

  local function within_reach(me)
    local free, has = nil, {}
    for slot = items.slots, 1, -1 do
      local item = items.held(me, slot)
      free, has[item or false] = not item and slot or free, true
    end
    for _, item in ipairs(free and items:on_ground(me) or {}) do
      if not has[item] then return item, free end
    end
  end
  local function pick_up(me, item, slot)
    me._slots = me._slots or {}
    me._slots[slot], item.holder = item, not items.named[item.item].shared and me or nil
    fire("on_pickup", me, item)
  end
  if items.slots > 0 then
    add(mechanics, { name = "GET", what = "pick up what lies here" }, within_reach, pick_up, "picked up")
  end

  for slot = 1, items.slots do
    local function held(me) return items.held(me, slot) end
    local use = { name = format("USE_SLOT_%d", slot - 1), what = format("use what is in slot %d", slot - 1) }
    local drop = { name = format("DROP_SLOT_%d", slot - 1), what = format("put down what is in slot %d", slot - 1) }
    add(mechanics, use, held, function(me, item) fire("on_use", me, item) end, "used")
    add(mechanics, drop, held, function(me) fire("on_drop", me, items:put_down(me, slot)) end, "put down")
  end
  mechanics.problems:each(types, function(declared) add_commands(mechanics, items, declared) end)
end
