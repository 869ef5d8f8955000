-- Werewolf for seven: two wolves, a seer and four villagers. Only a body's own view tells it a role.
local world = require("world")

local ROLES = { "wolf", "wolf", "seer", "villager", "villager", "villager", "villager" }
local PLAYERS = {
  { name = "Anse", persona = "Anse is blunt and quick to accuse." },
  { name = "Brit", persona = "Brit listens first and speaks last." },
  { name = "Cole", persona = "Cole jokes when he is nervous." },
  { name = "Dara", persona = "Dara remembers who said what." },
  { name = "Emil", persona = "Emil follows the crowd." },
  { name = "Fay", persona = "Fay trusts her hunches." },
  { name = "Gus", persona = "Gus distrusts whoever talks most." },
}

local game = world.new({
  name = "werewolf",
  about = "Two of these seven are secretly wolves, and one is a seer. Each night the wolves kill someone, and each "
    .. "day all talk and vote someone out. The village wins when both wolves are dead, and the wolves when they "
    .. "are half of the living.",
  what = "Seven people play werewolf. Each night the two secret wolves kill someone, and each day all vote someone "
    .. "out. The village wins when the wolves are dead, and the wolves win when they are half of the living.",
  space = { type = "aspatial" },
  params = { seat = { default = "Gus", what = "whom you play at the console" } },
  state = { day = 1, phase = "plot", speaker = 0 },
})

