local check = require("support.check")
local fakes = require("support.fakes")
local parts = require("agent.parts")
local scenario = require("scenario")

local WORLD = {
  think = function() return { user = "think" } end,
  ask = function() return { user = "ask" } end,
  form = function(text) return { question = text } end,
}

local function perform(verb, reply, world)
  local a, req = fakes.agent({ mercury = fakes.mercury(reply) }, world or WORLD)
  local step = { verb = verb, lines = {} }
  req.guidance = "old"
  return { result = a:perform(req, step), step = step, req = req, a = a, asked = a.env.mercury.calls[1] }
end

scenario("think turns Mercury's trimmed reply into guidance", function()
  local done = perform("think", "  go left\n")
  check.same(
    { done.req.guidance, done.step, done.result },
    { "go left", { verb = "think", lines = { "guidance: go left" } } }
  )
end)

scenario("a blank or failed thought keeps the old guidance and is broken", function()
  for _, done in ipairs({ perform("think", " \n"), perform("think", nil), perform("think", "x", {}) }) do
    check.same({ done.req.guidance, done.step.outcome, done.result }, { "old", "broken" })
    check.contains(done.step.note, "could not think")
  end
end)

scenario("ask returns the world's form, and the answer goes in the note", function()
  local done = perform("ask", "Which gate?")
  check.same(done.result, { "ask", { question = "Which gate?" } })
  done.a:answered(done.step, done.result[2], { value = "the north one" })
  check.contains(done.step.note, "Which gate?")
  check.contains(done.step.note, "the north one")
end)

scenario("a failed ask leaves only a note", function()
  local done = perform("ask", nil)
  check.same({ done.result, done.step.outcome }, {})
  check.contains(done.step.note, "mercury is down")
end)

scenario("plan asks for JSON, and takes goals, bare strings and a code fence", function()
  local done = perform("plan", 'Here:\n```json\n{"parts":[{"goal":"dig"},"plant",{"goal":""},7]}\n```')
  check.same(
    { done.req.parts, done.req.part, done.asked.json, done.asked.max_tokens },
    { { "dig", "plant" }, 1, true, 300 }
  )
  check.contains(done.asked.user, "for Mercury")
  check.same(#perform("plan", '{"parts":["1","2","3","4","5","6","7","8","9"]}').req.parts, 8)
end)

scenario("a plan of under two parts leaves only a note", function()
  for _, reply in ipairs({ '{"parts":["dig"]}', '{"parts":3}', "no", false }) do
    local done = perform("plan", reply)
    check.same({ done.req.parts, done.step.outcome, done.result }, {})
    check.contains(done.step.note, "could not plan")
  end
end)

scenario("next_part moves on only while a part is under way", function()
  local a, req = fakes.agent({ mercury = fakes.mercury() })
  local function next_part()
    local step = { verb = "next_part", lines = {} }
    assert(a:perform(req, step) == nil and step.note)
    return req.part
  end
  check.same({ next_part(), next(parts.options(a, {})), parts.render(req) }, { nil, "plan", "" })
  req.parts, req.part = { "dig", "plant" }, 1
  check.same({ next_part(), (next(parts.options(a, {}))) }, { 2, "next_part" })
  check.contains(parts.render(req), "1. [done] dig\n2. [now] plant")
  check.same({ next_part(), next_part(), parts.options(a, {}) }, { 3, 3, {} })
end)

scenario("any other verb is the world's, and perform closes nothing", function()
  local done = perform("fix", nil, { act = function(_, _, verb) return { "wait", verb } end })
  check.same({ done.result, done.req.steps }, { { "wait", "fix" }, {} })
end)

scenario("an error in a tool is a broken step", function()
  local done = perform("fix", nil, { act = function() error("the hammer broke") end })
  check.same({ done.step.outcome, done.result }, { "broken" })
  check.contains(done.step.note, "the hammer broke")
end)

scenario("the history holds requests and steps, and Jev gets only the newest of it", function()
  local a, req = fakes.agent({})
  a:close(req, { verb = "fix", lines = { "nailed" }, outcome = "complete", note = "it holds" })
  check.same(
    a.history:render("Wren", true),
    "Request: mend the fence\nWren, step 1: fix (complete)\n  nailed\n  it holds"
  )
  a:close(req, { verb = "look", lines = { string.rep(string.char(226, 130, 172), 6000), "ends" } })
  local newest = a.history:render("Wren", true)
  check.same({ #newest, string.byte(newest), string.sub(newest, -4) }, { 16000, 226, "ends" })
  check.contains(a.history:render("Wren", false), "mend the fence")
  a.history:clear()
  check.same(a.history:render("Wren", true), "")
end)
