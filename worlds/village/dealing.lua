-- Handing and taking: grams cross in parcels, and both parties write down how many did.
local needs = require("needs")
local rules = require("rules")
local world = require("world")

local DEALING = rules.dealing

---@param deal table the verb's `name` and `what`, its memory's `text` and `weight`, and who the `parties` are
---@return table verb
local function transfer(deal)
  return {
    name = deal.name,
    what = deal.what,
    ticks = DEALING.span_ticks,
    every = DEALING.parcel_ticks,
    args = {
      who = { type = "body", within = rules.body.reach_cells, where = needs.is_another },
      grams = { type = "number", min = DEALING.parcel_grams, suggest = { 5, 10 } },
    },
    useful = needs.is_at_leisure,
    check = function(me, _, step)
      local giver = deal.parties(me, step.who)
      if step.grams <= giver.store then return end
      return tostring(step.grams)
        .. " grams are named, and "
        .. tostring(giver)
        .. " holds "
        .. world.fixed(giver.store, 1)
    end,
    run = function(_, _, step) step.moved = 0 end,
    -- What a full store cannot hold is spilt.
    each = function(me, _, step)
      local giver, receiver = deal.parties(me, step.who)
      if giver.store < DEALING.parcel_grams then return "done" end
      giver.store, receiver.store = giver.store - DEALING.parcel_grams, receiver.store + DEALING.parcel_grams
      step.moved = step.moved + DEALING.parcel_grams
      if step.moved + DEALING.parcel_grams > step.grams then return "done" end
    end,
    memory = { text = deal.text, weight = deal.weight, when = function(_, _, step) return step.moved > 0 end },
  }
end

---@param village table
return function(village)
  village:verb(transfer({
    name = "hand",
    what = "give food to someone beside you",
    text = "{me} handed {moved:1} grams to {who}",
    weight = 4,
    parties = function(me, other) return me, other end,
  }))
  village:verb(transfer({
    name = "take",
    what = "steal food from someone beside you",
    text = "{me} took {moved:1} grams from {who}",
    weight = 6,
    parties = function(me, other) return other, me end,
  }))
end
