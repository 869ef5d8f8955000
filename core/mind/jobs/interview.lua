-- A question from outside the world. It is never due and never lands, so it leaves no trace.
local schema = require("mind.schema")
local text = require("mind.text")

local LONGEST_ANSWER = 300

local TEMPLATE = [[
You are {name}. {persona}
{ties}
{notes}
{memories}
{situation}
You are asked: "{question}"
Answer briefly, from what you know above and nothing else. If it is not there, you have not heard of it.]]

---@type Job
local interview = { ---@diagnostic disable-line: missing-fields
  name = "interview",
  role = "hero",
  prompt = { text = TEMPLATE, slots = { "question" } },
  is_brief = true,
  due = function() end,
}

function interview.run(thought)
  local question, options = thought.cause.question, thought.cause.options
  return thought:recall(question, function(recalled)
    return thought:chat({
      recalled = recalled,
      slots = { question = text.quotable(question) },
      schema = schema.object({
        "say",
        schema.text(LONGEST_ANSWER),
        "short_answer",
        options and schema.choice(options) or false,
      }),
      max_tokens = thought.models.small.max_tokens,
    }, function(answer)
      local words, choice = text.tidied(answer.say, LONGEST_ANSWER), nil
      for _, option in ipairs(options or {}) do
        if option == answer.short_answer then choice = option end
      end
      return words and (choice ~= nil or not options) and { data = { text = words, choice = choice } } or nil
    end)
  end)
end

return { jobs = { interview } }
