-- The step machine. A decider picks each move, the world carries it out, and every step becomes rows to learn from.
-- The host owns the loop (`agent.loop` is one):
--
--   local a = agent.new(env, world)
--   local req = a:begin("Mend the fence")
--   local next = a:step(req) -- { "act", step } or { "done", why }
--   local result = a:perform(req, next[2]) -- nil, { "ask", form }, { "wait", what } or { "done", said }
--   a:close(req, next[2])
local History = require("agent.history")
local checkpoint = require("agent.checkpoint")
local close = require("agent.close")
local decide = require("agent.decide")
local perform = require("agent.perform")
local saved = require("agent.saved")
local settings = require("settings")
local shallow_copy = require("shallow_copy")

---What the agent can do, and how things read to it.
---@class agent.World
---@field tools { name: string, what: string }[]
---@field question fun(a: Agent): ports.Question the choice of the next move, listing the agent's own verbs too
---@field state fun(a: Agent, req: agent.Request, for_decider: boolean): string
---@field act fun(a: Agent, req: agent.Request, verb: string, step: agent.Step): agent.Result? fills in the step
---@field think? fun(a: Agent, req: agent.Request): ports.Chat
---@field ask? fun(a: Agent, req: agent.Request): ports.Chat
---@field form? fun(text: string): { question: string }
---@field arbiter? fun(a: Agent, req: agent.Request, first: string, second: string): ports.Chat settles a close call
---@field questions? fun(a: Agent, req: agent.Request): table<string, ports.Question> more for the same call
---@field answered? fun(a: Agent, req: agent.Request, answers: table<string, ports.Answer>)
---@field allowed? fun(a: Agent, req: agent.Request): string[] the moves open now
---@field after? fun(a: Agent, req: agent.Request, step: agent.Step) runs once a step with an outcome is recorded

---The agent's ports and listeners. A world may keep its own fields here too.
---@class agent.Env
---@field decider? ports.Decider
---@field writer? ports.Writer
---@field jev? ports.Decider another name for the decider
---@field mercury? ports.Writer and for the writer
---@field rules? table this agent's own, in place of the module's
---@field learn? agent.Learner
---@field tablua? Tablua
---@field memory? agent.Memory
---@field name? string
---@field rank? boolean let a ranking overrule the decider
---@field shadow? boolean rank and keep score, but show and change nothing
---@field explore? number the share of decisions that try another move
---@field random? fun(): number
---@field log? fun(line: string)
---@field decided? fun(req: agent.Request, verb: string, answer: ports.Answer, how: string, propensity: number)
---@field stepping? fun(phase: "done", step: agent.Step)
---@field refused? fun(failure: table) hears a 401 or a 402 from the decider

---@class agent.Memory: agent.Ledger
---@field begin fun(self: agent.Memory, text: string): string
---@field step fun(self: agent.Memory, task: string, step: table)

---@class agent.Request
---@field text string
---@field steps agent.Step[]
---@field task? string
---@field stage? string this and the next eight are the world's to set
---@field features? tablua.Features
---@field passed? integer
---@field total? integer
---@field pass? number
---@field repeats? integer
---@field cause? { choice: string }
---@field facts? { tests?: { checked?: any[] } }
---@field held? string[] gated moves that may still be explored
---@field guidance? string
---@field parts? string[]
---@field part? integer
---@field ranking? agent.Ranking
---@field record? string
---@field unranked? string
---@field decision? agent.Decision the one behind the step that is open
---@field explored? boolean
---@field propensity? number
---@field cost? number US dollars
---@field finished? { stop: string, said?: any }
---@field unsaved? string[] after a resume, the fields that were not plain data

---@class agent.Step
---@field verb string
---@field lines string[]
---@field sure? { p?: number, confidence?: number }
---@field outcome? string `complete`, `broken`, `no_effect` or `denied`
---@field note? string
---@field app? string
---@field effects? { keyword: string, arg?: string }[]
---@field malformed? boolean it stands for an answer that named no move, and there is nothing to perform
---@field n? integer

---@alias agent.Result { [1]: "act"|"done"|"ask"|"wait", [2]: any }

