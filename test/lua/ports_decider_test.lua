local check = require("support.check")
local decider = require("ports.decider")
local scenario = require("scenario")
local server = require("support.server")

local ASKED = { next = { kind = "choice", text = "Next?", options = { fix = "mend it", look = "read it" } } }

local function said(text, chance)
  local logprobs = chance and { content = { { logprob = math.log(chance) } } }
  return { choices = { { message = { content = text }, logprobs = logprobs } } }
end

local function vote(name) return said('{"choice":"' .. name .. '"}') end

local function compatible(replies, method)
  local host = server(replies)
  return decider.compatible(host, { url = "http://127.0.0.1:1/v1", model = "m", method = method }), host
end

local function chance_of_fix(port, method)
  local answers, record = port:decide("A board is loose.", ASKED)
  check.same(record.method, method)
  return math.floor(answers.next.probabilities.fix * 1000 + 0.5) / 1000
end

scenario("each option is forced in turn where the server gives the model's own log probabilities", function()
  local port, host = compatible({ said('"fix"', 0.3), said('"look"', 0.1) })
  check.same(chance_of_fix(port, "forced"), 0.75)
  check.same(host.bodies[2].logprobs, true)
end)

scenario("log probabilities that the schema has flattened are passed over for a free reply's, from then on", function()
  local port, host = compatible({ said('"fix"', 1), said('"look"', 1), said("Look.", 0.8), said('"fix"', 0.6) })
  check.same({ chance_of_fix(port, "free"), chance_of_fix(port, "free"), #host.requests }, { 0.2, 0.6, 4 })
end)

scenario("with none, replies are sampled until one has a majority", function()
  local port, host = compatible({ said('"fix"'), vote("fix"), vote("look"), vote("fix"), vote("fix") })
  check.same(chance_of_fix(port, "votes"), 0.7)
  check.same({ host.bodies[2].temperature, host.bodies[2].seed ~= host.bodies[3].seed }, { 1, true })
end)

scenario("a server that refuses to be asked for them is asked without", function()
  local refusal = { 400, '{"error":{"message":"logprobs is not supported"}}' }
  local port = compatible({ refusal, refusal, vote("look"), vote("look"), vote("look") })
  check.same(chance_of_fix(port, "votes"), 0.125)
end)

scenario("a method that was named is never changed", function()
  local port = compatible({ said('"fix"') }, "forced")
  check.raises('the method "forced" cannot be used', port.decide, port, "", ASKED)
  check.raises("forced, free or votes", compatible, {}, "guess")
end)

scenario("votes that name no option are a malformed answer", function()
  local port = compatible({ vote("a"), vote("b"), vote("c"), vote("d"), vote("e") }, "votes")
  check.raises("none of the options", port.decide, port, "", ASKED)
end)
