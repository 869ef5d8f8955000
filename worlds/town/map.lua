-- The town's streets, with as many rows of homes as its households need.
local CENTRE = [[
.~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~.
.#########..#############..#########..#########..
.#Y......#..#A..........#..#L......#..#S......#..
.#.......#..#...........#..#.......#..#.......#..
.#.......#..#...........#..#.......#..#.......#..
.####D####..######D######..####D####..####D####..
.................................................
.#########..GGGGGGGG..MMMMMMM..###D###..###D###..
.#I......#..GGGGGGGG..MMMMMMM..#B....#..#C....#..
.#.......D..GGGGGGGG..MMMMMMM..#.....#..#.....#..
.#.......#..GGGGGGGG..MMMMMMM..#.....#..#.....#..
.#########.....................#######..#######..
.................................................
]]
local HOME = { ".###D##", ".#H...#", ".#b...#", ".######", "......." }
local HOMES_IN_A_ROW = 7
-- stylua: ignore
local LEGEND = { Y = "boatyard", A = "hall", L = "library", S = "school", I = "inn", G = "green", M = "market",
  B = "bakery", C = "clinic", H = "home", b = "bed", D = "door", ["~"] = "shallows" }

---@param homes integer
---@return table space
return function(homes)
  local map = CENTRE
  for first = 1, homes, HOMES_IN_A_ROW do
    local count = math.min(HOMES_IN_A_ROW, homes - first + 1)
    for _, strip in ipairs(HOME) do
      map = map .. strip:rep(count) .. ("."):rep(#strip * (HOMES_IN_A_ROW - count)) .. "\n"
    end
  end
  return { type = "grid", opaque = true, diagonals = true, map = map, legend = LEGEND }
end