---These are read at each decision.
---@class agent.Rules
local agent = {
  ---A lead smaller than this is a close call.
  close = 0.1,
  ---Ranked moves this near the best count as level with it.
  tie = 0.02,
  ---How far a ranked move must lead the decider's choice to overrule it.
  margin = 0.15,
  ---A choice that the decider gives this probability is never overruled.
  jev_sure = 0.9,
  ---Whether `answer`, `think`, `ask`, `plan` and `next_part` are the agent's, or the world's like any other.
  own_verbs = true,
  ---The stage in which the open moves are ranked, as they are where there is none.
  rank_stage = "building",
  ---Moves that neither a ranking nor exploration may make.
  ---@type table<string, boolean>
  jev_only = {
    answer = true,
    answer_task = true,
    blocked = true,
    publish = true,
    wait_for_agreement = true,
    wait_for_yes = true,
  },
}

---@class Agent
---@field env agent.Env
---@field world agent.World
---@field name string
---@field rules agent.Rules
---@field history agent.History
---@field req? agent.Request
---@field has_ranked? boolean
---@field unranked_stage? string
---@field said table<string, true> what it has pointed out to its author
local Agent = { step = decide, perform = perform, close = close }
Agent.__index = Agent

-- stylua: ignore
local RULES = { close = "size?", tie = "size?", margin = "size?", jev_sure = "size?", jev_only = "table?",
  own_verbs = "boolean?", rank_stage = "string?" }

---@param env agent.Env
---@param world agent.World
---@return Agent
function agent.new(env, world)
  if type(env) ~= "table" or type(world) ~= "table" then error("agent.new takes two tables, an env and a world", 0) end
  local rate = env.explore or 0
  if type(rate) ~= "number" or rate < 0 or rate > 1 then
    error("agent.new: `explore` must be a number from 0 to 1", 0)
  end
  local rules = setmetatable(shallow_copy(settings.check("agent.new's rules", env.rules, RULES)), { __index = agent })
  local a = { env = env, world = world, name = env.name or "Agent", rules = rules, history = History.new() }
  a.said = {}
  return setmetatable(a, Agent)
end

---@return ports.Decider?
function Agent:decider() return self.env.jev or self.env.decider end

---@return ports.Writer?
function Agent:writer() return self.env.mercury or self.env.writer end

---@param text string
---@param features? tablua.Features what the learner is to know of it
---@return agent.Request
function Agent:begin(text, features)
  checkpoint.review(self)
  local memory, t = self.env.memory, self.env.tablua
  local task = memory and memory:begin(text) or t and t:new_task() or nil
  self.req = { text = text, steps = {}, task = task, features = features }
  self.history:add_request(text)
  return self.req
end

---Takes up a request as it stood after its last closed step.
---@param task string
---@return agent.Request?, string? why
function Agent:resume(task)
  if not self.env.tablua then error("a:resume reads a request's rows, so the agent needs a `tablua`", 0) end
  if type(task) ~= "string" then error("a:resume needs the task's id, as text", 0) end
  local req, why = saved.read(self.env.tablua, task)
  if not req then return nil, why end
  self.req = req
  self.history:add_request(req.text)
  for _, step in ipairs(req.steps) do
    self.history:add_step(step)
  end
  return req
end

---Notes a person's answer to an `ask` on its step.
---@param step agent.Step
---@param form { question: string }
---@param reply? { value: any }
function Agent:answered(step, form, reply)
  local value = reply and reply.value
  local answer = value == nil and "There was no answer." or "The answer: " .. tostring(value)
  step.note = "Asked: " .. tostring(form.question) .. " " .. answer
end

---Adds a port call's cost to the request's.
---@param req agent.Request
---@param record any
function Agent:charge(req, record)
  if type(record) == "table" and type(record.cost) == "number" then req.cost = (req.cost or 0) + record.cost end
end

---Asks the writer, and charges the request. Tools should call this, so that a loop's limit on cost covers them.
---@param req agent.Request
---@param request ports.Chat
---@return string text, ports.Record?
function Agent:chat(req, request)
  local writer = self:writer() or error("the agent has no `writer`. Give agent.new one", 0)
  local is_answered, text, record = pcall(writer.chat, writer, request)
  if not is_answered then
    -- Thinking that came to nothing is paid for all the same.
    local failure = text --[[@as any]]
    self:charge(req, type(failure) == "table" and failure.record or nil)
    error(failure, 0)
  end
  self:charge(req, record)
  return type(text) == "string" and text or "", record
end

return agent
