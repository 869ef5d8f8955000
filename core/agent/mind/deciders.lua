-- Who picks a body's verb and fills in its arguments: the run's model, or chance.
local json = require("json")
local keys = require("keys")
local schema = require("mind.schema")
local weighing = require("ports.weighing")

---@class agent.Chooser: ports.Decider
---@field can_fill fun(verb: MenuVerb): boolean
---@field fill fun(verb: MenuVerb, situation: string, limits: TextLimits): table the step
---@field spent? table[] gains what each call on the model used

---@alias agent.Reply { text?: string, logprob?: number, refusal?: string, usage?: table }

local deciders = {}

local STEP_TOKENS = 120

---@param host { chat: (fun(request: table): agent.Reply), fail: fun(reason: string) }
---@param request fun(): agent.MindRequest the one that is being decided, which keeps the method that worked
---@return agent.Chooser
function deciders.model(host, request)
  local chooser ---@type agent.Chooser
  local function chat(call)
    local reply = host.chat(call)
    chooser.spent[#chooser.spent + 1] = reply.usage
    return reply
  end
  chooser = {
    decide = function(_, state, asked)
      local req = request()
      local scales = weighing.scales_of(chat, host.fail, req.method)
      local answers = weighing.answers(scales, state, asked)
      req.method = scales.method
      return answers
    end,
    can_fill = function() return true end,
    fill = function(verb, situation, limits)
      if not verb.args[1] then return { verb = verb.name } end
      local user =
        string.format("%s\n\nYou will %s: %s. Reply with that step as JSON.", situation, verb.name, verb.what)
      local tokens = STEP_TOKENS + schema.long_text_tokens({ verb }, limits)
      local reply = chat({ prompt = user, schema = schema.step({ verb }, limits), max_tokens = tokens })
      local step = json.decode(reply.text or "")
      -- The seam refuses a step with no arguments, and the mind learns from that.
      return type(step) == "table" and step.verb == verb.name and step or { verb = verb.name }
    end,
  }
  return chooser
end

---@param arg MenuArg
---@param draw number from 0 up to 1
---@return any value nil if chance cannot choose one
local function drawn(arg, draw)
  if arg.of then
    -- One draw chooses one item.
    local item = drawn(arg.of, draw)
    if item ~= nil and arg.min <= 1 then return { item } end
    return arg.default or arg.min == 0 and {} or nil
  end
  if arg.options then return arg.options[math.floor(draw * #arg.options) + 1] end
  if arg.type == "boolean" then return draw < 0.5 end
  if arg.type == "integer" and arg.min and arg.max then return arg.min + math.floor(draw * (arg.max - arg.min + 1)) end
  if arg.type == "number" and arg.min and arg.max then return arg.min + draw * (arg.max - arg.min) end
  return arg.default
end

---With no model, every verb is as likely as the next, and all the sense comes from the ranker.
---@param random fun(): number
---@return agent.Chooser
function deciders.lot(random)
  local function decide(_, _, asked)
    local names, probabilities = keys.sorted(asked.next.options), {}
    for _, name in ipairs(names) do
      probabilities[name] = 1 / #names
    end
    return { next = { choice = names[math.floor(random() * #names) + 1], probabilities = probabilities } }
  end
  return {
    decide = decide,
    can_fill = function(verb)
      for _, arg in ipairs(verb.args) do
        if drawn(arg, 0) == nil then return false end
      end
      return true
    end,
    fill = function(verb)
      local step = { verb = verb.name }
      for _, arg in ipairs(verb.args) do
        step[arg.name] = drawn(arg, random())
      end
      return step
    end,
  }
end

return deciders
