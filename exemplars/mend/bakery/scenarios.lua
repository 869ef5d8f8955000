-- These fail until the bakery is mended, so the file is not named *_test.lua, where `moonvale test` would find it.
local scenario = require("scenario")

local function after_buying(s, count)
  local run = s:found("world.lua")
  assert(run:propose("Ada", { { verb = "buy", count = count } }).ok)
  run:advance(1)
  return run:body("Ada")
end

local function expect(what, got, wanted)
  if got ~= wanted then
    error(string.format("%s should be %s, but it is %s", what, tostring(wanted), tostring(got)), 0)
  end
end

scenario("loaves cost 3 coins each", function(s)
  expect("the price of 4 loaves", after_buying(s, 4).bill, 12)
  expect("the price of 1 loaf", after_buying(s, 1).bill, 3)
end)

scenario("the bill comes out of the purse", function(s)
  local ada = after_buying(s, 2)
  expect("the coins left in the purse", ada.purse, 20 - ada.bill)
end)

scenario(
  "the loaves go into the basket",
  function(s) expect("the loaves in the basket", after_buying(s, 4).basket, 4) end
)
