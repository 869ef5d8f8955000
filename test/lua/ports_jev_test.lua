local check = require("support.check")
local jev = require("ports.jev")
local scenario = require("scenario")
local server = require("support.server")

local CHOICE = { kind = "choice", text = "Next?", options = { fix = "mend it", look = "read it", undo = "go back" } }
local NOUL = { kind = "noul", text = "Done?", yes = "all green", no = "some red" }
local SCORE = { kind = "score", text = "How far?", levels = { "none", "all" } }

local function decide(answers, questions)
  local host = server({ { model = "jev-x", answers = answers, usage = { cost = 0.002 } } })
  local found, record = jev.new(host, { key = "k1" }):decide("the state", questions)
  return found, record, host
end

scenario("the three kinds of question go out and come back", function()
  local sent = {
    next = { choice = "fix", probabilities = { fix = 0.5, look = 0.5 }, confidence = 0.9 },
    done = { noul = 0.25 },
    far = { score = 0.75, probabilities = { ["0"] = 0.25, ["1"] = 0.75 }, confidence = 0 },
  }
  local answers, record, host = decide(sent, { next = CHOICE, done = NOUL, far = SCORE })
  check.same({ host.requests[1].url, host.requests[1].timeout }, { "https://openrouter.ai/api/alpha/decisions", 10 })
  check.same(host.bodies[1], {
    model = "typesafe/jev-1.13",
    state = "the state",
    questions = {
      next = { type = "choice", instructions = "Next?", criteria = CHOICE.options },
      done = { type = "noul", instructions = "Done?", criteria = { ["true"] = "all green", ["false"] = "some red" } },
      far = { type = "score", instructions = "How far?", criteria = { "none", "all" } },
    },
  })
  check.same({ answers, record.cost, record.model }, { sent, 0.002, "jev-x" })
end)

scenario("another endpoint and model take the same body", function()
  local host, url = server({ { answers = { done = { noul = 1 } } } }), "https://api.typesafe.ai/v1/systemone"
  jev.new(host, { key = "k1", url = url, model = "jev-latest", timeout = 3 }):decide("", { done = NOUL })
  check.same({ host.requests[1].url, host.requests[1].timeout, host.bodies[1].model }, { url, 3, "jev-latest" })
end)

scenario("a missing confidence comes from the top probability, within 0 to 1", function()
  local function confidence(top, question)
    return decide({ q = { choice = "fix", probabilities = { fix = top } } }, { q = question or CHOICE }).q.confidence
  end
  check.same(
    { confidence(0.8), confidence(0.2), confidence(1, { kind = "choice", options = { fix = "" } }) },
    { 0.7, 0, 1 }
  )
end)

scenario("a choice that was not offered raises, and so does a missing answer unless it is optional", function()
  assert(check.raises("was not offered", decide, { q = { choice = "dance" } }, { q = CHOICE }).malformed)
  check.raises("'q' is missing", decide, {}, { q = NOUL })
  check.raises("no probability", decide, { q = { noul = 2 } }, { q = NOUL })
  check.same(decide({}, { q = { kind = "noul", text = "?", optional = true } }), {})
end)

scenario("a question that cannot be asked raises", function()
  check.raises("Use choice, noul or score", decide, {}, { q = { kind = "poll" } })
  check.raises("needs options", decide, {}, { q = { kind = "choice", options = { "fix" } } })
  check.raises("needs a list of levels", decide, {}, { q = { kind = "score" } })
end)

---Ollama's reply when forced to say `name`, which it would say with probability `p`.
local function forced(name, p)
  local logprobs = { { logprob = -400 }, { logprob = math.log(p) }, { logprob = -400 } }
  return { done = true, message = { content = '"' .. name .. '"' }, logprobs = logprobs, prompt_eval_count = 9 }
end

local function decide_locally(replies, question)
  local host = server(replies)
  local answers, record = jev.ollama(host, { model = "tiny" }):decide("the state", { q = question })
  return answers.q, host, record
end

scenario("a local model weighs every option by forcing it, however unlikely", function()
  local answer, host, record =
    decide_locally({ forced("fix", 0.0001), forced("look", 0.008), forced("undo", 0.0019) }, CHOICE)
  check.same(answer, { choice = "look", probabilities = { fix = 0.01, look = 0.8, undo = 0.19 }, confidence = 0.7 })
  local body = host.bodies[3]
  check.same(
    { body.format, body.logprobs, body.truncate, body.stream },
    { { type = "string", enum = { "undo" } }, true, false, false }
  )
  check.same(body.messages, host.bodies[1].messages)
  check.contains(body.messages[1].content, '"undo": go back')
  check.same({ host.requests[1].url, host.requests[1].headers.Authorization }, { "http://127.0.0.1:11434/api/chat" })
  check.same({ record.cost, record.tries, record.usage.prompt }, { 0, 3, 27 })
end)

scenario("a local model answers nouls and scores, and a lone option needs no call", function()
  check.same(decide_locally({ forced("yes", 0.1), forced("no", 0.3) }, NOUL), { noul = 0.25 })
  local score = decide_locally({ forced("none", 0.1), forced("all", 0.3) }, SCORE)
  check.same(score, { score = 0.75, probabilities = { ["0"] = 0.25, ["1"] = 0.75 }, confidence = 0.5 })
  check.same(decide_locally({}, { kind = "choice", options = { fix = "" } }).probabilities, { fix = 1 })
end)

scenario("a local reply with no log probabilities, or off its schema, cannot be forced", function()
  local function force(reply)
    return jev.ollama(server({ reply }), { model = "tiny", method = "forced" }):decide("", { q = NOUL })
  end
  check.raises("no log probabilities", force, { done = true, message = { content = '"yes"' } })
  check.raises("ignored the schema", force, forced("maybe", 1))
end)
