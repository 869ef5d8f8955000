-- Reads a tape for a run with no host. docs/formats.md says what one holds.
local faults = require("sandbox.faults")
local json = require("json")
local numbers = require("numbers")

---@class Tape
---@field header table
---@field inputs table<integer, table[]> by tick
---@field timeline table<integer, table[]> the askings and landings of each tick, in order
---@field last_tick integer

local NEWEST_VERSION = 2

---@param text string
---@return Tape
return function(text)
  local header = json.decode(string.match(text, "^%s*([^\n]*)"))
  if type(header) ~= "table" or header.tape ~= "moonvale" or not header.world then
    faults.raise("`tape` must be the text of a world's tape. Make one with moonvale run --live --record, and read it")
  end
  if header.version > NEWEST_VERSION then faults.raise("this tape is from a newer Moonvale. Upgrade to play it") end
  local tape, is_asked, number, at = { header = header, inputs = {}, timeline = {}, last_tick = 0 }, {}, 0, 1
  while at <= #text do
    local stop = string.find(text, "\n", at, true) or #text + 1
    local line = string.sub(text, at, stop - 1)
    local record = json.decode(string.find(line, "%S") and line or "{}")
    number, at = number + 1, stop + 1
    -- A kill can leave half a line, but only at the very end and with no line break after it.
    if not record and stop > #text then break end
    if type(record) ~= "table" then
      faults.raise("line " .. numbers.text(number) .. " of the tape is damaged. Restore it, or record it again")
    end
    -- What was in flight when a run stopped is asked again when it goes on.
    local is_first_ask = record.type == "ask" and not is_asked[record.seq]
    local lists = record.type == "input" and tape.inputs or (is_first_ask or record.type == "landing") and tape.timeline
    if is_first_ask then is_asked[record.seq] = true end
    if lists then
      lists[record.tick] = lists[record.tick] or {}
      table.insert(lists[record.tick], record)
    end
    tape.last_tick = math.max(tape.last_tick, record.tick or 0)
  end
  return tape
end
