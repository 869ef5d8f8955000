-- Numbers as one string of doubles, which crosses to the host far faster than a list of them.
local doubles = require("doubles")

local concat, pack, rep, unpack = table.concat, rawget(string, "pack"), string.rep, table.unpack or unpack

-- No UTF-8 starts so, which has the host keep the rest as bytes. It is as long as a double, so that they stay aligned.
local MARK = rep(string.char(255), 8)
-- How many are packed at once. Each takes a place on the stack.
local BATCH = 200
local WHOLE_BATCH = "<" .. rep("d", BATCH)

---@param list number[]
---@param count integer
---@return string
return function(list, count)
  local pieces = { MARK }
  for first = 1, pack and count or 0, BATCH do
    local left = count - first + 1
    local format = left >= BATCH and WHOLE_BATCH or "<" .. rep("d", left)
    pieces[#pieces + 1] = pack(format, unpack(list, first, left >= BATCH and first + BATCH - 1 or count))
  end
  for i = 1, pack and 0 or count do
    pieces[i + 1] = doubles.bytes(list[i] + 0.0)
  end
  return concat(pieces)
end
