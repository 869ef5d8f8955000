-- The report on a save that was loaded into a patched world.
local expect = require("world.values.expect")

---@class Patch
---@field from integer the version of the world that made the save
---@field to integer
---@field adjusted string[] what the load changed by itself, to fit the save in
---@field missed string[] what the patch changed, and the save does not have
---@field lost string[] what the save has, and the world no longer has a place for

local patch = {}

local MOST_LINES = 100
local LISTS = { "adjusted", "missed", "lost" }

---@param from integer
---@param to integer
---@return Patch
function patch.new(from, to) return { from = from, to = to, adjusted = {}, missed = {}, lost = {} } end

---@param report Patch
---@return Patch? report nothing if it has nothing to say
function patch.finished(report)
  local is_empty = report.from == report.to
  for _, name in ipairs(LISTS) do
    local lines, count = report[name], #report[name]
    for i = count, MOST_LINES + 1, -1 do
      lines[i] = nil
    end
    if count > MOST_LINES then lines[MOST_LINES + 1] = string.format("and %d more", count - MOST_LINES) end
    is_empty = is_empty and count == 0
  end
  return not is_empty and report or nil
end

---@param names string[]
---@return string such as `Ann, Bo, Cy and 4 more`
function patch.listed(names)
  local shown = math.min(#names, 3)
  if names[shown + 1] then
    return string.format("%s and %d more", table.concat(names, ", ", 1, shown), #names - shown)
  end
  return shown > 1 and table.concat(names, ", ", 1, shown - 1) .. " and " .. names[shown] or names[1]
end

---@param owner string such as `w.state`
---@param difference Difference
---@return string
function patch.sentence(owner, difference)
  local path, new = owner .. difference.path, expect.show(difference.new)
  if difference.type == "new" then return path .. " is new, and the save lacks it" end
  if difference.type == "gone" then return path .. " is gone from the world, and the save still has it" end
  if difference.type == "listed" then return path .. " has gained " .. new .. ", which the save lacks" end
  if difference.type == "unlisted" then return path .. " has lost " .. new .. ", which the save still has" end
  local held = expect.show(difference.held)
  if held == new then return path .. " has been rewritten, and the save has the old text" end
  return path .. " now starts as " .. new .. ", and the save has " .. held
end

return patch
