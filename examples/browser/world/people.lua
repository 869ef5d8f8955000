-- The villagers: who they are, how they spend a day, and what they say when no model speaks for them.
local quest = require("quest")

local people = {}

-- Each block of a day is its hour, its activity and its place.
local VILLAGERS = {
  Maren = {
    persona = "Maren keeps the harbour light. She is old, brisk and kind, and her knees are bad.",
    day = { { 7, "work", "pier" }, { 17, "watch", "lookout" }, { 21, "rest", "inn" }, { 23, "sleep", "cottage" } },
    lines = {
      stranger = "The ferry can't find the pier without a light, and my knees are done. Will you help?",
      oil = "Oil first. Tobin has some at his stall.",
      lantern = "Young Pip ran off with my lantern. Ask nicely.",
      signal = "Now raise it where the ferry can see you. The trees hide this spot.",
      done = "There she comes. You'd make a fair keeper.",
    },
  },
  Tobin = {
    persona = "Tobin is a cheerful stallholder. He sells lamp oil for 5 coins and buns for 1, and pays 2 for a shell.",
    day = { { 8, "work", "stall" }, { 20, "rest", "inn" }, { 22, "sleep", "shop door" } },
    lines = {
      usual = "Oil, buns, and a fair price for shells!",
      oil = "Oil is five coins. Short? I pay two for a shell off the beach.",
    },
  },
  Pip = {
    persona = "Pip is nine, hunts crabs, and is cheeky but good-hearted.",
    day = { { 8, "play", "square" }, { 17, "play", "beach" }, { 19, "play", "square" }, { 21, "sleep", "net loft" } },
    lines = {
      usual = "I've caught six crabs. One of them caught me.",
      lantern = "I only borrowed it, for the crabs. Here, don't tell Maren.",
    },
  },
  Odo = {
    persona = "Odo is a gloomy fisherman who expects bad weather.",
    day = { { 5, "work", "pier" }, { 18, "rest", "square" }, { 20, "rest", "inn" }, { 22, "sleep", "net loft" } },
    lines = { usual = "Fog by midnight, mark me.", signal = "Try the end of the pier. Nothing in the way there." },
  },
}

-- A small model may talk and talk and never act, and the quest must go on.
local MOST_ANSWERS_BEFORE_DEED = 2

---@type fun(me: Body, w: World)
local function converse(me, w)
  local you, deed = w:body("you"), quest.deed_of(me, w)
  local owes_answer = you ~= nil and w:addressed(me) == you
  if owes_answer and w.params.scripted then
    local lines = VILLAGERS[me.name].lines
    local line = { verb = "say", to = you, text = lines[w.state.stage] or lines.usual }
    w:give_plan(me, { line, deed and { verb = deed, who = you } })
  elseif deed and me.owed_answer and not owes_answer and not w.params.scripted then
    me.answers = me.answers + 1
    if me.answers >= MOST_ANSWERS_BEFORE_DEED then w:give_plan(me, { { verb = deed, who = you } }) end
  end
  me.owed_answer = owes_answer
end

---@type fun(me: Body, w: World)
local function run_about(me, w)
  local to = { x = me.x + math.random(-1, 1), y = me.y + math.random(-1, 1) }
  if w:inside(to) and w:place_of(to) == w:place_of(me) then w:place(me, to) end
end

---@param harbour WorldBuilder
function people.declare(harbour)
  for _, verb in ipairs({
    { name = "work", activity = "working" },
    { name = "watch", activity = "watching the sea" },
    { name = "rest", activity = "resting" },
    { name = "play", activity = "playing", run = run_about },
    { name = "sleep", activity = "asleep", asleep = true },
  }) do
    verb.ticks, verb.interruptible = 30, true
    harbour:verb(verb)
  end

  harbour:kind({
    name = "villager",
    sight = 5,
    verbs = { "GO_TO", "say", "work", "watch", "rest", "play", "sleep", "ask_for_help", "hand_over_lantern" },
    state = { owed_answer = false, answers = 0 },
    hidden = { "owed_answer", "answers" },
    view = quest.view,
    tick = converse,
  })
end

---@param w World
---@param name string
function people.spawn(w, name)
  local villager, blocks = VILLAGERS[name], {}
  for i, block in ipairs(villager.day) do
    blocks[i] = { hour = block[1], activity = block[2], place = block[3] }
  end
  local first_place = w:nearest({ x = 0, y = 0 }, blocks[1].place)
  w:set_schedule(w:spawn("villager", { name = name, persona = villager.persona }, first_place), blocks)
end

return people
