-- Where grain comes from and where it goes. The town pays less for each loaf, and more as it gets hungry again.
local YIELD, BLIGHTED_YIELD = 0.9, 0.3
local DEAREST_BREAD, GLUT_PER_LOAF, HUNGER_PER_TICK = 40, 0.01, 0.0025

---@param place string
---@return fun(me: Body, w: World): string?
local function only_at(place)
  return function(me, w)
    if not w:is_at(me, place) then return "that is done at the " .. place end
  end
end

---@param market WorldBuilder
return function(market)
  market:verb({
    name = "go",
    what = "walk to a place",
    ticks = 20,
    interruptible = true,
    args = { to = { type = "choice", options = { "fields", "square", "ovens" } } },
    each = function(me, w, step)
      w:walk(me, step.to)
      if w:is_at(me, step.to) then return "done" end
    end,
  })

  market:verb({
    name = "reap",
    what = "work in the fields, which may give a sack of grain",
    ticks = 10,
    check = only_at("fields"),
    run = function(me, w)
      if math.random() < (w.state.blight and BLIGHTED_YIELD or YIELD) then me.grain = me.grain + 1 end
    end,
  })

  market:verb({
    name = "bake",
    what = "bake a sack of grain at the ovens, and sell the bread",
    ticks = 4,
    check = function(me, w) return me.grain == 0 and "there is no grain to bake" or only_at("ovens")(me, w) end,
    run = function(me, w, step)
      step.coins = math.floor(w.state.bread)
      me.grain, me.coins = me.grain - 1, me.coins + step.coins
      w.state.takings, w.state.bread = w.state.takings + step.coins, w.state.bread * (1 - GLUT_PER_LOAF)
    end,
    memory = { text = "{me} sold bread for {coins} coins", to = "me", merge = true },
  })

  market:rule({
    name = "hunger",
    run = function(w) w.state.bread = w.state.bread + HUNGER_PER_TICK * (DEAREST_BREAD - w.state.bread) end,
  })
end
