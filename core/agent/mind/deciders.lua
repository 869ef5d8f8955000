-- Who picks a body's verb and fills in its arguments: the run's model, or chance.
local json = require("json")
local keys = require("keys")
local schema = require("mind.schema")
local weighing = require("ports.weighing")

---@class agent.Decider
---@field jev ports.Decider
---@field can_fill fun(verb: MenuVerb): boolean
---@field step fun(verb: MenuVerb, situation: string, limits: TextLimits): table

local deciders = {}

local STEP_TOKENS = 120

---@param host { chat: (fun(request: table): { text: string, logprob?: number }), fail: fun(reason: string) }
---@return agent.Decider
function deciders.model(host)
  ---@type ports.Scales
  local scales = {
    force = function(prompt, form, max_tokens)
      local reply = host.chat({ prompt = prompt, schema = json.encode(form), max_tokens = max_tokens, weighs = true })
      return reply.text, reply.logprob
    end,
    fail = host.fail,
  }
  return {
    jev = { decide = function(_, state, asked) return weighing(scales, state, asked) end },
    can_fill = function() return true end,
    step = function(verb, situation, limits)
      if not verb.args[1] then return { verb = verb.name } end
      local user =
        string.format("%s\n\nYou will %s: %s. Reply with that step as JSON.", situation, verb.name, verb.what)
      local tokens = STEP_TOKENS + schema.long_text_tokens({ verb }, limits)
      local reply = host.chat({ prompt = user, schema = schema.step({ verb }, limits), max_tokens = tokens })
      local step = json.decode(reply.text)
      -- The seam refuses a step with no arguments, and the mind learns from that.
      return type(step) == "table" and step.verb == verb.name and step or { verb = verb.name }
    end,
  }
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
---@return agent.Decider
function deciders.lot(random)
  local function decide(_, _, asked)
    local names, probabilities = keys.sorted(asked.next.options), {}
    for _, name in ipairs(names) do
      probabilities[name] = 1 / #names
    end
    return { next = { choice = names[math.floor(random() * #names) + 1], probabilities = probabilities } }
  end
  return {
    jev = { decide = decide },
    can_fill = function(verb)
      for _, arg in ipairs(verb.args) do
        if drawn(arg, 0) == nil then return false end
      end
      return true
    end,
    step = function(verb)
      local step = { verb = verb.name }
      for _, arg in ipairs(verb.args) do
        step[arg.name] = drawn(arg, random())
      end
      return step
    end,
  }
end

return deciders
