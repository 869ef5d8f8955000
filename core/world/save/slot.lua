-- A whole save, as the host reads and writes it (src/run/save.ts), for a Lua program with no host. What such a program
-- has no use for, such as the ledger, is carried from the save that it loaded to the next that it makes.
local Body = require("world.values.body")
local codec = require("codec")
local copy = require("world.values.copy")
local keys = require("keys")

local byte, floor = string.byte, math.floor

local slot = {}

local MARK, VERSION, CHECKSUM_BYTES = "moonvale save", 2, 4
local NONE = {}

---@return integer[] xor of each two numbers below 16, at 16 times the one plus the other
local function nibble_table()
  local xor = { [0] = 0 }
  for i = 1, 255 do
    local a, b = floor(i / 16), i % 16
    xor[i] = 2 * xor[16 * floor(a / 2) + floor(b / 2)] + (a + b) % 2
  end
  return xor
end

---FNV-1a, on the halves of its word, since not every Lua has bits or integers past 2^31.
---@param bytes string
---@return string
local function checksum(bytes)
  local xor, high, low = nibble_table(), 33052, 40389
  for at = 1, #bytes do
    local a, b = low % 256, byte(bytes, at)
    local a_low, b_low = a % 16, b % 16
    local mixed = 16 * xor[a - a_low + floor(b / 16)] + xor[16 * a_low + b_low]
    local product = (low - a + mixed) * 403
    high, low = (high * 403 + floor(product / 65536) + mixed * 256) % 65536, product % 65536
  end
  return string.char(low % 256, floor(low / 256), high % 256, floor(high / 256))
end

---@param bytes string
---@return table contents
function slot.open(bytes)
  local body = string.sub(bytes, 1, -CHECKSUM_BYTES - 1)
  -- The earliest saves have no checksum. One that is wrong stays on the end, where the codec refuses it.
  local is_checked = checksum(body) == string.sub(bytes, -CHECKSUM_BYTES)
  local is_decoded, marked = pcall(codec.decode, is_checked and body or bytes)
  if not (is_decoded and type(marked) == "table" and marked[1] == MARK and type(marked[3]) == "table") then
    error("this is not a whole Moonvale save: it is cut short, damaged, or some other file", 0)
  end
  if marked[2] > VERSION then error("this save is from a newer Moonvale. Upgrade to load it", 0) end
  return marked[3]
end

---@param run Run
---@param earlier table[] the members of the save that it came from
---@return table[]
local function members_of(run, earlier)
  local by_id, members = {}, {}
  for _, member in ipairs(earlier) do
    by_id[member.id] = { id = member.id, name = member.name, alive = false, has_persona = member.has_persona }
  end
  for id, body in next, run.by_id do
    if body._known then
      by_id[id] = { id = id, name = Body.name(body), alive = body.alive, has_persona = body.persona ~= nil }
      by_id[id].mind, by_id[id].player, by_id[id].away = body.mind, body.player, body.away
    end
  end
  for i, id in ipairs(keys.sorted(by_id)) do
    members[i] = by_id[id]
  end
  return members
end

---@param run Run
---@param given table its `seed`, `params` and `law`, and any other contents
---@return string bytes
function slot.write(run, given)
  local contents = copy.shallow(given)
  contents.snapshot, contents.members = run:snapshot(), members_of(run, given.members or NONE)
  contents.departed, contents.lastBody = nil, run.next_id - 1
  contents.rows, contents.ledger, contents.minds = given.rows or NONE, given.ledger or NONE, given.minds or NONE
  -- An empty table would be written as a list.
  contents.params = next(given.params) and given.params or codec.decode("{0;")
  local body = codec.encode({ MARK, VERSION, contents })
  return body .. checksum(body)
end

return slot
