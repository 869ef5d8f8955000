// Ways in which people write Lua that a snapshot of plain data would lose. Each adds to `w.state.total` as it runs.
import { scratch } from "./scratch.js";

export interface Habit {
  /** At the top of the file, from line 3. */
  top?: string;
  /** Fields of the kind's state. */
  state?: string;
  /** With the first body as `me`. */
  setup?: string;
  /** Each body runs this every tick, and it calls `add`. */
  tick: string;
  /** What `save()` refuses with, if no snapshot can hold it. */
  refusal?: RegExp;
}

export const HABITS = {
  "a cleared field": {
    state: "shield = 5",
    tick: "if w.tick == 2 then me.shield = nil end add(me.shield or 0)",
  },
  "a cleared key of w.state": {
    tick: "if w.tick == 2 then w.state.bonus = nil end add(w.state.bonus or 0)",
  },
  "a counter in a local": {
    top: "local count = 0",
    tick: "count = count + 1 add(count % 7)",
    refusal: /world\.lua:3: this run cannot be saved: the world has changed the local "count"/,
  },
  "a body in a local": {
    top: "local king",
    setup: "king = me",
    tick: "add(king and 4 or 1)",
    refusal: /world\.lua:3: .*the local "king"/,
  },
  "a table in a local": {
    top: "local seen = { ticks = {} }",
    tick: "seen.ticks[#seen.ticks + 1] = w.tick add(#seen.ticks % 5)",
    refusal: /world\.lua:3: .*seen\.ticks, in the local "seen"/,
  },
  "a counter in a closure": {
    top: "local function counter(n) return function() n = n + 1 return n end end local ticket = counter(0)",
    tick: "add(ticket() % 3)",
    refusal: /world\.lua:3: .*the local "n"/,
  },
  "a closure on a body": {
    top: "local function walker(n) return function() n = n + 2 return n end end",
    state: "pace = false",
    tick: "me.pace = me.pace or walker(me.id) add(me.pace() % 5)",
    refusal: /world\.lua:3: .*elf 1\.pace is a function that was made during the run/,
  },
  "a named function on a body": {
    top: "local function idle() return 1 end local MOODS = { angry = function() return 3 end }",
    tick: "me.mood = w.tick % 4 == 0 and idle or me.mood == idle and MOODS.angry or me.mood add(me.mood())",
  },
  "a constant table": {
    top: "local GOLD, NOTHING, NO_ONE = { value = 3 }, {}, {}",
    tick: "if w.tick == 0 then me.item, me.none = GOLD, NO_ONE end add(me.item == GOLD and 3 or 0) add(me.none == NO_ONE and me.none ~= NOTHING and 1 or 0)",
  },
  "a constant as a key": {
    top: "local ORE = { iron = { hard = 2 }, tin = { hard = 1 } }",
    tick: "me.ore = me.ore or { [ORE.iron] = 1, [ORE.tin] = 2 } me.ore[ORE.tin] = me.ore[ORE.tin] + 1 for ore, n in pairs(me.ore) do add(w.state.total % 2 + ore.hard * n) end",
  },
  "a constant that the state changes": {
    top: "local POT = { coins = 0 }",
    setup: "w.state.pot = POT",
    tick: "w.state.pot.coins = w.state.pot.coins + 1 add(POT.coins % 4)",
  },
  "an object with a metatable": {
    top: "local Purse = {} Purse.__index = Purse function Purse:fill(k) self.n = self.n + k return self.n end",
    tick: "me.purse = me.purse or setmetatable({ n = 0, owner = me, w = w }, Purse) add(me.purse:fill(2) % 5) add(getmetatable(me.purse) == Purse and me.purse.w.tick % 2 or 0)",
  },
  "an object with a metatable of its own, that holds itself": {
    top: "local Lamp = { oil = 9 }",
    tick: "if not me.lamp then me.lamp = setmetatable({}, { __index = Lamp }) me.lamp.self = me.lamp end me.lamp.self.oil = me.lamp.oil - 1 add(me.lamp.oil % 3)",
  },
  "a list with gaps": {
    tick: "if w.tick == 0 then me.bag = { 1, 2, 3, 4, 5, 6, 7, 8 } for i = 2, 7 do me.bag[i] = nil end end add(#me.bag)",
    refusal: /world\.lua:\d+: .*elf 1\.bag can have gaps/,
  },
  "a list whose gaps come and go": {
    state: "slots = {}",
    top: "local function drop(list, i) list[i] = nil end",
    tick: "local slot = math.random(4) if me.slots[slot] then drop(me.slots, slot) else me.slots[slot] = true end add(#me.slots)",
  },
  "a table keyed by ids": {
    state: "met = {}",
    tick: "me.met[math.random(9)] = w.tick for id in pairs(me.met) do add(id) end",
  },
  "a cursor that next moves": {
    setup: "w.state.ring = { a = 1, c = 2 }",
    tick: "w.state.ring.b = w.tick % 3 == 0 and 5 or nil w.state.at = next(w.state.ring, w.state.at) add(w.state.ring[w.state.at or 0] or 0)",
  },
  "a module that is required late": {
    tick: "if w.tick == 1 then me.gem = require('gems').RUBY end add(me.gem and me.gem == require('gems').RUBY and 2 or 0)",
  },
  "a change to a library": {
    tick: "math.calls = (math.calls or 0) + 1 add(math.calls % 3)",
    refusal: /the world has changed math/,
  },
  "a function that is taken out of a constant": {
    top: "local CHEST = { on_open = function() return 100 end }",
    setup: "w.state.chest = CHEST",
    tick: "add(w.state.chest.on_open and w.state.chest.on_open() or 0) w.state.chest.on_open = nil",
  },
  "a late module that reads a changed constant": {
    top: "local gems = require('gems')",
    setup: "w.state.gems = gems",
    tick: "gems.price = w.tick if w.tick > 2 then add(require('shop').price) end",
    refusal: /the module "shop" was loaded mid-run/,
  },
  "an iterator that is made as the file loads": {
    top: "local letters = pairs({ a = 1, b = 2, c = 3 })",
    tick: "add(select(2, letters()) or 0)",
    refusal: /world\.lua:3: .*the local "letters"/,
  },
  "a constant that holds NaN": {
    top: "local ODD = { { n = 0 / 0 } }",
    tick: "me.odd = me.odd or ODD[1] add(me.odd == ODD[1] and 1 or 0)",
  },
  "a write to one of the engine's objects": {
    tick: "w.width = w.width + 1 add(w.width % 3)",
    refusal: /the world has changed w\.width/,
  },
  "a table keyed by ids, under a list's name": {
    state: "items = { 1 }",
    setup: "w.state.shelf = { items = { [1] = 1, [7] = 2 } }",
    tick: "add(#me.items + w.state.shelf.items[7])",
  },
  "a cache": {
    top: "local squares = world.cache({})",
    tick: "squares[w.tick % 5] = squares[w.tick % 5] or (w.tick % 5) * (w.tick % 5) add(squares[w.tick % 5])",
  },
  "a measure that resets its counter": {
    top: "it:measure('lately', function(w) local n = w.state.lately or 0 w.state.lately = 0 w.state.total = w.state.total + n return n end)",
    tick: "w.state.lately = (w.state.lately or 0) + 1",
  },
  "births and deaths": {
    tick: "if math.random(6) == 1 then w:kill(w:spawn('moth')) add(1) end",
  },
} satisfies Record<string, Habit>;

export function worldWithHabits(habits: Habit[], elves = 1): string {
  const all = (part: keyof Habit, between = "\n"): string =>
    habits.flatMap((habit) => (habit[part] === undefined ? [] : [habit[part]])).join(between);
  return scratch({
    "gems.lua": "return { RUBY = { red = true } }",
    "shop.lua": "return { price = require('gems').price }",
    "world.lua": `local world = require("world")
      local it = world.new({ name = "habits", space = { type = "grid", width = 6, height = 6 }, measure_every = 10, params = { rate = 1 }, state = { total = 0, bonus = 2 } })
      ${all("top")}
      it:kind({ name = "moth" })
      it:kind({ name = "elf", count = ${elves}, sight = 2, state = { ${all("state", ", ")} }, tick = function(me, w)
        local function add(n) w.state.total = w.state.total + n * w.params.rate end
        ${all("tick")}
        if w.tick % 9 == 0 then w:event("tally", { text = tostring(w.state.total), to = me }) end
      end })
      it:setup(function(w) local me = w:bodies("elf")[1] ${all("setup")} end)
      it:input({ name = "gift", run = function(w) w.state.total = w.state.total + 100 end })
      it:measure("total", function(w) return w.state.total end)
      return it`,
  });
}
