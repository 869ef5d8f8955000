-- Bodies that speak to each other stop what they were doing, until the talk is over. Its transcript is in their rows.
--
-- The engine's own fields on a body:
--   _conversation  the number of the one that it is in     _talked_at  the tick at which it left its last
local steps = require("world.sim.steps")

---@class Conversation
---@field id integer
---@field members Body[]
---@field began integer
---@field spoken_at integer the tick of its latest line

---@class Conversations
---@field private run Run
local Conversations = {}
Conversations.__index = Conversations

---@param me Body
---@return Conversation?
function Conversations:of(me) return self.run.kept.conversations.open[me._conversation or false] end

---@param me Body
---@private
function Conversations:release(me)
  me._conversation, me._talked_at = nil, self.run.w.tick
end

---@param conversation Conversation
function Conversations:finish(conversation)
  for _, member in ipairs(conversation.members) do
    self:release(member)
  end
  self.run.kept.conversations.open[conversation.id] = nil
end

---The others go on, if two are left.
---@param me Body
function Conversations:leave(me)
  local conversation = self:of(me)
  if not conversation then return end
  for i = #conversation.members, 1, -1 do
    if conversation.members[i] == me then table.remove(conversation.members, i) end
  end
  self:release(me)
  if not conversation.members[2] then self:finish(conversation) end
end

---@param conversation Conversation
---@param me Body
---@private
function Conversations:join(conversation, me)
  if me._conversation == conversation.id then return end
  self:leave(me)
  me._conversation = conversation.id
  table.insert(conversation.members, me)
  -- A step that was chosen for it goes on.
  if me ~= self.run.acting and not me._planned then steps.interrupt(self.run, me) end
end

---Whoever speaks to a body joins its conversation, or brings it into their own.
---@param spoken Spoken
function Conversations:hear(spoken)
  if not spoken.listener or spoken.listener == spoken.speaker then return end
  local kept, tick = self.run.kept.conversations, self.run.w.tick
  local conversation = self:of(spoken.listener) or self:of(spoken.speaker)
  if not conversation then
    kept.count = kept.count + 1
    conversation = { id = kept.count, members = {}, began = tick, spoken_at = tick }
    kept.open[kept.count] = conversation
  end
  self:join(conversation, spoken.speaker)
  self:join(conversation, spoken.listener)
  conversation.spoken_at = tick
  spoken.data.conversation, spoken.data.last = conversation.id, spoken.step.last or nil
  if spoken.step.last then self:finish(conversation) end
end

---@param conversation Conversation
---@return Body? member one that can see none of the others
---@private
function Conversations:straggler(conversation)
  local w = self.run.w
  for _, member in ipairs(conversation.members) do
    local has_company = false
    for _, other in ipairs(conversation.members) do
      has_company = has_company or other ~= member and (w:sees(member, other) or w:sees(other, member))
    end
    if not has_company then return member end
  end
end

---A conversation is over once no answer could still come.
function Conversations:end_stale()
  local run = self.run
  for _, conversation in next, run.kept.conversations.open do
    local straggler = self:straggler(conversation)
    if run.w.tick - conversation.spoken_at > run.world.seam.fresh_ticks then
      self:finish(conversation)
    elseif straggler then
      self:leave(straggler)
    end
  end
end

---@param mechanics Mechanics
return function(mechanics)
  local run = mechanics.live
  local self = setmetatable({ run = run }, Conversations)
  mechanics.conversations = self

  mechanics:on("prepare", function() run.kept.conversations = run.kept.conversations or { count = 0, open = {} } end)
  mechanics:on("spoken", function(spoken) self:hear(spoken) end)
  mechanics:on("after", function() self:end_stale() end)
  mechanics:on("left", function(body) self:leave(body) end)
  mechanics:before_habit(function(me) return self:of(me) ~= nil end)
  mechanics:offer_for_body("talking_with", function(me)
    local others, conversation = {}, self:of(me)
    for _, member in ipairs(conversation and conversation.members or {}) do
      others[#others + 1] = member ~= me and member or nil
    end
    return others
  end)
end
