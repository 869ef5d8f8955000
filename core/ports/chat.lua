-- The request that every Mercury port takes, whichever server it speaks to.

---@class ports.Chat
---@field system? string
---@field user? string
---@field messages? table[] in place of `system` and `user`
---@field max_tokens? integer
---@field temperature? number
---@field reasoning_effort? "instant"|"low"|"medium"|"high"
---@field json? boolean|table true for any JSON object, or a JSON schema
---@field tools? table[]
---@field tool_choice? string|table

---@class ports.Mercury
---@field chat fun(self: ports.Mercury, request: ports.Chat): string, ports.Record?

local chat = { MAX_TOKENS = 600, TEMPERATURE = 0.5 }

local EFFORTS = { instant = true, low = true, medium = true, high = true }

---@param request ports.Chat
---@return table[]
function chat.messages(request)
  if type(request) ~= "table" or not (request.messages or request.user or request.system) then
    error("mercury:chat needs a request with `user` text or a list of `messages`", 0)
  end
  if request.messages then return request.messages end
  local messages = {}
  if request.system then messages[1] = { role = "system", content = request.system } end
  if request.user then messages[#messages + 1] = { role = "user", content = request.user } end
  return messages
end

---@param request ports.Chat
---@return string? effort nil for `instant`, which only Mercury knows by name
function chat.effort(request)
  local effort = request.reasoning_effort or "instant"
  if not EFFORTS[effort] then
    error("mercury:chat: '" .. tostring(effort) .. "' is no reasoning_effort. Use instant, low, medium or high", 0)
  end
  return effort ~= "instant" and effort or nil
end

return chat
