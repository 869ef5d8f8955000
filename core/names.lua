-- When two names are the same, and which of several a typed name means. src/names.ts is this rule for the host.
local concat, find, upper = table.concat, string.find, string.upper

local names = {}

-- Only such a name needs Unicode's tables, so most worlds never load them.
local NOT_ASCII = "[^ -~]"

---What is left of a name without its case or its encoding. Two names are the same if this is.
---@param name string
---@return string
function names.folded(name) return find(name, NOT_ASCII) and require("unicode").folded(name) or upper(name) end

---A name folded, and without its accents. All that a typed name may mean share this with it.
---@param name string
---@return string
function names.unaccented(name) return find(name, NOT_ASCII) and require("unicode").unaccented(name) or upper(name) end

---@generic T
---@param all T[]
---@param name_of fun(each: T): string
---@param wanted string
---@param form? fun(name: string): string
---@return T[]? found nil if there are none
local function having(all, name_of, wanted, form)
  local found
  for i = 1, #all do
    local name = name_of(all[i])
    if (form and form(name) or name) == wanted then
      found = found or {}
      found[#found + 1] = all[i]
    end
  end
  return found
end

---All that `typed` may mean: those spelt exactly so; or else those of the same name; or else those whose name it is
---with the accents left out. A wrong accent matches nothing.
---@generic T
---@param typed string
---@param all T[]
---@param name_of fun(each: T): string
---@return T[]
function names.matching(typed, all, name_of)
  local exact = having(all, name_of, typed)
  if exact then return exact end
  local key = names.folded(typed)
  return having(all, name_of, key, names.folded) or having(all, name_of, key, names.unaccented) or {}
end

---Why a name that could mean several is refused.
---@generic T
---@param typed string
---@param found T[]
---@param name_of fun(each: T): string
---@return string
function names.ambiguity(typed, found, name_of)
  local candidates = {}
  for i, each in ipairs(found) do
    candidates[i] = '"' .. name_of(each) .. '"'
  end
  return '"' .. typed .. '" could be ' .. concat(candidates, " or ") .. ". Spell it exactly"
end

return names
