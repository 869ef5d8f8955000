-- The "did you mean" of error messages.
local byte, lower, concat, min, max = string.byte, string.lower, table.concat, math.min, math.max

local spelling = {}

local MOST_LISTED = 12
local LONGEST_WORD = 64

---Edits between two words, where swapping neighbours is one edit.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local older, old = {}, {}
  for j = 0, #b do
    old[j] = j
  end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      row[j] = min(old[j] + 1, row[j - 1] + 1, old[j - 1] + (byte(a, i) == byte(b, j) and 0 or 1))
      if i > 1 and j > 1 and byte(a, i) == byte(b, j - 1) and byte(a, i - 1) == byte(b, j) then
        row[j] = min(row[j], older[j - 2] + 1)
      end
    end
    older, old = old, row
  end
  return old[#b]
end

---A sentence that offers the nearest of `choices`, or lists them when none is near.
---@param word any
---@param choices string[]
---@return string
function spelling.hint(word, choices)
  if #choices == 0 then return "There are none." end
  if type(word) == "string" and #word <= LONGEST_WORD then
    local best, fewest = nil, max(2, #word / 3) + 1
    for _, choice in ipairs(choices) do
      local edits = distance(lower(word), lower(choice))
      if edits < fewest and edits < #choice then
        best, fewest = choice, edits
      end
    end
    if best then return 'Did you mean "' .. best .. '"?' end
  end
  local listed = concat(choices, ", ", 1, min(#choices, MOST_LISTED))
  return "Choose from: " .. listed .. (#choices > MOST_LISTED and ", and more." or ".")
end

return spelling
