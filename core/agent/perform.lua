-- Carries out a move: the agent's own verbs here, and all others in the world.
local parts = require("agent.parts")
local strings = require("strings")

---@alias agent.Verb fun(a: Agent, req: agent.Request, step: agent.Step): agent.Result?

---@param a Agent
---@param req agent.Request
---@param verb "think"|"ask" also the world's function that builds the request
---@return string
local function written(a, req, verb)
  local build = a.world[verb] or error("the world offers '" .. verb .. "' but has no function of that name", 0)
  local text = strings.trim(a:chat(req, build(a, req)))
  return text ~= "" and text or error("the reply was blank", 0)
end

---@type table<string, agent.Verb>
local OWN = { plan = parts.plan, next_part = parts.next_part }

function OWN.think(a, req, step)
  local ok, guidance = pcall(written, a, req, "think")
  if ok then
    req.guidance, step.lines[1] = guidance, "guidance: " .. guidance
  else
    step.outcome, step.note = "broken", "could not think: " .. tostring(guidance)
  end
end

function OWN.ask(a, req, step)
  local ok, form = pcall(function() return a.world.form(written(a, req, "ask")) end)
  if ok and type(form) == "table" then return { "ask", form } end
  step.note = "could not ask: " .. (ok and "the reply made no form" or tostring(form))
end

---@type agent.Verb
return function(a, req, step)
  if step.malformed then return nil end
  if OWN[step.verb] and a.rules.own_verbs then return OWN[step.verb](a, req, step) end
  local ok, result = pcall(a.world.act, a, req, step.verb, step)
  if ok then return result end
  step.outcome, step.note = "broken", step.verb .. " raised an error: " .. tostring(result)
end
