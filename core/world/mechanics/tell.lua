-- Adds a sentence to what a mind is told.

---@param reading table
---@param opening string
---@param parts? string[] listed after the opening; with an empty list, nothing is said
return function(reading, opening, parts)
  if parts and not parts[1] then return end
  local sentence = opening .. table.concat(parts or {}, "; ") .. "."
  reading.view = reading.view and reading.view .. " " .. sentence or sentence
end
