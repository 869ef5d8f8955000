-- The `request` setting: fields to add to each request's body or, with `json.null`, to drop from it.
local copy = require("shallow_copy")
local json = require("json")

local changes = {}

---@param value any
---@return boolean
local function is_object(value) return type(value) == "table" and value[1] == nil and getmetatable(value) == nil end

---@param request? table
---@return string? fault
function changes.fault_in(request)
  if request == nil then return nil end
  if not is_object(request) then return "request must be a table of fields by name" end
  if request.stream == true then
    return "request cannot ask for a stream, since a reply is read whole. Leave that out"
  end
  local is_json, why = pcall(json.encode, request)
  return not is_json and "request: " .. tostring(why) or nil
end

---Objects are merged, and any other value takes the place of what was there. Neither table is changed.
---@param body table
---@param request? table
---@return table
function changes.applied(body, request)
  local result = copy(body)
  for name, value in pairs(request or {}) do
    if value == json.null then
      result[name] = nil
    elseif is_object(value) then
      result[name] = changes.applied(is_object(body[name]) and body[name] or {}, value)
    else
      result[name] = value
    end
  end
  return result
end

return changes
