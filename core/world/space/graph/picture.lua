-- The nodes and links of a space, as flat lists for the viewer to lay out.
local MOST_NODES, MOST_LINKS = 3000, 20000

---@param list any[]
---@param more? any[]
local function append(list, more)
  for _, item in ipairs(more or {}) do
    list[#list + 1] = item
  end
end

---@param space Linked
---@return table picture with one-way links in `arrows`, and the others once each in `links`
return function(space)
  local nodes, place_of, onward, is_linked = space:nodes(), {}, {}, {}
  local picture = { count = #nodes, axes = #space.axes, at = {}, spots = {}, links = {}, arrows = {} }
  local shown = math.min(#nodes, MOST_NODES)
  for i = 1, shown do
    place_of[nodes[i]], onward[i], is_linked[i] = i, space.onward(nodes[i]), {}
    append(picture.at, space:coordinates(space:point_of(nodes[i])))
    append(picture.spots, space.spot_of and space:spot_of(nodes[i]))
    for _, node in ipairs(onward[i]) do
      is_linked[i][node] = true
    end
  end
  for from = 1, shown do
    picture.has_more_links = #picture.links + #picture.arrows >= 2 * MOST_LINKS
    if picture.has_more_links then break end
    for _, node in ipairs(onward[from]) do
      local to = place_of[node]
      local is_mutual = to and is_linked[to][nodes[from]]
      if to and (from < to or not is_mutual) then
        append(is_mutual and picture.links or picture.arrows, { from - 1, to - 1 })
      end
    end
  end
  return picture
end
