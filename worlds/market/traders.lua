-- What farmers and bakers know, and what they do when no mind says otherwise.
local SIGHT, MARGIN, USUAL_CROP = 4, 2, 5

---@param me Body
---@param w World
---@return string
local function view(me, w)
  local lines =
    { ("Grain last sold at %d. A sack's bread sells for %d."):format(w.state.price, math.floor(w.state.bread)) }
  for _, other in ipairs(w:near(me, SIGHT, "farmer")) do
    local offer = other.offer
    if offer then table.insert(lines, ("%s offers %d grain at %d."):format(other.name, offer.sacks, offer.price)) end
  end
  if me.offer then table.insert(lines, ("You offer %d grain at %d."):format(me.offer.sacks, me.offer.price)) end
  for _, each in ipairs(w.state.contracts) do
    if me == each.seller or me == each.buyer then
      local line = "%s owes %s %d grain in %d ticks."
      table.insert(lines, line:format(each.seller.name, each.buyer.name, each.sacks, each.due - w.tick))
    end
  end
  return table.concat(lines, " ")
end

---@param me Body
---@param w World
---@param place string
---@param step? string|Step
---@return string|Step|nil
local function once_at(me, w, place, step)
  if w:is_at(me, place) then return step end
  return { verb = "go", to = place }
end

---A farmer asks a little over the last price, and comes down while no one buys. The blight catches them all out once.
---@param me Body
---@param w World
---@return string|Step|nil
local function farm(me, w)
  if me.owes > 0 then return once_at(me, w, "fields", "reap") end
  local price = me.offer and me.offer.price - 1 or w.state.price + math.random(3)
  local offer = {
    verb = "offer",
    price = math.max(1, math.min(price, w.params.cap or price, 40)),
    sacks = math.min(me.grain + (w.state.blight and 1 or USUAL_CROP), 9),
  }
  while offer.sacks > 1 and not w:may(me, offer) do
    offer.sacks = offer.sacks - 1
  end
  return once_at(me, w, "square", offer)
end

---A baker takes the cheapest offer that leaves a margin.
---@param me Body
---@param w World
---@return string|Step|nil
local function bake(me, w)
  if me.grain > 0 then return once_at(me, w, "ovens", "bake") end
  local function bid(farmer) return { verb = "accept", who = farmer, price = math.floor(w.state.bread) - MARGIN } end
  local farmer = w:least(w:near(me, SIGHT, "farmer"), function(it) return w:may(me, bid(it)) and it.offer.price end)
  return once_at(me, w, "square", farmer and bid(farmer))
end

---@param market WorldBuilder
return function(market)
  market:kind({
    name = "farmer",
    colour = "olivedrab",
    sight = SIGHT,
    order = "mixed",
    state = { coins = 50, grain = 0, owes = 0, offer = false },
    hidden = "offer",
    verbs = { "go", "reap", "offer", "say" },
    view = view,
    habit = farm,
  })
  market:kind({
    name = "baker",
    colour = "chocolate",
    sight = SIGHT,
    order = "mixed",
    state = { coins = 300, grain = 0 },
    verbs = { "go", "bake", "accept", "say" },
    view = view,
    habit = bake,
  })
end
