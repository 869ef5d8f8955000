-- The rows of a run with no host. They are those that the host writes, and are recalled by recency and weight alone.
local Thought = require("mind.thought")
local plain = require("world.values.copy")

---@class Memory
---@field count integer how many rows have been written, which numbers the next
---@field streams table<integer, Row[]> by body, oldest first
local Memory = {}
Memory.__index = Memory

---@param saved? table
---@return Memory
function Memory.new(saved) return setmetatable(saved or { count = 0, streams = {} }, Memory) end

---@param body integer
---@return Row[]
function Memory:of(body) return self.streams[body] or {} end

---@param row table all but its id
function Memory:add(row)
  self.count = self.count + 1
  row.id, self.streams[row.body] = self.count, self:of(row.body)
  table.insert(self.streams[row.body], row)
end

---@param event Event
function Memory:witness(event)
  local speech = event.speech
  for i, body in ipairs(event.audience) do
    local row = { tick = event.tick, body = body, event = event.name, text = event.text, about = event.about }
    row.kind = body == event.by and "did" or speech and "heard" or "saw"
    row.weight, row.said_by, row.data = speech and speech.weights[i] or event.weight, speech and event.by, event.data
    row.words = speech and string.match(event.text, '"([^"]*)"$')
    self:add(row)
  end
end

---Adds what a body has concluded. It is about all those whom its evidence is about.
---@param row table with `tick`, `body`, `event`, `text` and `weight`
---@param evidence integer[]
function Memory:conclude(row, evidence)
  local is_cited, is_about = {}, {}
  row.kind, row.about, row.evidence = "reflected", {}, {}
  for _, id in ipairs(evidence) do
    is_cited[id] = true
  end
  for _, earlier in ipairs(self:of(row.body)) do
    if is_cited[earlier.id] then table.insert(row.evidence, earlier.id) end
    for _, body in ipairs(is_cited[earlier.id] and earlier.about or {}) do
      if not is_about[body] then table.insert(row.about, body) end
      is_about[body] = true
    end
  end
  self:add(row)
end

---@param query Query
---@return fun(row: Row): boolean
local function fitting(query)
  local texts, events = plain.set(query.except or {}), plain.set(query.except_events or {})
  local between, not_said = query.between, query.not_said
  return function(row)
    local to = row.about[1]
    local is_between = row.said_by == between and (to or row.body) == row.body
      or row.said_by == row.body and to == between
    return row.tick < (query.before or math.huge)
      and not (texts[row.text] or events[row.event])
      and not (not_said and row.said_by == not_said.by and row.tick < not_said.before)
      and (not between or is_between)
      and (not query.conversation or row.said_by ~= nil and (row.data or {}).conversation == query.conversation)
  end
end

---@param asking { body: integer, tick: integer, rows: integer } it sees only the rows that there were then
---@param query Query
---@param settings table
---@return Recalled[]
function Memory:recall(asking, query, settings)
  local stream, found, fits = self:of(asking.body), {}, fitting(query)
  for at = asking.rows, 1, -1 do
    local row = stream[at]
    if #found == query.latest or row.tick < (query.since or 0) then break end
    if fits(row) then
      local recency, weight = 0.5 ^ ((asking.tick - row.tick) / settings.recall_half_life_ticks), row.weight / 10
      local score = settings.recall_recency * recency + settings.recall_weight * weight
      found[#found + 1] = { row = row, recency = recency, weight = weight, relevance = 0, score = score }
    end
  end
  if query.count then return Thought.best(found, query.count) end
  table.sort(found, function(a, b) return a.row.id < b.row.id end)
  return found
end

return Memory
