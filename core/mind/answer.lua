-- Not every server holds its model to a schema. So a prompt shows the form of its answer, and the answer is checked.
local json = require("json")
local keys = require("keys")
local prompt = require("mind.prompt")
local LONGEST_REASON = require("mind.schema").LONGEST_REASON
local text = require("mind.text")

local answer = {}

local MOST_OPTIONS_SHOWN, MOST_SHOWN_AGAIN = 100, 8
local LUA_TYPES = { object = "table", array = "table", integer = "number" }

---Many verbs may each offer everyone in sight, so a long list is given in full only once.
---@param options any[]
---@param seen table<string, boolean>
---@return string
local function options_form(options, seen)
  local key, shown = json.encode(options), {}
  for i = 1, math.min(#options, seen[key] and MOST_SHOWN_AGAIN or MOST_OPTIONS_SHOWN) do
    shown[i] = json.encode(options[i])
  end
  seen[key] = true
  return table.concat(shown, "|") .. (#options > #shown and "|..." or "")
end

---@class Brief What has been written of a schema so far.
---@field seen table<string, boolean> the lists of options, and the titles
---@field lines string[] that say what each name stands for

---A schema in brief, as a person would write it down.
---@param schema table
---@param brief Brief
---@param key? string under which it stands
---@return string
local function form_of(schema, brief, key)
  local function form(inner) return form_of(inner, brief) end
  local items = schema.items
  if schema.title and key then
    if not brief.seen[schema.title] then
      table.insert(brief.lines, "Each " .. schema.title .. " is " .. form(schema))
    end
    brief.seen[schema.title] = true
    return schema.title
  end
  if schema.enum then return options_form(schema.enum, brief.seen) end
  if schema.anyOf then return prompt.listed(schema.anyOf, form, " or ") end
  if items and key and (items.anyOf or items.properties) then
    -- Shown a list of one, a small model writes only one.
    local name, most = string.upper((string.gsub(key, "s$", ""))), schema.maxItems or math.huge
    local line = "Each " .. name .. " is " .. form(items)
    table.insert(brief.lines, line)
    return "[" .. string.rep(name .. ",", math.min(most, 3) - 1) .. name .. (most > 3 and ",...]" or "]")
  end
  if items then return "[" .. form(items) .. ", ...]" end
  if schema.properties then
    local names = keys.sorted(schema.properties)
    local function member(name)
      local inner = schema.properties[name] or {}
      return json.encode(name) .. ":" .. form_of(inner, brief, name)
    end
    return "{" .. prompt.listed(#(schema.required or {}) == #names and schema.required or names, member, ",") .. "}"
  end
  if schema.maxLength then return "text of up to " .. text.exact(schema.maxLength) .. " characters" end
  if schema.minimum and schema.maximum then return text.exact(schema.minimum) .. ".." .. text.exact(schema.maximum) end
  if schema.type == "boolean" then return "true|false" end
  return schema.description or type(schema.type) == "string" and schema.type or "value"
end

---The last lines of a prompt whose answer has this schema.
---@param schema table
---@return string
function answer.form(schema)
  local brief = { seen = {}, lines = {} }
  local line = "Answer in this form: " .. form_of(schema, brief)
  table.insert(brief.lines, line)
  return table.concat(brief.lines, "\n")
end

---Drops the items that a decoded answer's lists have beyond their `maxItems`.
---@param value any
---@param schema table
function answer.trim(value, schema)
  if type(value) ~= "table" then return end
  while value[(schema.maxItems or #value) + 1] ~= nil do
    table.remove(value)
  end
  for key, item in next, value do
    answer.trim(item, type(key) == "number" and schema.items or (schema.properties or {})[key] or {})
  end
end

---Whether a decoded answer has the types, keys and options of a schema.
---@param value any
---@param schema table
---@return boolean
function answer.fits(value, schema)
  if type(schema.type) == "string" and type(value) ~= (LUA_TYPES[schema.type] or schema.type) then return false end
  local is_listed = not schema.enum
  for _, option in ipairs(schema.enum or {}) do
    is_listed = is_listed or option == value
  end
  if type(value) ~= "table" then return is_listed end
  for _, name in ipairs(schema.required or {}) do
    if value[name] == nil then return false end
  end
  for key, item in next, value do
    local inner = type(key) == "number" and schema.items or (schema.properties or {})[key]
    if inner and not answer.fits(item, inner) then return false end
  end
  return is_listed
end

---No grammar keeps a model from naming a body or an object twice, so the repeats are dropped.
---@param list any[]
---@param arg MenuArg
---@return any[]
local function tidied(list, arg)
  local of = arg.of --[[@as MenuArg]]
  local items, is_named = {}, {}
  for _, item in ipairs(list) do
    if not is_named[item] then table.insert(items, of.type == "text" and text.within(item, of.max) or item) end
    is_named[item] = arg.distinct
  end
  return items
end

---A step as the seam takes it, from `{ give = { to = "Ann" } }`, from a verb's name, or from one that is so already.
---Anything else is left for the seam to refuse.
---@param written any
---@param menu MenuVerb[]
---@return any
function answer.step(written, menu)
  if type(written) == "string" then return { verb = written } end
  if type(written) ~= "table" then return written end
  local step, name = written, next(written)
  if type(name) == "string" and next(written, name) == nil and type(written.verb) ~= "string" then
    step = type(written[name]) == "table" and written[name] or {}
    step.verb = name
  end
  for _, verb in ipairs(menu) do
    for _, arg in ipairs(verb.name == step.verb and verb.args or {}) do
      if arg.type == "text" then step[arg.name] = text.within(step[arg.name], arg.max) end
      local list = arg.of and step[arg.name]
      if type(list) == "table" and list[1] ~= nil then step[arg.name] = tidied(list, arg) end
    end
  end
  return step
end

---As `answer.step`, for what `schema.decision` asks for.
---@param written any
---@param menu MenuVerb[]
---@return any
function answer.decision(written, menu)
  if type(written) ~= "table" or written.step == nil or written.verb then return answer.step(written, menu) end
  local step = answer.step(written.step, menu)
  if type(step) == "table" and step ~= json.null and type(written.reason) == "string" then
    step.reason = text.within(written.reason, LONGEST_REASON)
  end
  return step
end

return answer
