-- Who arrives: the people of a roll, and you.
local world = require("world")

local rules = require("rules")

local people = {}

local ROLLS = { ["24"] = "configs/village/roll-24.json", ["3"] = "configs/village/roll-3.json" }
local PERSON =
  { name = "string", profile = "string", x = "integer", y = "integer", store = "size", persona = "string?" }

---A home that lies beyond a smaller ground is wrapped onto it.
---@param w World
---@param person table
local function house(w, person)
  w:spawn("person", {
    name = person.name,
    profile = string.lower(person.profile),
    persona = person.persona,
    store = math.min(person.store, rules.body.full_grams),
    x = person.x % w.width,
    y = person.y % w.height,
    facing = math.random(4),
  })
end

---The roll over again as often as it takes, under numbered names and with homes anywhere.
---@param w World
---@param roll table[]
---@param count integer
local function house_many(w, roll, count)
  for i = 0, count - 1 do
    local model, round = roll[i % #roll + 1], math.floor(i / #roll)
    local name = round == 0 and model.name or model.name .. tostring(round + 1)
    house(w, {
      name = name,
      profile = model.profile,
      persona = round > 0 and model.persona and name .. " takes after " .. model.name .. ". " .. model.persona
        or model.persona,
      store = model.store,
      x = math.random(0, w.width - 1),
      y = math.random(0, w.height - 1),
    })
  end
end

---@param w World
function people.arrive(w)
  local roll = world.data(ROLLS[w.params.roll] or w.params.roll)
  if type(roll) ~= "table" or not roll[1] then error(w.params.roll .. " must be a list of one or more people") end
  for i, person in ipairs(roll) do
    world.expect("person " .. tostring(i), person, PERSON)
  end
  if w.params.people then return house_many(w, roll, w.params.people) end
  for _, person in ipairs(roll) do
    house(w, person)
  end
end

---@param w World
---@return Body
function people.you(w)
  return w:spawn("person", {
    name = "you",
    called = "a stranger",
    profile = "stranger",
    store = w.params.carrying,
    x = rules.you.x % w.width,
    y = rules.you.y % w.height,
  })
end

return people
