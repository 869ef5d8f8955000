-- The four boundaries and the three metrics.
local floor, sqrt = math.floor, math.sqrt

local geometry = {}

---Unlike `%`, this gives the same bits on every Lua.
---@param value number
---@param period number
---@return number
local function folded(value, period)
  local rest = value - floor(value / period) * period
  return rest >= 0 and rest < period and rest or period - period
end

-- Each takes a coordinate that has left the space. `last` is the highest that a body may have.
---@type table<string, fun(value: number, old: number, last: number, extent: number): number>
geometry.BOUNDARIES = {
  clamp = function(value, _, last) return value < 0 and last - last or last end,
  wrap = function(value, _, _, extent) return folded(value, extent) end,
  sticky = function(_, old) return old end,
  bounce = function(value, old, last)
    if last == 0 then return old end
    local rest = folded(value, 2 * last)
    return rest > last and 2 * last - rest or rest
  end,
}

-- `add` takes in the gap along one more axis, and `finish` turns the total into a distance.
---@type table<string, { add: (fun(total: number, gap: number): number), finish?: fun(total: number): number }>
geometry.METRICS = {
  euclidean = { add = function(total, gap) return total + gap * gap end, finish = sqrt },
  manhattan = { add = function(total, gap) return total + (gap < 0 and -gap or gap) end },
  chebyshev = { add = function(total, gap) return gap > total and gap or -gap > total and -gap or total end },
}

-- Squares are compared to save a root. The square of a rounded root, such as that of 13, can fall just short, so a
-- radius's square is multiplied by this.
geometry.ROUND_UP = 1 + 1 / 2251799813685248.0

---The shorter way from one coordinate to another.
---@param gap number
---@param extent number|false false where the space does not wrap
---@return number
function geometry.shortest(gap, extent)
  if not extent then return gap end
  return gap * 2 > extent and gap - extent or gap * 2 < -extent and gap + extent or gap
end

---@param space Shape
---@param metric string
---@return fun(a: Point, b: Point): number
function geometry.ruler(space, metric)
  local axes, size, wraps = space.axes, space.size, space.boundary == "wrap"
  local add, finish, shortest = geometry.METRICS[metric].add, geometry.METRICS[metric].finish, geometry.shortest
  if #axes == 2 and metric == "euclidean" and not wraps then
    return function(a, b)
      local dx, dy = a.x - b.x + 0.0, a.y - b.y + 0.0
      return sqrt(dx * dx + dy * dy)
    end
  end
  if #axes == 3 and metric == "euclidean" and not wraps then
    return function(a, b)
      local dx, dy, dz = a.x - b.x + 0.0, a.y - b.y + 0.0, a.z - b.z + 0.0
      return sqrt(dx * dx + dy * dy + dz * dz)
    end
  end
  return function(a, b)
    local total = 0.0
    for i = 1, #axes do
      total = add(total, shortest(b[axes[i]] - a[axes[i]] + 0.0, wraps and size[i]))
    end
    return finish and finish(total) or total
  end
end

return geometry
