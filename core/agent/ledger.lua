-- The day's TabPFN tokens, kept in Tablua's database, so that the daily cap holds across runs and processes.
--
--   learn.new({ tablua = t, tabpfn = port, memory = require("agent.ledger").new(t) })
local ledger = {}

local ADD = [[insert into tablua_spending ("day", "checkpoint", tokens) values (?, ?, ?)
  on conflict ("day", "checkpoint") do update set tokens = tablua_spending.tokens + excluded.tokens]]
local TOTAL = 'select sum(tokens) as tokens from tablua_spending where "day" = ?'

---@param t Tablua whose clock says what day it is
---@return agent.Ledger
function ledger.new(t)
  local function today() return string.sub(t.clock(), 1, #"YYYY-MM-DD") end
  return {
    called = function(_, checkpoint, tokens) t:send(ADD, { today(), checkpoint, tokens }) end,
    tokens_today = function() return t.db:exec(TOTAL, { today() })[1].tokens or 0 end,
  }
end

return ledger
