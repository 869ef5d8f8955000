-- JSON schemas that hold a model to answers which can pass the seam. They come from the menu, never from the law.
-- Each is JSON text, since the order of its keys is the order in which a model must write.
local json = require("json")
local text = require("mind.text")

local ceil, concat, floor, max, min = math.ceil, table.concat, math.floor, math.max, math.min

---@class TextLimits How many characters a model is offered for the texts of a step.
---@field declared table<string, table<string, number>> the `max` that the world has declared, by verb and argument
---@field usual number for any other

local schema = {}

-- Longer limits, like `\d` in a pattern, crash some servers' grammars.
local LONGEST_IN_GRAMMAR = 1000
local LONGEST_TEXT, LONGEST_REASON = 400, 60
local CHARACTERS_PER_TOKEN = 3

---@param properties string[] each name followed by its schema
---@return string
function schema.object(properties)
  local names, pairs_of = {}, {}
  for at = 1, #properties, 2 do
    names[#names + 1] = json.encode(properties[at])
    pairs_of[#names] = names[#names] .. ":" .. properties[at + 1]
  end
  local form = '{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}'
  return string.format(form, concat(pairs_of, ","), concat(names, ","))
end

---@param items string
---@param most integer
---@return string
function schema.list(items, most)
  return '{"type":"array","items":' .. items .. ',"minItems":1,"maxItems":' .. text.exact(most) .. "}"
end

---@param options any[]
---@return string
function schema.choice(options)
  local distinct, seen = {}, {}
  for _, option in ipairs(options) do
    distinct[#distinct + 1], seen[option] = not seen[option] and json.encode(option) or nil, true
  end
  return '{"enum":[' .. concat(distinct, ",") .. "]}"
end

---@param least number
---@param most? number
---@return string
local function string_of(least, most)
  return '{"type":"string","minLength":'
    .. text.exact(least)
    .. (most and ',"maxLength":' .. text.exact(most) or "")
    .. "}"
end

---@param most number characters
---@return string
function schema.text(most) return string_of(2, max(2, min(most, LONGEST_TEXT))) end

---@param limits TextLimits
---@param verb any
---@param arg string
---@return number?
function schema.declared_limit(limits, verb, arg) return (limits.declared[verb or false] or {})[arg] end

---A limit that is too long for a grammar is left to the seam.
---@param verb MenuVerb
---@param arg MenuArg
---@param limits TextLimits
---@return string
function schema.text_argument(verb, arg, limits)
  local most = schema.declared_limit(limits, verb.name, arg.name)
  if not most then return schema.text(min(arg.max or limits.usual, limits.usual)) end
  return string_of(min(2, most), most <= LONGEST_IN_GRAMMAR and most or nil)
end

---A text with no `max` of its own is kept short, which bounds the tokens of an answer.
---@param tokens integer
---@param most? number
---@return number
function schema.line_length(tokens, most) return min(most or math.huge, LONGEST_TEXT, tokens * CHARACTERS_PER_TOKEN) end

---The most that one step's long texts can take, at a token a character, as many scripts need.
---@param menu MenuVerb[]
---@param limits TextLimits
---@return number
function schema.long_text_tokens(menu, limits)
  local most = 0
  for _, verb in ipairs(menu) do
    local sum = 0
    for _, length in next, limits.declared[verb.name] or {} do
      sum = sum + (length > limits.usual and length or 0)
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
  if arg.options then return schema.choice(arg.options) end
  if arg.type == "text" then return schema.text_argument(verb, arg, limits) end
  if arg.type == "boolean" then return '{"type":"boolean"}' end
  if arg.type ~= "place" then return (arg.type == "integer" and integer or number)(arg.min, arg.max) end
  local from, to = arg.from or {}, arg.to or {}
  return schema.object({ "x", integer(from.x, to.x), "y", integer(from.y, to.y) })
end

---@param menu MenuVerb[]
---@param limits TextLimits
---@param with_reasons? boolean
---@return string
function schema.step(menu, limits, with_reasons)
  local steps = {}
  for i, verb in ipairs(menu) do
    local properties = { "verb", schema.choice({ verb.name }) }
    for _, arg in ipairs(verb.args) do
      table.insert(properties, arg.name)
      table.insert(properties, argument(verb, arg, limits))
    end
    if with_reasons then
      table.insert(properties, "reason")
      table.insert(properties, schema.text(LONGEST_REASON))
    end
    steps[i] = schema.object(properties)
  end
  return steps[2] and '{"anyOf":[' .. concat(steps, ",") .. "]}" or steps[1]
end

local LUA_TYPES = { object = "table", array = "table", integer = "number" }

---Whether a decoded answer has the types, keys and options of a schema. Not every server holds its model to one.
---@param value any
---@param form table
---@return boolean
function schema.fits(value, form)
  if type(form.type) == "string" and type(value) ~= (LUA_TYPES[form.type] or form.type) then return false end
  local is_listed = not form.enum
  for _, option in ipairs(form.enum or {}) do
    is_listed = is_listed or option == value
  end
  if type(value) ~= "table" then return is_listed end
  for _, name in ipairs(form.required or {}) do
    if value[name] == nil then return false end
  end
  for key, item in next, value do
    local inner = type(key) == "number" and form.items or (form.properties or {})[key]
    if inner and not schema.fits(item, inner) then return false end
  end
  return is_listed
end

return schema
