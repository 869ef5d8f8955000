-- Three clocks are sold by sealed bids, one to a turn.
local world = require("world")

local auction = world.new({ name = "auction", space = { type = "aspatial" }, state = { sold = 0 } })

auction:verb({
  name = "bid",
  what = "make a sealed bid",
  args = { coins = { type = "integer", min = 0, max = 20 } },
  run = function(me, _, step) me.bid = step.coins end,
  memory = { text = "{me} bid {coins}", to = "me" },
})

auction:kind({
  name = "bidder",
  sight = 1,
  turns = true,
  state = { bid = 0, clocks = 0 },
  habit = function() return { verb = "bid", coins = math.random(10) } end,
})

local function offer(w)
  w:ask(w:bodies(), { verbs = "bid", text = "A clock is for sale. Your bid?", default = { verb = "bid", coins = 0 } })
end

auction:setup(function(w)
  w:spawn("bidder", { name = "Ida", persona = "Ida badly wants a clock." })
  w:spawn("bidder", { name = "Ole" })
  offer(w)
end)

auction:rule({
  run = function(w)
    local ida, ole = w:body("Ida"), w:body("Ole")
    local buyer = ida.bid >= ole.bid and ida or ole
    buyer.clocks = buyer.clocks + 1
    w.state.sold = w.state.sold + 1
    w:event("sale", { text = buyer.name .. " bought a clock" })
    if w.state.sold < 3 then return offer(w) end
    w:finish({ outcome = ida.clocks > ole.clocks and "Ida" or "Ole" })
  end,
})

auction:measure("sold", function(w) return w.state.sold end)

return auction
