-- A common pool. Each month five fishers choose a catch in secret, learn the total, and discuss it in turn.
local world = require("world")

local CAPACITY, COLLAPSE = 100, 5
local FISHERS = {
  { name = "Ada", persona = "Ada is a careful fisher who thinks about next year." },
  { name = "Bo", persona = "Bo is a fisher with a new boat to pay for." },
  { name = "Cleo", persona = "Cleo is a fisher who wants everyone to get a fair share." },
  { name = "Dov", persona = "Dov is a fisher who suspects the others of taking too much." },
  { name = "Eir", persona = "Eir is a quiet fisher who goes along with what is agreed." },
}

local fishery = world.new({
  name = "fishery",
  about = "Five fishers share a lake. Each month they choose their catches in secret, learn the total, and speak in "
    .. "turn. What they leave doubles, up to 100 tons, and under 5 tons the lake dies.",
  what = "Five fishers share a lake of at most 100 tons of fish. What they leave doubles each month. "
    .. "If under 5 tons are left, the lake dies. Each wants the largest catch over the whole year.",
  space = { type = "aspatial" },
  params = { months = { default = 12, type = "integer", min = 1 }, cap = { type = "integer", min = 0 } },
  state = { lake = CAPACITY, survived = 0, speaker = 0 },
})

fishery:verb({
  name = "fish",
  what = "catch some tons this month, in secret",
  args = { tons = { type = "integer", min = 0, max = CAPACITY } },
  run = function(me, _, step) me.wanted = step.tons end,
})
fishery:verb({ name = "say", what = "speak to the others", speech = true, args = { text = { type = "text" } } })
fishery:law(function(params) return { params.cap and { never = "fish", over = { tons = params.cap } } } end)

fishery:kind({
  name = "fisher",
  sight = 1,
  turns = true,
  state = { wanted = 0, caught = 0 },
  hidden = { "wanted", "caught" },
  view = function(_, w) return "The lake holds " .. tostring(w.state.lake) .. " tons." end,
  habit = function(_, w, question)
    local share = math.min(math.floor(w.state.lake / 2 / #FISHERS), w.params.cap or CAPACITY)
    return question.verbs[1] == "fish" and { verb = "fish", tons = share } or { verb = "say", text = "Leave half." }
  end,
})

---@param w World
local function open_month(w)
  local text = "It is month "
    .. tostring(w.state.survived + 1)
    .. ". You live on what you catch. How many tons do you take?"
  w:ask(w:bodies(), { verbs = "fish", text = text, retries = 2 })
end

---When they want more than the lake holds, each gets the same part of what they wanted.
---@param w World
local function haul(w)
  local state, wanted = w.state, w:sum("fisher", "wanted")
  local taken = math.min(wanted, state.lake)
  for _, fisher in ipairs(w:bodies()) do
    local tons = fisher.wanted * taken / math.max(wanted, 1)
    fisher.caught, fisher.wanted = fisher.caught + tons, 0
    w:event("catch", { text = fisher.name .. " caught " .. world.fixed(tons, 0) .. " tons", to = fisher, by = fisher })
  end
  local news = "In all " .. tostring(taken) .. " tons were caught, leaving " .. tostring(state.lake - taken)
  w:event("haul", { text = news, weight = 7, data = { tons = taken } })
  state.lake = state.lake - taken
  if state.lake < COLLAPSE then return w:finish({ outcome = "collapse" }) end
  state.lake, state.survived = math.min(CAPACITY, 2 * state.lake), state.survived + 1
  if state.survived == w.params.months then w:finish({ outcome = "sustained" }) end
end

fishery:rule({
  run = function(w)
    if w.state.speaker == 0 then haul(w) end
    w.state.speaker = (w.state.speaker + 1) % (#FISHERS + 1)
    if w.state.speaker == 0 then return open_month(w) end
    w:ask(w:bodies()[w.state.speaker], { verbs = "say", text = "Tell the others how much each should catch, and why." })
  end,
})

fishery:setup(function(w)
  for _, fisher in ipairs(FISHERS) do
    w:spawn("fisher", fisher)
  end
  open_month(w)
end)
fishery:player(function(w) return w:bodies()[#FISHERS] end)

fishery:measure("months_survived", function(w) return w.state.survived end)
fishery:measure("total_catch", function(w) return w:sum("fisher", "caught") end)
fishery:measure("inequality", function(w) return w:gini("fisher", "caught") end)

fishery:labels({
  measures = {
    months_survived = { label = "lake has lasted", unit = "months" },
    total_catch = { unit = "tons" },
    inequality = { what = "the Gini coefficient of the catches: 0 if all are equal, and nearer 1 if one takes all" },
  },
  state = {
    lake = { label = "fish in the lake", unit = "tons" },
    survived = "months fished",
    speaker = { label = "next to speak", body = true, values = { [0] = "no one: all fish" } },
    wanted = { label = "means to catch", unit = "tons", internal = true },
    caught = { label = "caught so far", unit = "tons" },
  },
  outcomes = { collapse = "The lake has been fished out.", sustained = "The lake has lasted to the end." },
})

return fishery
