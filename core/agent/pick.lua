-- From the decider's answer to the move that is made: a close call goes to the arbiter, a strong ranking may overrule,
-- and now and then another move is explored.
local keys = require("keys")

local pick = {}

-- So that 0.5 leads 0.4 by 0.1, as it does on paper.
local SLACK = 1e-9

---The likeliest option other than `name`.
---@param probabilities table<string, number>
---@param name? string
---@return string? rival, number? lead of `name` over it
function pick.rival(probabilities, name)
  local rival
  for other, p in pairs(probabilities) do
    local best = probabilities[rival]
    if other ~= name and (not rival or p > best or p == best and other < rival) then rival = other end
  end
  return rival, rival and probabilities[name] and probabilities[name] - probabilities[rival]
end

---@param a Agent
---@param req agent.Request
---@param decision agent.Decision
---@return string? runner_up if the arbiter prefers it
local function arbitrate(a, req, decision)
  local second, lead = pick.rival(decision.probabilities, decision.verb)
  if not (second and lead and lead < a.rules.close - SLACK and a.world.arbiter and a:writer()) then return nil end
  if decision.options and decision.options[second] == nil then return nil end
  local ok, reply = pcall(function() return a:chat(req, a.world.arbiter(a, req, decision.verb, second)) end)
  return ok and string.match(string.lower(reply), "[a-z_]+") == string.lower(second) and second or nil
end

---@param a Agent
---@param ranking agent.Ranking
---@param decision agent.Decision
---@return string? challenger if the ranking is far enough ahead, and the decider unsure enough
local function overrule(a, ranking, decision)
  local rules = a.rules
  local function rated(name) return decision.probabilities[name] or 0 end
  local best, challenger, chosen
  for _, move in ipairs(ranking) do
    if move.name == decision.verb then chosen = move end
    -- Without `allowed` all the tools are ranked, and the question says which of them are open.
    if not rules.jev_only[move.name] and (a.world.allowed or decision.options[move.name] ~= nil) then
      best, challenger = best or move, challenger or move
      if best.p - move.p <= rules.tie + SLACK and rated(move.name) > rated(challenger.name) then challenger = move end
    end
  end
  if not (chosen and challenger) or chosen == challenger or rated(chosen.name) >= rules.jev_sure then return nil end
  return challenger.p - chosen.p >= rules.margin - SLACK and challenger.name or nil
end

---@param a Agent
---@param req agent.Request
---@param decision agent.Decision
---@return string? explored, number propensity
local function explore(a, req, decision)
  local rate, reserved = a.env.explore or 0, a.rules.jev_only
  if rate <= 0 or reserved[decision.verb] then return nil, 1 end
  local open = {}
  local function offer(name) open[name] = name ~= decision.verb and not reserved[name] or nil end
  for name in pairs(decision.options or {}) do
    offer(name)
  end
  for _, name in ipairs(req.held or {}) do
    offer(name)
  end
  local pool, random = keys.sorted(open), a.env.random or math.random
  if not pool[1] then return nil, 1 end
  if random() >= rate then return nil, 1 - rate end
  return pool[math.floor(random() * #pool) + 1], rate / #pool
end

---Sets the decision's `verb`, `how` and `propensity`.
---@param a Agent
---@param req agent.Request
---@param decision agent.Decision whose verb is so far the decider's choice
---@param ranking? agent.Ranking one that may overrule the decider
function pick.settle(a, req, decision, ranking)
  local function change(verb, how)
    if verb then
      decision.verb, decision.how = verb, how
    end
  end
  change(arbitrate(a, req, decision), "arbiter")
  if ranking and decision.how == "jev" then change(overrule(a, ranking, decision), "tabpfn") end
  local explored, propensity = explore(a, req, decision)
  change(explored, "explore")
  decision.propensity = propensity
end

return pick
