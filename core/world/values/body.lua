-- What a body is: a plain table, marked so that the engine can tell it from any other.
local format, getmetatable, setmetatable, type = string.format, getmetatable, setmetatable, type

---@class Body: Point A kind's state and meters are fields of the body, beside these.
---@field id integer
---@field kind string
---@field alive boolean
---@field x integer change it through `w:move` or `w:place`
---@field y integer
---@field name? string
---@field called? string what others call it, if not its name
---@field profile? string which clauses of the law bind it
---@field persona? string
---@field mind? string one of the host's own minds, or "habit"
---@field model? string in place of the run's chat models
---@field temperature? number
---@field player? boolean
---@field away? boolean
---@field [string] any

local Body = {}

-- A string, so that world code can neither change the metatable nor take it off.
local MARK = "body"
local METATABLE = { __metatable = MARK }
-- Up to this many are sorted by insertion, which makes no calls.
local FEW = 12

---@param t table
---@param kind? Kind whose guard refuses a misspelt field
---@return Body
function Body.mark(t, kind)
  if not kind then return setmetatable(t, METATABLE) end
  kind.metatable = kind.metatable or { __metatable = MARK, __newindex = kind.guard }
  return setmetatable(t, kind.metatable)
end

---@param value any
---@return boolean
function Body.is(value) return type(value) == "table" and getmetatable(value) == MARK end

---Its name, for the person running the world.
---@param body Body
---@return string
function Body.name(body) return body.name or format("%s %d", body.kind, body.id) end

---Its name, as other bodies know it.
---@param body Body
---@return string
function Body.label(body) return body.called or Body.name(body) end

---Whether anything but a habit may drive it.
---@param body Body
---@return boolean
function Body.thinks(body) return body.persona ~= nil or body.mind ~= nil or body.player == true end

local function is_before(a, b) return a.id < b.id end

---Sorts bodies in place, so that a query's order does not depend on how its index came to be.
---@param list Body[]
---@return Body[]
function Body.in_id_order(list)
  local count = #list
  if count > FEW then
    table.sort(list, is_before)
    return list
  end
  for i = 2, count do
    local body, at = list[i], i - 1
    while at > 0 and list[at].id > body.id do
      list[at + 1] = list[at]
      at = at - 1
    end
    list[at + 1] = body
  end
  return list
end

return Body
