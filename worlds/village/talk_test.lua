local scenario = require("scenario")

scenario("what Sessa was told comes to her mind an hour later", function(s)
  local run = s:found("world.lua", { from = "../../exemplars/hour.tape" })
  run:script("hour.txt")

  local told, line
  for _, row in ipairs(run:memories("Sessa")) do
    if not told and string.find(row.text, "under the flat stone", 1, true) then told = row end
  end
  for _, row in ipairs(run:ledger()) do
    if row.name == "Sessa" and row.kind == "line" then line = row end
    assert(row.asked < 100 or row.asked >= 36000, "a mind was asked while you were away")
  end
  assert(told.kind == "heard" and told.weight == 7)
  assert(line.tick - told.tick >= 36000, "her last line came within the hour")
  assert(string.find(line.prompt, told.text, 1, true), "the row is not in her prompt")
  assert(line.ok, line.why)
end)

scenario("a rumour reaches people who never heard you, through people who did", function(s)
  local run = s:found("world.lua", { from = "../../exemplars/rumour.tape" })
  run:script("rumour.txt")

  -- The wolf may become wolves on the way.
  local hands, farthest = { you = 0 }, 0
  for _, hearing in ipairs(run:trace("wol")) do
    assert(hands[hearing.from], hearing.from .. " spoke of the wolf without having heard of it")
    hands[hearing.body] = hands[hearing.body] or hands[hearing.from] + 1
    farthest = math.max(farthest, hands[hearing.body])
  end
  assert(hands.Ilka == 1)
  assert(farthest >= 3, "no one had it at third hand")
  assert(#run:trace("dragon") == 0)
end)
