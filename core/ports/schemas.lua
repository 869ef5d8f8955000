-- A JSON schema as the text that a server gets. A model writes an object's keys in the order of that text.
local copy = require("shallow_copy")
local json = require("json")
local keys = require("keys")

local schemas = {}

-- Where a schema holds others: one, or several by name or in a list.
local ONE = { "items", "additionalProperties", "not", "if", "then", "else" }
local SEVERAL = { "properties", "anyOf", "oneOf", "allOf", "prefixItems", "$defs", "definitions" }

---@param value any
---@return boolean
local function is_table(value) return type(value) == "table" and value ~= json.null end

---A copy, with `change` applied to each schema that is directly inside.
---@param schema table
---@param change fun(inner: table): table
---@return table
local function with_inner(schema, change)
  local result = copy(schema)
  for _, name in ipairs(ONE) do
    if is_table(schema[name]) then result[name] = change(schema[name]) end
  end
  for _, name in ipairs(SEVERAL) do
    if is_table(schema[name]) then
      result[name] = copy(schema[name])
      for key, inner in pairs(schema[name]) do
        if is_table(inner) then result[name][key] = change(inner) end
      end
    end
  end
  return result
end

---A Lua table has no order, but its `required` list has. Any other properties follow, sorted.
---@param schema table
---@return table
local function ordered(schema)
  local result = with_inner(schema, ordered)
  if not (is_table(schema.properties) and is_table(schema.required)) then return result end
  local members, rest = {}, result.properties
  for _, names in ipairs({ schema.required, keys.sorted(rest) }) do
    for _, name in ipairs(names) do
      if rest[name] ~= nil then members[#members + 1] = json.encode(name) .. ":" .. json.encode(rest[name]) end
      rest[name] = nil
    end
  end
  result.properties = json.verbatim("{" .. table.concat(members, ",") .. "}")
  result.required = json.list(copy(schema.required))
  return result
end

---@param schema table
---@return string
function schemas.text(schema)
  -- Refuses a table that holds itself, before anything walks it.
  json.encode(schema)
  return json.encode(ordered(schema))
end

---Whether strict mode takes it: an object at the root, and every object requires all its keys and allows no others.
---@param text string
---@return boolean
function schemas.is_strict(text)
  local root = json.decode(text)
  local is_strict = is_table(root) and root.type == "object"
  local function look(schema)
    if schema.type == "object" or schema.properties then
      local is_whole = #keys.sorted(schema.properties or {}) == #(schema.required or {})
      is_strict = is_strict and is_whole and schema.additionalProperties == false
    end
    return with_inner(schema, look)
  end
  if is_strict then look(root) end
  return is_strict
end

---Takes out bounds that a server refuses. Inside a string a quote is escaped, so only a real key can match.
---@param text string
---@param keywords string[] each has a number for its value
---@return string
function schemas.without(text, keywords)
  for _, keyword in ipairs(keywords) do
    local member = '"' .. keyword .. '"%s*:%s*[%d-][%d.eE+-]*'
    text = string.gsub(string.gsub(text, ",%s*" .. member, ""), "{%s*" .. member .. "%s*,?", "{")
  end
  return text
end

return schemas
