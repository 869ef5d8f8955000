-- Asks what a body wonders, recalls on each question, and asks what it concludes from those rows.
local schema = require("mind.schema")
local numbers = require("numbers")
local text = require("mind.text")

local LONGEST_QUESTION, LONGEST_STATEMENT, MOST_EVIDENCE = 100, 140, 3

local USUAL_QUESTION = "What have you learnt about the people around you?"

local QUESTIONS = [[
You are {name}. {persona}
{situation}
{memories}
What do these memories make you wonder about the people around you?]]

local CONCLUSIONS = [[
You are {name}. {persona}
{situation}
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
    return thought:recall({ question = questions[number], except_events = {} }, function(recalled)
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
  part = "reflection",
  is_brief = true,
  calls = 2,
  prompt = { text = CONCLUSIONS, slots = { "questions" }, numbers_memories = true },
  templates = { questions = { text = QUESTIONS } },
  keeps_place = true,
}

function reflect.witnessed(event, agenda)
  agenda:each_witness(event, function(mind, weight) mind.unreflected = (mind.unreflected or 0) + weight end)
end

---Where bodies sleep it comes once a night, and elsewhere when enough has happened.
function reflect.due(me, w, mind, agenda)
  local enough, weight = agenda.settings.reflect_weight, mind.unreflected or 0
  if not enough or mind.free_at > w.tick or not agenda:is_at_rest(me) then return false end
  local night_ticks = agenda:night_ticks(me)
  if night_ticks then return weight > 0 and w.tick - (mind.reflected_at or 0) >= night_ticks end
  return weight >= enough and not (mind.reflected_last and agenda.parts.is_on.plan)
end

function reflect.run(thought)
  local most = thought.settings.reflect_questions
  if most == 0 then return recall_each(thought, { USUAL_QUESTION }) end
  return thought:recall({ except_events = {} }, function(recalled)
    local questions_schema = schema.object({ "questions", schema.list(schema.text(LONGEST_QUESTION), most) })
    return thought:chat({ prompt = "questions", recalled = recalled, schema = questions_schema }, function(answer)
      local questions = all_of(answer.questions, most, function(each) return sentence(each, LONGEST_QUESTION) end)
      return questions and recall_each(thought, questions)
    end)
  end)
end

function reflect.landed(mind, landing)
  mind.unreflected, mind.reflected_last, mind.reflected_at = 0, true, landing.tick
end

return { jobs = { reflect }, read = read }
