-- Stand-ins for an agent's ports and world, which note how they were called.
local agent = require("agent")

local fakes = {}

---Answers `next` with `choice`, or with the likeliest of `probabilities`.
function fakes.jev(probabilities, choice)
  local jev = { calls = {}, probabilities = probabilities, choice = choice }
  function jev:decide(state, questions)
    table.insert(self.calls, { state = state, questions = questions })
    local best = self.choice
    for name, p in pairs(self.choice and {} or self.probabilities) do
      if not best or p > self.probabilities[best] then best = name end
    end
    return { next = { choice = best, probabilities = self.probabilities, confidence = 0.7 } }, { cost = self.cost }
  end
  return jev
end

---Replies with `reply`, or raises if there is none.
function fakes.mercury(reply)
  local mercury = { calls = {}, reply = reply }
  function mercury:chat(request)
    table.insert(self.calls, request)
    return self.reply or error("mercury is down", 0), { cost = self.cost }
  end
  return mercury
end

---Predicts `chances[move]`, or a half. `failures` says how many more times each method raises.
function fakes.ranker(chances)
  local ranker = { fits = {}, estimates = {}, predictions = {}, failures = {} }
  local function note(method, calls, call)
    table.insert(calls, call)
    if (ranker.failures[method] or 0) > 0 then
      ranker.failures[method] = ranker.failures[method] - 1
      error(method .. " is down", 0)
    end
  end
  function ranker:estimate(job)
    note("estimate", self.estimates, job)
    return 10000
  end
  function ranker:fit(train, labels, options)
    note("fit", self.fits, { train = train, labels = labels, options = options })
    return string.format("fit-%d", #self.fits)
  end
  function ranker:predict(id, test)
    note("predict", self.predictions, { id = id, test = test })
    local predictions = {}
    for index, row in ipairs(test.rows) do
      local p = (chances or {})[row[1]] or 0.5
      predictions[index] = { 1 - p, p }
    end
    return predictions
  end
  return ranker
end

---Gives `ranking`, as `{ name, p }` pairs, or refuses if there is none.
function fakes.learner(ranking)
  local learner = { calls = {} }
  function learner:rank(checkpoint, ctx, names)
    table.insert(self.calls, { checkpoint = checkpoint, ctx = ctx, names = names })
    if not ranking then return nil, "no past outcomes yet" end
    local result = {}
    for index, pair in ipairs(ranking) do
      result[index] = { name = pair[1], p = pair[2] }
    end
    return result
  end
  function learner.record_line() return "3 of 4" end
  return learner
end

function fakes.memory(spent)
  local memory = { spent = spent or 0, steps = {}, charges = {} }
  function memory.begin() return "remembered" end
  function memory:step(task, step) table.insert(self.steps, { task, step }) end
  function memory:tokens_today() return self.spent end
  function memory:called(checkpoint, tokens)
    table.insert(self.charges, { checkpoint, tokens })
    self.spent = self.spent + tokens
  end
  return memory
end

fakes.OPTIONS = { fix = "mend it", look = "read it", undo = "go back", answer = "finish", publish = "ship it" }

---An agent in a world where every tool completes, and a request begun. `world` adds to that world.
function fakes.agent(env, world)
  local whole = {
    tools = { { name = "fix", what = "mend it" }, { name = "look", what = "read it" } },
    question = function() return { kind = "choice", text = "What next?", options = fakes.OPTIONS } end,
    state = function(_, req, for_jev) return (for_jev and "for Jev: " or "for Mercury: ") .. req.text end,
    act = function(_, _, verb, step)
      step.lines[1], step.outcome = "did " .. verb, "complete"
    end,
  }
  for name, value in pairs(world or {}) do
    whole[name] = value
  end
  local a = agent.new(env, whole)
  return a, a:begin("mend the fence")
end

---Decides, performs and closes one step.
function fakes.turn(a, req)
  local step = a:step(req)[2]
  a:perform(req, step)
  a:close(req, step)
  return step
end

return fakes
