-- What all the hosted ports share, seen through Mercury.
local check = require("support.check")
local json = require("json")
local mercury = require("ports.mercury")
local scenario = require("scenario")
local server = require("support.server")

local KEY = "sk-secret-1"
local REPLY = { choices = { { message = { content = "hello" } } } }

local function chat(host, url) return mercury.new(host, { key = KEY, url = url }):chat({ user = "hi" }) end

scenario("a call sends JSON with the key, and returns a record without it", function()
  local host = server({ REPLY })
  local _, record = chat(host)
  check.same(host.requests[1].headers, { Authorization = "Bearer " .. KEY, ["Content-Type"] = "application/json" })
  check.same({ host.requests[1].method, record.service, record.seconds, record.tries }, { "POST", "mercury", 0.25, 1 })
  check.lacks(json.encode(record), KEY)
end)

scenario("a transport failure and a 5xx get three tries, 1 s and 3 s apart", function()
  local host = server({ "reset", { 500 }, REPLY })
  check.same({ (chat(host)), host.pauses }, { "hello", { 1, 3 } })
  host = server({ { 500 }, { 502 }, { 503, "busy" } })
  local failure = check.raises("HTTP 503", chat, host)
  check.same(
    { failure.status, failure.record.tries, failure.message, host.pauses },
    { 503, 3, tostring(failure), { 1, 3 } }
  )
end)

scenario("a host needs only fetch", function()
  local text, record = chat({ fetch = server({ "reset", REPLY }).fetch })
  check.same({ text, record.seconds }, { "hello" })
  check.raises("needs a host with `fetch`", chat, {})
end)

scenario("any other status is final, and the message has the service's reason", function()
  for _, body in ipairs({
    { error = { message = "why" } },
    { error = "why" },
    { message = "why" },
    { detail = "why" },
    "why",
  }) do
    local host = server({ { 402, body } })
    local failure = check.raises("402", chat, host)
    assert(string.find(failure.message, ": why$") and failure.status == 402 and #host.requests == 1)
  end
  check.raises("201", chat, server({ { 201, REPLY } }))
end)

scenario("an error holds neither the key nor a URL's query", function()
  local echo = "bad key " .. KEY .. " at https://other.test/a?token=hidden"
  for _, host in ipairs({
    server({ { 401, { error = echo } } }),
    server({ echo, echo, echo }),
    server({ { error = echo } }),
  }) do
    local failure = check.raises("bad key", chat, host, "https://api.test/v1?sig=hidden")
    local whole = json.encode({ failure.message, failure.record })
    check.lacks(whole, KEY)
    check.lacks(whole, "hidden")
  end
end)

scenario(
  "a 200 that is not JSON is malformed",
  function() assert(check.raises("not a JSON object", chat, server({ { 200, "<html>" } })).malformed) end
)

scenario("a missing key, a mistyped setting and a misspelt one are refused", function()
  local host = server({})
  check.raises("key must be some text", mercury.new, host, { key = "" })
  check.raises("timeout must be a number, and got text", mercury.new, host, { key = KEY, timeout = "9" })
  check.raises([["modle". Did you mean "model"?]], mercury.new, host, { key = KEY, modle = "m" })
end)

scenario("a request that the host refuses is not tried again", function()
  local host = server({ "fetch refused: no network" })
  check.raises("no network", chat, host)
  check.same({ #host.requests, host.pauses }, { 1, {} })
end)