---@param w World
---@param test fun(body: Body): boolean
---@return Body[]
local function living(w, test)
  local found = {}
  for _, body in ipairs(w:bodies()) do
    if test(body) then found[#found + 1] = body end
  end
  return found
end

local function is_wolf(body) return body.role == "wolf" end
local function is_seer(body) return body.role == "seer" end
local function is_prey(body) return body.role ~= "wolf" end
local function is_other(other, me) return other ~= me end
local function pick(list) return list[math.random(#list)] end
local function choose(me, _, step) me.choice = step.who end
local function is_partner(other, me) return is_wolf(me) and is_wolf(other) and other ~= me end

local SOMEONE, WORDS = { type = "body", where = is_other }, { type = "text", max = 200 }

game:verb({ name = "say", what = "speak to everyone", speech = true, args = { text = WORDS } })
game:verb({
  name = "whisper",
  what = "send one person a private message",
  speech = true,
  args = { to = SOMEONE, text = WORDS },
  memory = { to = "named" },
})
game:verb({
  name = "plot",
  what = "as a wolf, speak secretly to the other wolf",
  speech = true,
  args = { to = { type = "body", where = is_partner }, text = WORDS },
  when = is_wolf,
  memory = { to = "named" },
})
game:verb({
  name = "vote",
  what = "vote to cast someone out",
  args = { who = SOMEONE },
  run = choose,
  memory = { text = "{me} voted against {who}", weight = 5 },
})
game:verb({
  name = "maul",
  what = "as a wolf, choose tonight's victim",
  args = { who = { type = "body", where = is_prey } },
  when = is_wolf,
  run = choose,
  memory = { text = "{me} chose to maul {who}", weight = 6, to = "me" },
})
game:verb({
  name = "divine",
  what = "as the seer, learn what someone is",
  args = { who = SOMEONE },
  when = is_seer,
  run = function(_, _, step) step.role = step.who.role end,
  memory = { text = "{me} divined that {who} is a {role}", weight = 10, to = "me" },
})

---@param me Body
---@param w World
---@return Body? partner the other wolf, to a wolf
local function partner_of(me, w)
  return living(w, function(other) return is_partner(other, me) end)[1]
end

game:kind({
  name = "player",
  sight = 1,
  turns = true,
  state = { role = "villager", choice = false },
  hidden = { "role", "choice" },
  view = function(me, w)
    local partner = partner_of(me, w)
    return "You are secretly a " .. me.role .. "." .. (partner and " The other wolf is " .. partner.name .. "." or "")
  end,
  habit = function(me, w, question)
    local verb, partner = question.verbs[1], partner_of(me, w)
    local suspect = pick(living(w, function(other) return other ~= me and other ~= partner end))
    if verb == "say" then return { verb = verb, text = "I do not trust " .. suspect.name .. "." } end
    if verb == "plot" then return { verb = verb, to = partner, text = "Let us take " .. suspect.name .. "." } end
    return { verb = verb, who = suspect }
  end,
})

---Whoever was chosen most, with ties settled by lot. It clears the choices.
---@param w World
---@return Body?
local function most_chosen(w)
  local counts, leaders, most = {}, {}, 0
  for _, body in ipairs(w:bodies()) do
    if body.choice then counts[body.choice] = (counts[body.choice] or 0) + 1 end
    body.choice = false
  end
  for body, count in pairs(counts) do
    if count > most then
      leaders, most = {}, count
    end
    if count == most then leaders[#leaders + 1] = body end
  end
  return most > 0 and pick(leaders) or nil
end

---@param w World
---@param fate string
---@return boolean over
local function eliminate(w, fate)
  local victim = most_chosen(w)
  local text = victim and victim.name .. " was " .. fate .. ", and was a " .. victim.role or "No one was " .. fate
  w:event("fate", { text = text, weight = 9, about = victim })
  if victim then w:kill(victim) end
  local wolves = #living(w, is_wolf)
  local outcome = wolves == 0 and "village" or 2 * wolves >= #w:bodies() and "wolves"
  if outcome then w:finish({ outcome = outcome }) end
  return outcome ~= false
end

---@param w World
local function plot(w)
  local wolves = living(w, is_wolf)
  w.state.phase = "plot"
  if wolves[2] then w:ask(wolves, { verbs = "plot", text = "It is night. Tell the other wolf whom to kill." }) end
end

-- What follows each phase, once its answers have been carried out.
local AFTER = {}

function AFTER.plot(w)
  w.state.phase = "night"
  w:ask(living(w, is_wolf), { verbs = "maul", text = "It is night. Whom do you kill?" })
  w:ask(living(w, is_seer), { verbs = "divine", text = "It is night. Whose nature do you look into?" })
end

function AFTER.night(w)
  if eliminate(w, "mauled in the night") then return end
  w.state.phase, w.state.speaker = "talk", 0
  AFTER.talk(w)
end

function AFTER.talk(w)
  w.state.speaker = w.state.speaker + 1
  local speaker = w:bodies()[w.state.speaker]
  if speaker then
    return w:ask(speaker, { verbs = { "say", "whisper" }, text = "It is day. Which of the living is a wolf, and why?" })
  end
  w.state.phase = "vote"
  w:ask(w:bodies(), { verbs = "vote", text = "The talk is over. Whom do you vote out?" })
end

function AFTER.vote(w)
  if eliminate(w, "voted out") then return end
  w.state.day = w.state.day + 1
  plot(w)
end

game:rule({ run = function(w) AFTER[w.state.phase](w) end })

game:setup(function(w)
  local roles = { table.unpack(ROLES) }
  for _, player in ipairs(PLAYERS) do
    w:spawn("player", player).role = table.remove(roles, math.random(#roles))
  end
  plot(w)
end)

game:player(function(w) return w:body(w.params.seat) or error('no one is called "' .. w.params.seat .. '"') end)

game:measure("days", function(w) return w.state.day end)
game:measure("wolves", function(w) return #living(w, is_wolf) end)

game:labels({
  measures = { days = { what = "the day that the game has reached" }, wolves = { what = "those still alive" } },
  state = {
    phase = {
      label = "now",
      values = { plot = "wolves plot", night = "wolves strike", talk = "all talk", vote = "all vote" },
    },
    speaker = { internal = true },
    choice = { label = "has chosen", body = true, internal = true },
  },
  outcomes = { village = "The village wins: both wolves are dead.", wolves = "The wolves win." },
})

return game
