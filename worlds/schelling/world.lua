-- Schelling's segregation: a mild wish for like neighbours sorts a whole town.
local world = require("world")

local SIZES = {
  small = { side = 40, each = 500, radius = 1, alike = 3 },
  large = { side = 100, each = 4000, radius = 2, alike = 8 },
}

local town = world.new({
  name = "schelling",
  about = "Red and blue households move to a random empty cell until enough of their neighbours are like them. So "
    .. "mild a wish sorts the whole town.",
  params = { size = { default = "small", options = { "small", "large" } } },
  space = function(params)
    local side = SIZES[params.size].side
    return { type = "grid", width = side, height = side, metric = "chebyshev" }
  end,
})

local function settle(me, w)
  local size = SIZES[w.params.size]
  local happy = w:count(me, size.radius, me.kind) >= size.alike
  me.happy = happy and 1 or 0
  if not happy then w:place(me, w:empty_cell()) end
end

local function each(params) return SIZES[params.size].each end

town:kind({ name = "red", count = each, order = "mixed", state = { happy = 0 }, tick = settle })
town:kind({ name = "blue", count = each, order = "mixed", state = { happy = 0 }, tick = settle })

town:measure("happy", function(w) return w:sum("red", "happy") + w:sum("blue", "happy") end)

town:labels({
  measures = { happy = { unit = "households", what = "those with enough like neighbours to stay" } },
  state = { happy = { values = { [0] = "no", [1] = "yes" } } },
})

return town
