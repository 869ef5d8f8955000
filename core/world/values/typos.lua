-- Catches typos where any name is allowed: in a body's fields, and in its profile.
local faults = require("sandbox.faults")
local keys = require("keys")

local byte, find, lower, sub = string.byte, string.find, string.lower, string.sub

local typos = {}

local SHORTEST = 4

---Whether two words differ only by case, by a letter added or changed, or by two that are swapped. Short words, and
---those that differ in a digit or in their last letter, come in honest sets: `vx` and `vy`, `team_a` and `team_b`.
---@param a string
---@param b string
---@return boolean
local function is_typo(a, b)
  if #a > #b then return is_typo(b, a) end
  if a == b or #b < SHORTEST or #b - #a > 1 then return false end
  a, b = lower(a), lower(b)
  if a == b then return true end
  local at = 1
  while byte(a, at) == byte(b, at) do
    at = at + 1
  end
  if not find(sub(b, at, at), "%a") then return false end
  if #a < #b then return sub(a, at) == sub(b, at + 1) end
  if sub(a, at + 1) == sub(b, at + 1) then return at < #a and #a > SHORTEST end
  return sub(a, at, at + 1) == string.reverse(sub(b, at, at + 1)) and sub(a, at + 2) == sub(b, at + 2)
end

---@param word any
---@param names string[]
---@return string?
local function meant_by(word, names)
  for _, name in ipairs(type(word) == "string" and names or {}) do
    if is_typo(word, name) then return name end
  end
end

typos.meant_by = meant_by

---The `__newindex` of a kind's bodies. Each name is looked at once.
---@param kind Kind
---@param reserved table<string, any> the fields that any body may have
---@return fun(body: Body, key: any, value: any)? guard
function typos.field_guard(kind, reserved)
  -- Luerl as it comes, the only Lua with no `xpcall`, has a `rawset` that crashes on a name.
  if not xpcall then return nil end
  local sound = {}
  return function(body, key, value)
    if not sound[key] then
      local is_own = kind.state[key] ~= nil or reserved[key] or type(key) ~= "string" or sub(key, 1, 1) == "_"
      local meant = not is_own and meant_by(key, kind.state_names)
      if meant then
        local advice = 'Did you mean "' .. meant .. "\"? If not, declare it in the kind's state"
        faults.raise('a body of kind "' .. kind.name .. '" has no "' .. key .. '". ' .. advice)
      end
      sound[key] = type(key) == "string" or nil
    end
    rawset(body, key, value)
  end
end

---A profile that the law does not name is bound as anyone is, so a misspelt one would quietly change who may do what.
---@param profile string
---@param named table<string, true> those in the law
function typos.check_profile(profile, named)
  local meant = not named[profile] and meant_by(profile, keys.sorted(named))
  if meant then
    local advice = "Spell them alike, or name both in the law"
    faults.raise("this body's profile is \"" .. profile .. '", and the law speaks of "' .. meant .. '". ' .. advice)
  end
end

return typos
