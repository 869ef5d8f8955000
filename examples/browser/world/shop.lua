-- Tobin's stall. The game shows it, and the world keeps the prices and says whether each deal was made.
local quest = require("quest")

-- He buys what has a price below zero.
local PRICES = { oil = 5, bun = 1, shell = -2 }
local WITHIN = 5

---@param harbour WorldBuilder
return function(harbour)
  harbour:input({
    name = "trade",
    args = { item = { type = "choice", options = { "oil", "bun", "shell" } } },
    run = function(w, deal)
      local you, item, price = w:body("you"), deal.item, PRICES[deal.item]
      if w:distance(you, w:body("Tobin")) > WITHIN then return { ok = false, text = "Tobin is too far away." } end
      if price < 0 and you.bag[item] == 0 then return { ok = false, text = "You have none to sell." } end
      -- No one can spend their way out of the quest.
      if item == "bun" and you.bag.oil == 0 then return { ok = false, text = "The buns are still in the oven." } end
      if you.coins < price then return { ok = false, text = ("That costs %d coins."):format(price) } end
      you.coins, you.bag[item] = you.coins - price, you.bag[item] + (price < 0 and -1 or 1)
      if item == "oil" and w.state.stage == "oil" then quest.reach(w, "lantern", "You have the oil.") end
      return { ok = true, text = price < 0 and "Sold." or "Bought." }
    end,
  })
end
