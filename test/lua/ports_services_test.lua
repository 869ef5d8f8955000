-- The ports against what each service refuses, and against the ways in which a model's answer can come.
local address = require("ports.address")
local check = require("support.check")
local csv = require("ports.csv")
local fakes = require("support.fakes")
local jev = require("ports.jev")
local json = require("json")
local mercury = require("ports.mercury")
local scenario = require("scenario")
local server = require("support.server")
local tabpfn = require("ports.tabpfn")

local HELLO = { choices = { { message = { content = "hello" } } } }
local NOUL = { kind = "noul", text = "Done?" }

local function compatible(host, options)
  options = options or {}
  options.url, options.model = options.url or "http://chat.test/v1", options.model or "m"
  return mercury.compatible(host, options)
end

local function chat(host, options, request) return compatible(host, options):chat(request or { user = "hi" }) end

local function sent(options, request)
  local host = server({ HELLO })
  chat(host, options, request)
  return host.bodies[1], host.requests[1]
end

local function replied(message, finish, request)
  return chat(server({ { choices = { { message = message, finish_reason = finish } } } }), nil, request)
end

local function on_ollama(options, request, reply)
  local host = server({ reply or { done = true, message = { content = "{}" } } })
  local text, record = mercury.ollama(host, options):chat(request)
  return { text = text, record = record, body = host.bodies[1], request = host.requests[1] }
end

scenario("a rate limit is waited out for as long as the server says, in any of its forms", function()
  local date = { ["retry-after"] = "Fri, 01 Jan 2027 00:00:05 GMT", date = "Thu, 31 Dec 2026 23:59:35 GMT" }
  local host = server({
    { 429, "", { ["retry-after"] = "20" } },
    { 429, "", { ["retry-after"] = "2", ["retry-after-ms"] = "1500" } },
    { 503, "", date },
    { 429, "", { ["retry-after"] = "0" } },
    HELLO,
  })
  local text, record = chat(host)
  check.same({ text, host.pauses, record.waited, record.tries }, { "hello", { 20, 1.5, 30, 1 }, 52.5, 5 })
end)

scenario("a rate limit with no advice backs off, until patience runs out", function()
  local junk = { 429, "slow down", { ["retry-after"] = "soon" } }
  local host = server({ junk, junk, junk, junk, junk })
  check.raises("(to wait 16 s more, raise `patience`): slow down", chat, host, { patience = 20 })
  check.same(host.pauses, { 1, 2, 4, 8 })
end)

scenario("no time is spent on a wait past patience, on an empty account, or by a host that cannot sleep", function()
  for _, refusal in ipairs({
    { 429, "", { ["retry-after"] = "86400" } },
    { 429, { error = { code = "insufficient_quota" } } },
  }) do
    local host = server({ refusal })
    check.same({ check.raises("429", chat, host).record.tries, host.pauses }, { 1, {} })
  end
  local host = server({ { 429 }, { 429 }, { 429 } })
  check.same(check.raises("429", chat, { fetch = host.fetch }).record.tries, 3)
end)

scenario("pauses differ from one caller to the next, and are never shorter than was asked", function()
  local pauses = {}
  for index = 1, 2 do
    local host = server({ { 429, "", { ["retry-after"] = "8" } }, HELLO })
    function host.now() return 100 + index * 0.0004 end
    chat(host)
    pauses[index] = host.pauses[1]
  end
  assert(8 < pauses[1] and pauses[1] < pauses[2] and pauses[2] < 10)
end)

scenario("a failure inside a 200 keeps its message, and is tried again if it may pass", function()
  local outage = { choices = { { finish_reason = "error", error = { code = 502, message = "down" }, message = {} } } }
  local host = server({ outage, { error = { code = 429, message = "busy" } }, HELLO })
  check.same((chat(host)), "hello")
  local failure = check.raises("down", chat, server({ outage, outage, outage }))
  check.same({ failure.status, failure.malformed }, { 502 })
  check.raises("failed during the answer", replied, { content = "hal" }, "error")
  check.raises("the model refused: no", replied, { refusal = "no" })
  check.raises("content filter", replied, { content = "" }, "content_filter")
  check.raises(": in a list", chat, server({ { 400, '[{"error":{"message":"in a list"}}]' } }))
end)

scenario("`request` adds, merges and drops fields, and stays as it was", function()
  local request = { max_tokens = json.null, temperature = json.null, max_completion_tokens = 2000, stop = { "x" } }
  local body = sent({ request = request })
  body.messages = nil
  check.same(body, { model = "m", max_completion_tokens = 2000, stop = { "x" } })
  assert(request.max_tokens == json.null)

  local options = { model = "m", seed = 1, request = { think = json.null, options = { seed = json.null, top_k = 5 } } }
  body = on_ollama(options, { user = "hi" }).body
  check.same({ body.options, body.think }, { { num_predict = 600, temperature = 0.5, top_k = 5 } })

  local host = server({ { answers = { q = { noul = 1 } } } })
  jev.new(host, { key = "k1", request = { user = "ada" } }):decide("", { q = NOUL })
  check.same(host.bodies[1].user, "ada")
end)

