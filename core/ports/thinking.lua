-- What a model may spend on thinking, and how its answer is told from its thoughts.
local json = require("json")
local strings = require("strings")

local find, sub = string.find, string.sub

---@alias ports.Level "off"|"low"|"medium"|"high"

---@class ports.Said What a model gave.
---@field text string
---@field thinking? string
---@field cut boolean it ran out of tokens
---@field has_thought? boolean if only by the server's count
---@field tool_calls? table[]
---@field logprob? number of the whole text

local thinking = {}

local TOKENS = { off = 0, low = 1024, medium = 4096, high = 16384 }
local OPEN, CLOSE = "<think>", "</think>"

---@param settings { thinking?: any, thinking_tokens?: integer }
---@return string? fault
function thinking.fault_in(settings)
  if not TOKENS[settings.thinking or "off"] then return 'thinking must be "off", "low", "medium" or "high"' end
  if settings.thinking == "off" and settings.thinking_tokens then
    return 'thinking_tokens does nothing while thinking is "off". Take one away'
  end
end

---@param level? ports.Level
---@param given? integer
---@return integer tokens to add to those of the answer
function thinking.allowance(level, given) return given or TOKENS[level or "off"] end

---Takes off the block of thought that some servers leave at the head of the text.
---@param content string
---@param thought? any what the server has set apart itself
---@return string text, string? thinking
function thinking.split(content, thought)
  local _, opened = find(content, "^%s*" .. OPEN)
  if opened then
    local first, last = find(content, CLOSE, opened, true)
    thought = sub(content, opened + 1, (first or 0) - 1)
    content = last and strings.trim(sub(content, last + 1)) or ""
  end
  thought = type(thought) == "string" and strings.trim(thought) or ""
  return content, thought ~= "" and thought or nil
end

---The JSON in an answer that has it after thinking or inside a Markdown fence. Any other answer is left as it is.
---@param text string
---@return string
function thinking.json_in(text)
  if json.decode(text) ~= nil then return text end
  -- Where the prompt opens the block of thought, the answer holds only its end.
  local _, closed = find(text, CLOSE, 1, true)
  local rest = sub(text, (closed or 0) + 1)
  local _, opened = find(rest, "```%a*")
  for _, inner in ipairs({ rest, opened and string.match(rest, "^(.*)```", opened + 1) }) do
    if json.decode(inner) ~= nil then return strings.trim(inner) end
  end
  return text
end

---@param said ports.Said
---@return string? why there is no answer, if thinking is the cause
function thinking.why_unanswered(said)
  if strings.trim(said.text) ~= "" or said.tool_calls or not (said.thinking or said.has_thought) then return nil end
  if not said.cut then return "the model thought, and gave no answer. Set `thinking` to another level" end
  return "the model spent all its tokens on thinking. Raise `thinking_tokens`, or lower `thinking`"
end

return thinking
