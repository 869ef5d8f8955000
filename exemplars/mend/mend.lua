-- An agent that mends a world: a model picks the function to rewrite and rewrites it, and the scenarios judge.
-- mend.mjs runs it, and gives it `host.world`.
local agent = require("agent")
local edit = require("tablua.edit")
local host = require("host")
local loop = require("agent.loop")
local strings = require("strings")

local PATH, MAX_STEPS = "world.lua", 8
local model = { model = ..., seed = 1 }
local failures ---@type string[]
local misses = {} ---@type table<string, integer> tries at each function since the last edit that helped

---@param req agent.Request
local function test(req)
  local results = host.world:test()
  failures, req.total, req.passed = results.failures, results.total, results.total - #results.failures
end

---The functions that have been tried least, each with the comment above it.
---@return ports.Question
local function question()
  local text, options, fewest = host.world:read(), {}, MAX_STEPS
  for _, unit in ipairs(assert(edit.list(PATH, text))) do
    local tries = unit.kind == "fn" and (misses[unit.name] or 0)
    if tries and tries < fewest then
      options, fewest = {}, tries
    end
    if tries == fewest then
      options[unit.name] = string.match(assert(edit.read(PATH, text, unit.name)), "%-%- (.-)\n")
    end
  end
  return { kind = "choice", text = "Which function is that test about?", options = options }
end

---@param a Agent
---@param req agent.Request
---@param unit string
---@return string source
local function rewritten(a, req, unit)
  local old = strings.trim(assert(edit.read(PATH, host.world:read(), unit)))
  local comment, head = string.match(old, "^(.-)\n(local function.-%))")
  -- Shown the wrong body, a small model copies it. So it gets the comment and the signature, and writes the body anew.
  local reply = a:chat(req, {
    user = "Complete this one-line Lua function. Its arguments are numbers. Reply with the code alone.\n\n"
      .. comment
      .. "\n"
      .. head,
    max_tokens = 45,
    temperature = math.min(1, 0.5 * (misses[unit] - 1)),
  })
  return head .. (string.match(reply, "function%s+[%w_]+%s*%b()(.-%send)") or error("the reply has no function", 0))
end

---An edit stays only if more scenarios pass with it.
---@param a Agent
---@param req agent.Request
---@param unit string
---@param step agent.Step
---@return agent.Result?
local function act(a, req, unit, step)
  misses[unit] = (misses[unit] or 0) + 1
  local before, passed, source = host.world:read(), req.passed, rewritten(a, req, unit)
  step.lines[1] = source
  host.world:write(assert(edit.apply(PATH, before, unit, source)))
  test(req)
  if req.passed > passed then
    misses, step.outcome, step.note = {}, "complete", string.format("kept: %d of %d pass", req.passed, req.total)
  else
    host.world:write(before)
    test(req)
    step.outcome, step.note = "no_effect", "undone: no more scenarios pass"
  end
  return not failures[1] and { "done" } or nil
end

local a = agent.new({
  decider = require("ports.decider").ollama(host, model),
  writer = require("ports.writer").ollama(host, model),
  tablua = require("tablua").open(host.db),
  log = print,
  decided = function(_, unit) print("\nfailing: " .. failures[1] .. "\nrewriting " .. unit) end,
}, { tools = {}, question = question, act = act, state = function() return "A test fails: " .. failures[1] .. "." end })

local req = a:begin("Mend the bakery")
test(req)
print(string.format("%d of %d scenarios pass", req.passed, req.total))
local ending = loop.run(a, req, { max_steps = MAX_STEPS })
if ending.stop ~= "done" then error("the bakery is not mended: " .. tostring(ending.why), 0) end
print(string.format("\nmended in %d steps", ending.steps))