scenario("settings that cannot take effect are refused before any call", function()
  check.raises("cannot ask for a stream", sent, { request = { stream = true } })
  check.raises("fields by name", sent, { request = { "seed" } })
  check.raises("JSON cannot hold value.stop", sent, { request = { stop = print } })
  check.raises('"off", "low", "medium" or "high"', sent, { thinking = "max" })
  check.raises("does nothing", sent, { thinking = "off", thinking_tokens = 9 })
  check.raises("this text is none", sent, {}, { user = "hi", json = "object" })
  check.raises("cannot stop thinking", jev.ollama, server({}), { model = "gpt-oss:20b", method = "forced" })
end)

scenario("thinking has a level and tokens of its own, on either protocol", function()
  local body = sent({ thinking = "medium" }, { user = "hi", max_tokens = 50 })
  check.same(
    { body.reasoning_effort, body.max_tokens, body.chat_template_kwargs.enable_thinking },
    { "medium", 4146, true }
  )
  body = sent({ thinking = "high", thinking_tokens = 100 }, { user = "hi", reasoning_effort = "instant" })
  check.same(
    { body.reasoning_effort, body.max_tokens, body.chat_template_kwargs.enable_thinking },
    { "none", 600, false }
  )
  check.same(sent({ thinking = "off", url = address.SERVICES.groq }).chat_template_kwargs, nil)

  body = on_ollama({ model = "m", context = 2000, thinking = "high", thinking_tokens = 100 }, { user = "hi" }).body
  check.same({ body.think, body.options.num_predict, body.options.num_ctx }, { "high", 700, 2100 })
  body = on_ollama({ model = "gpt-oss:20b", thinking = "off" }, { user = "hi" }).body
  check.same({ body.think, body.options.num_predict }, { "low", 1624 })
end)

scenario("a right answer is read wherever it is put, and its thinking is kept apart", function()
  local request = { user = "hi", json = true }
  for _, message in ipairs({
    { content = '```json\n{"a":1}\n```' },
    { content = 'Here it is:\n```JSON\n{"a":1}\n```\nEnjoy.' },
    { content = '<think>{"a":0}?</think>\n```\n{"a":1}```' },
    { content = 'Hmm.</think>\n{"a":1}' },
    { content = "", reasoning_content = '{"a":1}' },
  }) do
    check.same((replied(message, "stop", request)), '{"a":1}')
  end
  local quoting = '{"a":"</think> ```1```"}'
  check.same(
    { (replied({ content = quoting }, "stop", request)), (replied({ content = "```1```" })) },
    { quoting, "```1```" }
  )
  for _, message in ipairs({ { content = "<think> so </think> yes" }, { content = "yes", reasoning = "so" } }) do
    local text, record = replied(message)
    check.same({ text, record.thinking }, { "yes", "so" })
  end
end)

scenario("an answer that was cut says so, and one that never began raises with its cause", function()
  local text, record = replied({ content = "hel" }, "length")
  check.same({ text, record.cut, select(2, replied({ content = "hello" }, "stop")).cut }, { "hel", true, false })
  check.raises("all its tokens on thinking", replied, { reasoning_content = "so" }, "length")
  check.raises("all its tokens on thinking", replied, { content = "<think>so" }, "length")
  check.raises("Raise `max_tokens`", replied, { content = "" }, "length")
  local thought = { done = true, done_reason = "length", message = { content = "", thinking = "so" } }
  check.raises("all its tokens on thinking", on_ollama, { model = "m" }, { user = "hi" }, thought)
  local prose = { done = true, message = { content = "Well," } }
  check.raises("before 0.31.2", on_ollama, { model = "m" }, { user = "hi", json = true }, prose)
end)

scenario("an agent pays for thinking that came to nothing", function()
  local usage = { cost = 0.25, completion_tokens_details = { reasoning_tokens = 600 } }
  local host = server({ { usage = usage, choices = { { finish_reason = "length", message = {} } } } })
  local a, req = fakes.agent({ jev = fakes.jev({ fix = 1 }), mercury = compatible(host) })
  check.raises("all its tokens on thinking", a.chat, a, req, { user = "hi" })
  check.same(req.cost, 0.25)
end)

