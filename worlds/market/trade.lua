-- An offer stands until it is taken or replaced. Taking it makes a contract, which is settled when it falls due.
local PRICE = { type = "integer", min = 1, max = 40 }

---@class Contract
---@field seller Body
---@field buyer Body
---@field sacks integer
---@field price integer for each sack
---@field due integer the tick

---The seller hands over what there is, and pays back double for the rest, going into debt if need be.
---@param w World
---@param contract Contract
local function settle(w, contract)
  local seller, buyer = contract.seller, contract.buyer
  local sacks = math.min(contract.sacks, seller.grain)
  local short = contract.sacks - sacks
  local damages, ending = 2 * short * contract.price, short == 0 and "kept" or "broken"
  seller.grain, seller.coins, seller.owes = seller.grain - sacks, seller.coins - damages, seller.owes - contract.sacks
  buyer.grain, buyer.coins = buyer.grain + sacks, buyer.coins + damages
  seller.profile, w.state[ending] = short > 0 and "defaulter" or nil, w.state[ending] + 1
  w:event(ending, {
    template = short == 0 and "{seller} delivered {sacks} grain to {buyer}"
      or "{seller} was {short} grain short, and paid {buyer} {damages} coins",
    data = { seller = seller, buyer = buyer, sacks = sacks, short = short, damages = damages },
    to = short == 0 and { seller, buyer } or w:bodies(),
    about = { seller, buyer },
    weight = short == 0 and 4 or 8,
  })
end

---@param market WorldBuilder
return function(market)
  market:verb({
    name = "offer",
    what = "offer to deliver some sacks later, at a price for each",
    ticks = 5,
    args = { sacks = { type = "integer", min = 1, max = 9 }, price = PRICE },
    run = function(me, _, step) me.offer = { sacks = step.sacks, price = step.price } end,
    memory = { text = "{me} offered {sacks} grain at {price}" },
  })

  -- An answer lands some ticks after it was asked for, so the buyer names a price, in case the offer has changed.
  market:verb({
    name = "accept",
    what = "take a farmer's offer, if its price is no higher than yours",
    ticks = 5,
    args = { who = { type = "body", within = 4, where = function(other) return other.offer end }, price = PRICE },
    check = function(me, _, step)
      local offer = step.who.offer
      if offer.price > step.price then return "the offer is dearer than that" end
      if offer.price * offer.sacks > me.coins then return "that costs more than you have" end
    end,
    run = function(me, w, step)
      local seller = step.who
      local sacks, price = step.who.offer.sacks, step.who.offer.price
      me.coins, seller.coins = me.coins - sacks * price, seller.coins + sacks * price
      seller.offer, seller.owes, w.state.price = false, seller.owes + sacks, price
      step.sacks, step.price = sacks, price
      table.insert(
        w.state.contracts,
        { seller = seller, buyer = me, sacks = sacks, price = price, due = w.tick + w.params.term }
      )
    end,
    memory = { text = "{me} bought {sacks} grain from {who} at {price}", weight = 5 },
  })

  -- All contracts have one term, so the oldest is the first to fall due.
  market:rule({
    name = "settlement",
    run = function(w)
      local contracts = w.state.contracts
      while contracts[1] and contracts[1].due <= w.tick do
        settle(w, table.remove(contracts, 1))
      end
    end,
  })
end
