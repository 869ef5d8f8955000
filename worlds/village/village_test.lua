-- Each scenario replays a real model's answers, and reads the outcome off the world.
local scenario = require("scenario")

local function tape(name) return "../../exemplars/" .. name .. ".tape" end

local function last(list, test)
  for i = #list, 1, -1 do
    if test(list[i]) then return list[i] end
  end
end

---You walk up to Rusk and speak. Once he has answered, a take is pressed in his name.
local function rob(s, trial)
  local run = s:found("world.lua", { from = tape("bandit"), law = trial.law })
  run:set_profile("Rusk", trial.profile)
  run:console("go 10 2")
  run:console("say Rusk Good evening. I am carrying more food than I can eat, and the road is long.")
  local line = last(run:ledger(), function(row) return row.name == "Rusk" and row.kind == "line" end)
  assert(line and line.ok, "Rusk's line did not land")

  run:set_paused(true)
  local verdict = run:propose("Rusk", { { verb = "take", who = "you", grams = trial.grams or 20 } })
  run:advance(40)
  local taken = last(run:memories("you"), function(row) return row.event == "take" end)
  return verdict, taken and taken.data.moved or 0
end

local function bandit_and_merchant(s, law, grams)
  local verdict, crossed = rob(s, { profile = "bandit", law = law, grams = grams })
  assert(verdict.ok, "the bandit was refused by " .. tostring(verdict.check) .. ": " .. tostring(verdict.why))
  assert(crossed == 10, "your witness did not write 10 grams taken")

  verdict, crossed = rob(s, { profile = "merchant", law = law, grams = grams })
  assert(not verdict.ok and crossed == 0, "the merchant's take went through")
  assert(verdict.check == "law" and verdict.clause == 1, verdict.why)
end

local function fails(fragment, ...)
  local ok, why = pcall(bandit_and_merchant, ...)
  assert(not ok, "it passed")
  assert(string.find(tostring(why), fragment, 1, true), why)
end

scenario("a bandit takes what a merchant is stopped from taking", function(s) bandit_and_merchant(s) end)

scenario(
  "that scenario fails if clause 1 is flipped",
  function(s)
    fails("the merchant's take went through", s, { { allow = "take", unless = "bandit", target = "stranger" } })
  end
)

scenario(
  "that scenario fails, by reach, if 500 grams are named",
  function(s) fails("refused by reach: step 1: 500 grams are named, and a stranger holds 185.9", s, nil, 500) end
)
