-- What an object is to a world's code: a table that reads and writes as a body does, and holds nothing itself.
-- Its state is the run's, so one such table serves every lane, and a save need only name it.
local getmetatable, setmetatable, type = getmetatable, setmetatable, type

---@class Object: Point Its declared state is in its other fields.
---@field name string
---@field [string] any

local Object = {}

-- A string, so that world code can neither change the metatable nor take it off.
local MARK = "object"

---@param read fun(object: Object, key: any): any
---@param write fun(object: Object, key: any, value: any)
---@return Object
function Object.new(read, write) return setmetatable({}, { __metatable = MARK, __index = read, __newindex = write }) end

---@param value any
---@return boolean
function Object.is(value) return type(value) == "table" and getmetatable(value) == MARK end

---An object will do wherever its name would.
---@param value any
---@return any
function Object.name_of(value) return Object.is(value) and value.name or value end

return Object
