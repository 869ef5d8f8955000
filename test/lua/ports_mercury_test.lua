local check = require("support.check")
local mercury = require("ports.mercury")
local scenario = require("scenario")
local server = require("support.server")

local USAGE = { prompt_tokens = 1000, completion_tokens = 500, prompt_tokens_details = { cached_tokens = 200 } }
local REPLY = { choices = { { message = { content = "hello" } } }, usage = USAGE }
local MESSAGES = { { role = "system", content = "be brief" }, { role = "user", content = "hi" } }
local TOOLS = { { type = "function", ["function"] = { name = "dig" } } }
local CALLS = { { id = "call_1", type = "function", ["function"] = { name = "dig", arguments = '{"depth":2}' } } }

local function exchange(make, options, request, reply)
  local host = server({ reply })
  local text, record = make(host, options):chat(request)
  return { text = text, record = record, body = host.bodies[1], request = host.requests[1] }
end

local function hosted(request, reply) return exchange(mercury.new, { key = "k1" }, request, reply or REPLY) end

scenario("a chat has Mercury's defaults, and sends no other field", function()
  local sent = hosted({ system = "be brief", user = "hi", kind = "think" })
  check.same({ sent.request.url, sent.request.timeout }, { "https://api.inceptionlabs.ai/v1/chat/completions", 60 })
  check.same(
    sent.body,
    { model = "mercury-2.5", messages = MESSAGES, max_tokens = 600, reasoning_effort = "instant", temperature = 0.5 }
  )
  check.same({ sent.text, sent.record.usage }, { "hello", { prompt = 1000, completion = 500, cached = 200 } })
end)

scenario("a request's own settings are sent, but never a lower temperature", function()
  local body =
    hosted({ messages = MESSAGES, max_tokens = 9, reasoning_effort = "high", temperature = 0, json = true }).body
  check.same(
    { body.messages, body.max_tokens, body.reasoning_effort, body.temperature },
    { MESSAGES, 9 + 16384, "high", 0.5 }
  )
  check.same(body.response_format, { type = "json_object" })
  check.same(hosted({ user = "hi", temperature = 0.9 }).body.temperature, 0.9)
end)

scenario("tools go out, and their calls come back in the record", function()
  local sent = hosted(
    { user = "hi", tools = TOOLS, tool_choice = "required" },
    { choices = { { message = { tool_calls = CALLS } } } }
  )
  check.same(
    { sent.body.tools, sent.body.tool_choice, sent.text, sent.record.tool_calls },
    { TOOLS, "required", "", CALLS }
  )
end)

scenario("an empty request, an unknown effort and a reply with no message raise", function()
  check.raises("`user` text", hosted, {})
  check.raises("no reasoning_effort", hosted, { user = "hi", reasoning_effort = "max" })
  check.raises("no message", hosted, { user = "hi" }, { choices = "none" })
end)

scenario("a compatible server needs no key, gets nothing peculiar to Mercury, and may have a price", function()
  local options = { url = "http://127.0.0.1:8080/v1/", model = "m", price = { prompt = 2, completion = 10 } }
  local sent = exchange(mercury.compatible, options, { user = "hi", temperature = 0, json = { type = "array" } }, REPLY)
  check.same({ sent.request.url, sent.request.headers.Authorization }, { "http://127.0.0.1:8080/v1/chat/completions" })
  check.same({ sent.body.temperature, sent.record.cost, sent.body.reasoning_effort }, { 0, 0.007 })
  check.same(sent.body.response_format.json_schema.schema, { type = "array" })
  check.raises("url must be some text", mercury.compatible, server({}), { model = "m" })
end)

local function on_ollama(request, reply)
  reply = reply or { done = true, message = { content = "{}" }, prompt_eval_count = 7, eval_count = 2 }
  return exchange(
    mercury.ollama,
    { model = "tiny", url = "http://127.0.0.1:9", context = 8192, seed = 3 },
    request,
    reply
  )
end

scenario("Ollama is told to refuse a long prompt instead of cutting it", function()
  local sent = on_ollama({ messages = MESSAGES, json = true })
  -- stylua: ignore
  check.same(sent.body, { model = "tiny", messages = MESSAGES, format = "json", stream = false, think = false,
    truncate = false, options = { num_predict = 600, temperature = 0.5, num_ctx = 8192, seed = 3 } })
  check.same({ sent.request.url, sent.text, sent.record.usage.prompt }, { "http://127.0.0.1:9/api/chat", "{}", 7 })
end)

scenario("Ollama's address comes from the host unless one is given", function()
  local host = server({ { done = true, message = {} } })
  host.ollama_url = "http://127.0.0.1:7"
  mercury.ollama(host, { model = "tiny" }):chat({ user = "hi" })
  check.same(host.requests[1].url, "http://127.0.0.1:7/api/chat")
end)

scenario("tool calls keep OpenAI's shape on Ollama", function()
  local native = { { ["function"] = { name = "dig", arguments = { depth = 2 } } } }
  local request = { messages = { { role = "assistant", tool_calls = CALLS } }, tools = TOOLS }
  local sent = on_ollama(request, { done = true, message = { tool_calls = native } })
  check.same(
    { sent.body.messages[1].tool_calls[1]["function"], sent.record.tool_calls },
    { native[1]["function"], CALLS }
  )
  check.same(on_ollama({ user = "hi", tools = TOOLS, tool_choice = "none" }).body.tools, nil)
end)

scenario("what Ollama cannot do, or did not finish, raises", function()
  check.raises("cannot force a tool call", on_ollama, { user = "hi", tool_choice = "required" })
  check.raises("Write [0-9]", on_ollama, { user = "hi", json = { items = { pattern = "^\\d$" } } })
  check.raises("maxLength", on_ollama, { user = "hi", json = { maxLength = 5000 } })
  check.raises("gave up", on_ollama, { user = "hi" }, { done = false, message = { content = "aaaa" } })
end)
