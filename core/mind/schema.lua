-- JSON schemas that hold a model to answers which can pass the seam. They come from the menu, never from the law.
-- Each is JSON text, since the order of its keys is the order in which a model must write. Some servers sort them, so
-- wherever the order matters it is also that of the alphabet.
local json = require("json")
local text = require("mind.text")

local ceil, concat, floor, max, min = math.ceil, table.concat, math.floor, math.max, math.min

---@class TextLimits How many characters a model is offered for the texts of a step.
---@field declared table<string, table<string, number>> the `max` that the world has declared, by verb and argument
---@field usual number for any other

local schema = {}

-- Longer limits, like `\d` in a pattern, crash some servers' grammars.
local LONGEST_IN_GRAMMAR = 1000
local LONGEST_TEXT = 400
local CHARACTERS_PER_TOKEN = 3
local MOST_ITEMS, TOKENS_PER_ITEM = 50, 12

schema.LONGEST_REASON = 120
---What a key with a short value adds to an answer.
schema.TOKENS_PER_KEY = 12
schema.BOOLEAN = '{"type":"boolean"}'

---@param alternatives string[]
---@return string
function schema.any_of(alternatives)
  return #alternatives == 1 and alternatives[1] or '{"anyOf":[' .. concat(alternatives, ",") .. "]}"
end

