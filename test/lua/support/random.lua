-- A seeded generator that gives the same stream on every Lua.
return function(seed)
  local state, random = seed * 7919.0 + 1, {}
  function random.fraction()
    state = state * 16807.0 % 2147483647.0
    return state / 2147483647.0
  end
  function random.upto(count) return math.floor(random.fraction() * count) + 1 end
  function random.pick(list) return list[random.upto(#list)] end
  random.fraction()
  return random
end
