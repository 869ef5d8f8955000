-- Which parts of a mind a world has. Some keep facts in the world, so they are settled as it is compiled.
local expect = require("world.values.expect")
local faults = require("sandbox.faults")

local USUAL = {
  situation = true,
  background = true,
  memory = true,
  talk = true,
  reflection = true,
  plan = true,
  notes = false,
  schedule = false,
  conversation = false,
  ties = false,
}

---@param given? table `parts` of `world.new`
---@param place Place
---@return table<string, boolean|"words"> parts every one, by name
return function(given, place)
  local rules, parts = {}, {}
  given = given or {}
  for name, is_on in next, USUAL do
    rules[name], parts[name] = "boolean?", is_on
  end
  rules.notes = "boolean|string?"
  expect.keys("parts", given, rules, place)
  if type(given.notes) == "string" and given.notes ~= "words" then
    faults.raise('parts: notes must be true, false or "words", and got ' .. expect.show(given.notes), place, "notes")
  end
  -- A plan would take the place of every block.
  parts.plan = not given.schedule
  for name, value in next, given do
    parts[name] = value
  end
  return parts
end
