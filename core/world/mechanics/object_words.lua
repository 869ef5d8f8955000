-- An object's state in words, for a prompt and for an onlooker.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local keys = require("keys")
local numbers = require("numbers")

local object_words = {}

-- What a door is when a field of its own is false. That it is not locked goes without saying.
local DOOR_IS = { open = "closed", locked = "" }

---@param key string
---@param value boolean|number|string
---@return string
local function phrase_of(key, value)
  local words = string.gsub(key, "_", " ")
  if type(value) == "boolean" then return value and words or "not " .. words end
  local text = type(value) == "number" and numbers.text(value, 6) or value --[[@as string]]
  return key == "is" and text or words .. " " .. text
end

---@param landmark Landmark
---@return string words such as "lit, logs 3"; empty if it has no state to show
function object_words.state(landmark)
  local phrases, hidden = {}, copy.set(expect.list_of(landmark.declared.hidden))
  for _, key in ipairs(keys.sorted(landmark.state)) do
    local value = landmark.object[key]
    local phrase = landmark.sort == "door" and value == false and DOOR_IS[key] or phrase_of(key, value)
    if phrase ~= "" and not hidden[key] then phrases[#phrases + 1] = phrase end
  end
  return table.concat(phrases, ", ")
end

return object_words
