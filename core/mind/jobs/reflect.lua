-- Asks what a body wonders, recalls on each question, and asks what it concludes from those rows.
local schema = require("mind.schema")
local numbers = require("numbers")
local text = require("mind.text")

local LONGEST_QUESTION, LONGEST_STATEMENT, MOST_EVIDENCE = 100, 140, 3

local QUESTIONS = [[
You are {name}. {persona}
{memories}
What do these memories make you wonder about the people around you?]]

local CONCLUSIONS = [[
You are {name}. {persona}
{memories}
You wonder: {questions}
Give the numbers of the memories that bear on it, and then say briefly what you conclude.]]

---A list of from one to `most` items, each of which `read` accepts.
---@param list any
---@param most integer
---@param read fun(item: any): any
---@return any[]?
local function all_of(list, most, read)
  if type(list) ~= "table" or list[1] == nil or list[most + 1] ~= nil then return nil end
  local items = {}
  for i, item in ipairs(list) do
    items[i] = read(item)
    if not items[i] then return nil end
  end
  return items
end

---@param words any
---@param most integer
---@return string?
local function sentence(words, most)
  words = type(words) == "string" and text.one_line(words) or ""
  return words ~= "" and text.length(words) <= 2 * most and words or nil
end

---@param thought Thought
---@param answer table
---@return Result?
local function read(thought, answer)
  local statements = all_of(answer.statements, thought.settings.reflect_statements, function(each)
    local words = type(each) == "table" and sentence(each.text, LONGEST_STATEMENT)
    local evidence = words and all_of(each.evidence, MOST_EVIDENCE, function(id) return numbers.is_whole(id) and id end)
    return evidence and { text = words, evidence = evidence }
  end)
  return statements and { statements = statements }
end

---@param thought Thought
---@param questions string[]
---@param recalled Recalled[]
---@return table
local function conclude(thought, questions, recalled)
  return thought:chat({
    recalled = recalled,
    slots = { questions = table.concat(questions, " ") },
    schema = function(shown)
      -- An empty enum would make the server answer with nothing at all.
      local ids = { 0 }
      for i, entry in ipairs(shown) do
        ids[i] = entry.row.id
      end
      local evidence = schema.list(schema.choice(ids), MOST_EVIDENCE)
      local statement = schema.object({ "evidence", evidence, "text", schema.text(LONGEST_STATEMENT) })
      return schema.object({ "statements", schema.list(statement, thought.settings.reflect_statements) })
    end,
  }, function(answer) return read(thought, answer) end)
end

---@param thought Thought
---@param questions string[]
---@return table
local function recall_each(thought, questions)
  local found, seen = {}, {}
  local function from(number)
    if not questions[number] then return conclude(thought, questions, thought.best(found, #found)) end
    return thought:recall(questions[number], function(recalled)
      for _, entry in ipairs(recalled) do
        found[#found + 1], seen[entry.row.text] = not seen[entry.row.text] and entry or nil, true
      end
      return from(number + 1)
    end)
  end
  return from(1)
end

---@type Job
local reflect = { ---@diagnostic disable-line: missing-fields
  name = "reflect",
  calls = 2,
  prompt = { text = CONCLUSIONS, slots = { "questions" }, numbers_memories = true },
  templates = { questions = { text = QUESTIONS } },
  keeps_place = true,
}

function reflect.witnessed(event, agenda)
  agenda:each_witness(event, function(mind, weight) mind.unreflected = (mind.unreflected or 0) + weight end)
end

function reflect.due(_, w, mind, agenda)
  local enough = agenda.settings.reflect_weight
  return enough and mind.free_at <= w.tick and (mind.unreflected or 0) >= enough and not mind.reflected_last
end

function reflect.run(thought)
  local most = thought.settings.reflect_questions
  return thought:recall({}, function(recalled)
    local questions_schema = schema.object({ "questions", schema.list(schema.text(LONGEST_QUESTION), most) })
    return thought:chat({ prompt = "questions", recalled = recalled, schema = questions_schema }, function(answer)
      local questions = all_of(answer.questions, most, function(each) return sentence(each, LONGEST_QUESTION) end)
      return questions and recall_each(thought, questions)
    end)
  end)
end

function reflect.landed(mind)
  mind.unreflected, mind.reflected_last = 0, true
end

return { jobs = { reflect }, read = read }
