local check = require("support.check")
local fakes = require("support.fakes")
local learn = require("agent.learn")
local loop = require("agent.loop")
local rows = require("support.rows")
local scenario = require("scenario")

local MOVES = { "fix", "look" }

local function new_learner(t, options)
  options = options or {}
  options.tablua, options.ranker = t, options.ranker or require("ports.ranker").new()
  return learn.new(options)
end

---`fix` pays in the odd cases, and `look` in the even.
local function write_history(t, describe)
  for n = 1, 24 do
    local is_odd, verb = n % 2 == 1, MOVES[math.floor(n / 2) % 2 + 1]
    local ctx = describe(is_odd)
    t:state({ task = "t" .. n, n = 1, ask = ctx.ask })
    t:features("t" .. n, 1, ctx.features or {})
    t:decision({ task = "t" .. n, n = 1, chosen = verb, by = "jev" })
    t:outcome({ task = "t" .. n, n = 1, verb = verb, outcome = (verb == "fix") == is_odd and "complete" or "broken" })
  end
end

local function by_words(is_odd) return { ask = is_odd and "A Loose board." or "A noise." } end

for _, case in ipairs({
  { "a category", function(is_odd) return { features = { plan = is_odd and "team" or "solo" } } end },
  { "a number", function(is_odd) return { features = { seats = is_odd and 30 or 2 } } end },
  { "a boolean", function(is_odd) return { features = { urgent = is_odd } } end },
  { "the request's words", by_words },
}) do
  scenario("it learns from " .. case[1], function()
    local t, describe = rows.open(), case[2]
    write_history(t, describe)
    local learner = new_learner(t)
    check.same(learner:rank("step", describe(true), MOVES)[1].name, "fix")
    check.same(learner:rank("step", describe(false), MOVES)[1].name, "look")
  end)
end

scenario("no request's text is sent to a ranker that is not the embedded one", function()
  local t, ranker = rows.open(), fakes.ranker()
  write_history(t, by_words)
  new_learner(t, { ranker = ranker }):rank("step", by_words(true), MOVES)
  check.lacks(require("json").encode({ ranker.fits, ranker.predictions }), "board")
  check.raises("only the embedded ranker", new_learner, t, { ranker = ranker, words = true })
end)

scenario("a feature that was only ever written after the ranking is left out, and it says so", function()
  local t, said = rows.open(), {}
  write_history(t, function(is_odd) return { features = { refunded = is_odd } } end)
  local learner = new_learner(t, { log = function(line) table.insert(said, line) end })
  learner:rank("step", { task = "new", at = 1 }, MOVES)
  check.contains(said[1], "cannot use the features refunded")
  check.lacks(table.concat(learner:training("step").columns, " "), "refunded")
end)

scenario("a mode that can have no effect says why, once", function()
  local function said_by(env, stage)
    local said = {}
    env.decider, env.rank = fakes.jev({ fix = 0.6, look = 0.4 }), true
    env.log = function(line) said[#said + 1] = string.find(line, "no effect") and line or nil end
    local a, req = fakes.agent(env)
    req.stage = stage
    loop.run(a, req, { max_steps = 2 })
    return said
  end
  local said = said_by({})
  check.same(#said, 1)
  check.contains(said[1], "there is no learner")
  check.contains(said_by({ learn = learn.new({}) })[1], "needs a `ranker`")
  check.contains(said_by({ learn = new_learner(rows.open()) }, "triage")[1], 'it was "triage". Set `rules.rank_stage`')
  check.same(said_by({ learn = new_learner(rows.open()), rules = { rank_stage = "triage" } }, "triage"), {})
  check.same(said_by({ learn = new_learner(rows.open()) }), {})
end)

scenario("a hosted ranker is told which features are categories, and no two columns have one name", function()
  local t, ranker = rows.open(), fakes.ranker()
  local function describe(is_odd) return { features = { n = 3, plan = is_odd and "team" or "solo" } } end
  write_history(t, describe)
  new_learner(t, { ranker = ranker }):rank("step", describe(true), MOVES)
  local columns, categorical = ranker.fits[1].train.columns, ranker.fits[1].options.categorical
  check.same({ columns[10], columns[categorical[#categorical] + 1] }, { "feature n", "plan" })
end)

scenario("a slip that would teach it only failures is pointed out", function()
  local function said_by(env, outcome)
    local said = {}
    env.decider, env.learn = fakes.jev({ fix = 0.6, look = 0.4 }), new_learner(rows.open())
    env.log = function(line) said[#said + 1] = not string.find(line, "no past outcomes") and line or nil end
    loop.run(fakes.agent(env, {
      act = function(_, _, _, step)
        step.outcome = outcome
        return { "done" }
      end,
    }))
    return table.concat(said)
  end
  check.contains(said_by({ rank = true, tablua = rows.open() }, "success"), '"success" is learned as a failure')
  check.contains(said_by({ rank = true, tablua = rows.open() }), "it has no outcome")
  check.contains(said_by({ rank = true }, "complete"), "steps are not written")
  check.contains(said_by({ mode = "rank" }, "complete"), "Write rank = true")
  check.same(said_by({ rank = true, tablua = rows.open() }, "complete"), "")
end)