scenario("a schema's keys go in the order of `required`, and one given as text goes as it is", function()
  local inner = { properties = { a = {}, b = {}, c = {} }, required = { "c" } }
  local none = { properties = {}, required = {} }
  local schema =
    { properties = { alpha = none, zeta = { items = { anyOf = { inner } } } }, required = { "zeta", "alpha" } }
  local expected = '{"properties":{"zeta":{"items":{"anyOf":[{"properties":{"c":{},"a":{},"b":{}},"required":["c"]}]}},'
    .. '"alpha":{"properties":{},"required":[]}},"required":["zeta","alpha"]}'
  for _ = 1, 2 do
    check.contains(select(2, sent({}, { user = "hi", json = schema })).body, expected)
    check.contains(on_ollama({ model = "m" }, { user = "hi", json = schema }).request.body, expected)
  end
  local text = '{"type": "object", "properties": {"z": {}, "a": {}}}'
  check.contains(on_ollama({ model = "m" }, { user = "hi", json = text }).request.body, text)
end)

scenario("Claude gets a strict schema without the bounds that it refuses, and no word of a text is touched", function()
  local note = { type = "string", description = 'say ,"maximum": 5', maxLength = 9, minLength = 1 }
  local schema = { properties = { maximum = { maximum = 1e-7, minimum = -2 }, note = note } }
  local format = sent({ model = "claude-haiku-4-5" }, { user = "hi", json = schema }).response_format.json_schema
  local bare = { maximum = {}, note = { type = "string", description = note.description } }
  check.same({ format.strict, format.schema }, { true, { properties = bare } })
end)

scenario("an Ollama is found from any form of OLLAMA_HOST, and is sent its key", function()
  for written, url in pairs({
    [""] = "http://127.0.0.1:11434",
    ["::"] = "http://[::1]:11434",
    ["::1"] = "http://[::1]:11434",
    ["[::]:80"] = "http://[::1]:80",
    [":8080"] = "http://127.0.0.1:8080",
    ["0.0.0.0"] = "http://127.0.0.1:11434",
    [' "box.test:9" '] = "http://box.test:9",
    ["box.test/behind"] = "http://box.test:11434/behind",
    ["ollama.com"] = "https://ollama.com",
    ["https://box.test"] = "https://box.test",
  }) do
    check.same(on_ollama({ model = "m", url = written }, { user = "hi" }).request.url, url .. "/api/chat")
  end
  check.same(on_ollama({ model = "m", key = "k1" }, { user = "hi" }).request.headers.Authorization, "Bearer k1")
  check.same(select(2, sent({ url = "http://a.test/v1/?v=2" })).url, "http://a.test/v1/chat/completions?v=2")
end)

scenario("a local Jev thinks once for a question, and weighs each option on those thoughts", function()
  local function forced(name, logprob)
    return { done = true, message = { content = '"' .. name .. '"' }, logprobs = { { logprob = logprob } } }
  end
  local host =
    server({ { done = true, message = { thinking = "All is green." } }, forced("yes", -1), forced("no", -9) })
  local answers, record = jev.ollama(host, { model = "m", context = 99, thinking = "low" }):decide("", { q = NOUL })
  check.same({ answers.q.noul > 0.99, record.thinking }, { true, "All is green." })
  check.same(check.pluck(host.bodies, "think"), { "low", false, false })
  check.same(check.pluck(check.pluck(host.bodies, "options"), "num_ctx"), { 1123, 1123, 1123 })
  check.contains(host.bodies[3].messages[1].content, "All is green.")
end)

scenario("the hosted Jev is asked only what its schema allows", function()
  local host = server({ { answers = { q = { noul = 1 } } } })
  local port = jev.new(host, { key = "k1" })
  check.raises("needs a `text`", port.decide, port, "", { q = { kind = "noul" } })
  local levels = { "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k" }
  check.raises("has 11 levels", port.decide, port, "", { q = { kind = "score", text = "?", levels = levels } })
  port:decide("", { q = { kind = "noul", text = "Done?", yes = "all green" } })
  check.same(host.bodies[1].questions.q.criteria, { ["true"] = "all green", ["false"] = "Otherwise." })
end)

scenario("TabPFN takes a null cell, a large fit as a job, and predictions from an address", function()
  check.same(csv({ columns = { "a", "b" }, rows = { { json.null, 1 } } }), "a,b\n,1\n")
  local host = server({
    { async_settings = { use_above_trainset_size_bytes = 2 ^ 20 } },
    { 409, { train_set_upload_id = "up" } },
    { fitted_train_set_id = "fit" },
    { status = "completed" },
    { 409, { test_set_upload_id = "up2" } },
    { prediction_uri = "https://s.test/p?sig=1" },
    { 200, "[[0.5,0.5]]" },
  })
  local port = tabpfn.new(host, { key = "k1", url = "http://t.test" })
  local id = port:fit({ columns = { "a" }, rows = { { string.rep("x", 2 ^ 20) } } }, { 1 })
  check.same((port:predict(id, { columns = { "a" }, rows = { { "x" } } })), { { 0.5, 0.5 } })
  check.same(
    { host.requests[3].url, host.requests[4].url },
    { "http://t.test/tabpfn/submit_fit_job", "http://t.test/tabpfn/get_fit_status" }
  )
  check.same({ host.requests[7].url, host.requests[7].headers }, { "https://s.test/p?sig=1", {} })
end)
