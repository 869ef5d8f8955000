-- An epidemic on a small world. Each day the sick may infect each contact, and then may recover for good.
local world = require("world")

local epidemic = world.new({
  name = "epidemic",
  about = "A sickness spreads through people who are linked to their contacts. Each tick is a day, on which the sick "
    .. "may infect each contact, and may recover for good.",
  space = { type = "graph" },
  measure_every = 5,
  params = {
    people = { default = 300, type = "integer", min = 20, what = "how many there are" },
    contacts = { default = 6, type = "integer", min = 2, what = "how many each has, on average: an even number" },
    rewire = { default = 0.1, min = 0, max = 1, what = "the share of contacts that are with anyone at all" },
    first_cases = { default = 5, type = "integer", min = 1, max = 20, what = "how many are sick on the first day" },
    contagion = { default = 0.05, min = 0, max = 1, what = "the chance of passing it to a contact in a day" },
    recovery = { default = 0.1, min = 0, max = 1, what = "the chance of recovering in a day" },
  },
  state = { sick = 0, cases = 0 },
})

local function infect(person, w, day)
  person.health, person.since = "sick", day
  w.state.sick, w.state.cases = w.state.sick + 1, w.state.cases + 1
end

epidemic:kind({
  name = "person",
  count = function(params) return params.people end,
  state = { health = "well", since = 0 },
  tick = function(me, w)
    if me.health ~= "sick" or me.since > w.tick then return end
    for _, other in ipairs(w:near(me, 1)) do
      if other.health == "well" and math.random() < w.params.contagion then infect(other, w, w.tick + 1) end
    end
    if math.random() >= w.params.recovery then return end
    me.health, w.state.sick = "recovered", w.state.sick - 1
    if w.state.sick == 0 then w:finish({ outcome = "over" }) end
  end,
})

epidemic:setup(function(w)
  local people = w:bodies("person")
  w:connect(people, { type = "small_world", degree = w.params.contacts, rewire = w.params.rewire })
  for _ = 1, w.params.first_cases do
    infect(table.remove(people, math.random(#people)), w, 0)
  end
end)

epidemic:measure("sick", function(w) return w.state.sick end)
epidemic:measure("cases", function(w) return w.state.cases end)

epidemic:labels({
  measures = { sick = { label = "sick now", unit = "people" }, cases = { label = "cases so far", unit = "people" } },
  state = { since = "fell sick on day", health = { colours = { sick = "#dc3c3c", recovered = "#9aa3b4" } } },
  outcomes = { over = "The epidemic is over: no one is sick." },
})

return epidemic