---@param properties (string|false)[] each name followed by its schema, or by false to leave it out
---@return string
function schema.object(properties)
  local names, pairs_of = {}, {}
  for at = 1, #properties, 2 do
    if properties[at + 1] then
      names[#names + 1] = json.encode(properties[at])
      pairs_of[#names] = names[#names] .. ":" .. properties[at + 1]
    end
  end
  local form = '{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}'
  return string.format(form, concat(pairs_of, ","), concat(names, ","))
end

---A prompt spells out a titled schema once, however often it stands in an answer.
---@param title string
---@param inner string
---@return string
function schema.titled(title, inner) return '{"title":' .. json.encode(title) .. "," .. string.sub(inner, 2) end

---@param items string
---@param most integer
---@param least? integer 1 by default
---@return string
function schema.list(items, most, least)
  local bounds = ',"minItems":' .. text.exact(least or 1) .. ',"maxItems":' .. text.exact(most)
  return '{"type":"array","items":' .. items .. bounds .. "}"
end

---Strict servers want a type beside every list of options.
---@param options any[]
---@return string
function schema.choice(options)
  local types, by_type, seen = {}, {}, {}
  for _, option in ipairs(options) do
    local name = type(option)
    if not by_type[name] then
      types[#types + 1], by_type[name] = name, {}
    end
    if not seen[option] then table.insert(by_type[name], json.encode(option)) end
    seen[option] = true
  end
  for i, name in ipairs(types) do
    types[i] = '{"type":"' .. name .. '","enum":[' .. concat(by_type[name], ",") .. "]}"
  end
  return schema.any_of(types)
end

---A limit that is too long for a grammar is put in words.
---@param least number
---@param most number
---@return string
local function string_of(least, most)
  local limit = most <= LONGEST_IN_GRAMMAR and '"maxLength":%s' or '"description":"text of up to %s characters"'
  return string.format('{"type":"string","minLength":%s,' .. limit .. "}", text.exact(least), text.exact(most))
end

---@param most number characters
---@return string
function schema.text(most) return string_of(2, max(2, min(most, LONGEST_TEXT))) end

---@param limits TextLimits
---@param verb any
---@param arg string
---@return number?
function schema.declared_limit(limits, verb, arg) return (limits.declared[verb or false] or {})[arg] end

---@param verb MenuVerb
---@param arg MenuArg
---@param limits TextLimits
---@return string
function schema.text_argument(verb, arg, limits)
  local most = schema.declared_limit(limits, verb.name, arg.name)
  if not most then return schema.text(min(arg.max or limits.usual, limits.usual)) end
  return string_of(min(2, most), most)
end

---A text with no `max` of its own is kept short, which bounds the tokens of an answer.
---@param tokens integer
---@param most? number
---@return number
function schema.line_length(tokens, most) return min(most or math.huge, LONGEST_TEXT, tokens * CHARACTERS_PER_TOKEN) end

---@param list MenuArg
---@return number most items that a model is asked for
local function most_items(list) return max(list.min or 0, min(list.max or MOST_ITEMS, MOST_ITEMS)) end

---The most that one step's long texts and lists can take, at a token a character, as many scripts need.
---@param menu MenuVerb[]
---@param limits TextLimits
---@return number
function schema.long_text_tokens(menu, limits)
  local most = 0
  for _, verb in ipairs(menu) do
    local sum = 0
    for _, arg in ipairs(verb.args) do
      local length = schema.declared_limit(limits, verb.name, arg.name)
      if arg.of then
        sum = sum + most_items(arg) * (arg.of.type == "text" and (length or limits.usual) or TOKENS_PER_ITEM)
      elseif length and length > limits.usual then
        sum = sum + length
      end
    end
    most = max(most, sum)
  end
  return most
end

---@param least? number
---@param most? number
---@return string
local function integer(least, most)
  least = least or min(0, most or 0) - 999
  most = most or max(0, least) + 999
  return '{"type":"integer","minimum":' .. text.exact(ceil(least)) .. ',"maximum":' .. text.exact(floor(most)) .. "}"
end

---Servers enforce bounds on integers but not on other numbers, so a narrow range is offered as its tenths.
---@param least? number
---@param most? number
---@return string
local function number(least, most)
  if not (least and most) or most - least >= 10 then return integer(least, most) end
  local tenths = {}
  for i = 0, 10 do
    tenths[i + 1] = min(most, max(least, text.rounded(least + (most - least) * i / 10, 6))) + 0.0
  end
  return schema.choice(tenths)
end

---@param verb MenuVerb
---@param arg MenuArg
---@param limits TextLimits
---@return string
local function argument(verb, arg, limits)
  if arg.of then
    -- With no one to name the list can only be empty, but it still needs a type of item.
    local item = arg.max > 0 and argument(verb, arg.of, limits) or '{"type":"string"}'
    return schema.list(item, most_items(arg), arg.min)
  end
  if arg.options then return schema.choice(arg.options) end
  if arg.type == "text" then return schema.text_argument(verb, arg, limits) end
  if arg.type == "boolean" then return schema.BOOLEAN end
  if arg.type ~= "place" then return (arg.type == "integer" and integer or number)(arg.min, arg.max) end
  local from, to = arg.from or {}, arg.to or {}
  return schema.object({ "x", integer(from.x, to.x), "y", integer(from.y, to.y) })
end

---A verb is the key of its arguments, as in `{"give":{"to":"Ann"}}`. So it is chosen first on any server, and no two
---alternatives begin alike, which strict servers refuse.
---@param menu MenuVerb[]
---@param limits TextLimits
---@return string
function schema.step(menu, limits)
  local steps = {}
  for i, verb in ipairs(menu) do
    local properties = {}
    for _, arg in ipairs(verb.args) do
      table.insert(properties, arg.name)
      table.insert(properties, argument(verb, arg, limits))
    end
    -- Gemini takes no object without properties.
    steps[i] = schema.object({ verb.name, properties[1] and schema.object(properties) or schema.choice({ true }) })
  end
  return schema.any_of(steps)
end

---One step. A reason comes first, so that it can bear on the choice.
---@param menu MenuVerb[]
---@param limits TextLimits
---@param with_reason? boolean
---@return string
function schema.decision(menu, limits, with_reason)
  local step = schema.step(menu, limits)
  return schema.object(
    with_reason and { "reason", schema.text(schema.LONGEST_REASON), "step", step } or { "step", step }
  )
end

return schema
