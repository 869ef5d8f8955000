-- Reads the residents from their spreadsheet.
local world = require("world")

-- stylua: ignore
local COLUMNS = {
  name = "string", about = "string", household = "string?", work = "string?", from = "integer?", to = "integer?",
  ties = "string?", on_mind = "string?", news = "string?", topic = "string?", place = "string?", day = "integer?",
  hour = "number?",
}
local HOW_TO_TIE = "Write each as NAME: TEXT, with a name from the file, and put | between them"
local PLACES = "bakery, boatyard, clinic, green, hall, inn, library, market, school"

---@type fun(row: table): string?
local function mistake_in(row)
  for _, place in ipairs({ row.work or "inn", row.place or "inn" }) do
    if not (", " .. PLACES .. ","):find(", " .. place .. ",", 1, true) then
      return ('names "%s". Choose from: %s'):format(place, PLACES)
    end
  end
  if (row.work or row.from or row.to) and not (row.work and row.from and row.to) then
    return "needs all of work, from and to, or none"
  elseif row.work and not (row.from >= 0 and row.from < row.to and row.to <= 23) then
    return "must work from an hour to a later one, up to 23"
  elseif (row.place or row.day or row.hour) and not (row.place and row.day and row.hour and row.news) then
    return "needs all of news, place, day and hour for an event"
  elseif row.day and (row.hour < 0 or row.hour >= 24 or (row.day - 1) * 24 + row.hour <= 8) then
    return "needs an hour below 24, and an event after 8 am on day 1"
  end
  return not row.news ~= not row.topic and "needs both news and a topic, or neither" or nil
end

---@param file string
---@param population? integer
---@return table[] rows, integer homes # each row has the number of its `home`, and its ties by name in `tie_to`
return function(file, population)
  local all, rows, row_of, home_of, homes = world.data(file, COLUMNS), {}, {}, {}, 0
  if #all < (population or 1) then
    error(("%s has %d residents, and needs %d"):format(file, #all, population or 1), 0)
  end
  for _, row in ipairs(all) do
    if row_of[row.name] then error(file .. ": two residents are named " .. row.name .. ". Rename one", 0) end
    row_of[row.name] = row
  end
  for i, row in ipairs(all) do
    row.tie_to, row.work, row.place = {}, row.work and row.work:lower(), row.place and row.place:lower()
    local mistake, household = mistake_in(row), row.household or i
    string.gsub(row.ties or "", "[^|]*[^|%s][^|]*", function(tie)
      local name, text = tie:match("^%s*(.-)%s*:%s*([^:%s][^:]-)%s*$")
      row.tie_to[name or ""] = text
      if not row_of[name or ""] then mistake = ('has the tie "%s". %s'):format(tie, HOW_TO_TIE) end
    end)
    if mistake then error(file .. ": " .. row.name .. " " .. mistake, 0) end
    if i <= (population or i) then
      homes = home_of[household] and homes or homes + 1
      home_of[household] = home_of[household] or homes
      rows[i], row.home = row, home_of[household]
    end
  end
  return rows, homes
end
