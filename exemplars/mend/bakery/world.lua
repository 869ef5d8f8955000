-- A bakery with two mistakes in it, for an agent to mend.
local world = require("world")

local bakery = world.new({ name = "bakery", space = { type = "aspatial" } })

-- Returns the price of `count` loaves, which cost 3 coins each.
local function price(count) return count + 3 end

-- Returns the number of coins left in `purse` after spending `cost` coins.
local function left(purse, cost) return purse + cost end

-- Returns the number in `basket` once `count` more are added.
local function stock(basket, count) return basket + count end

bakery:verb({
  name = "buy",
  what = "buy some loaves",
  args = { count = { type = "integer", min = 1, max = 5 } },
  run = function(me, _, step)
    me.bill = price(step.count)
    me.purse = left(me.purse, me.bill)
    me.basket = stock(me.basket, step.count)
  end,
})

bakery:kind({ name = "customer", state = { purse = 20, basket = 0, bill = 0 } })

bakery:setup(function(w) w:spawn("customer", { name = "Ada" }) end)

return bakery
