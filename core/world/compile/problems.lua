-- Gathers a world's mistakes, so that its author hears of them all at once.
local faults = require("sandbox.faults")

---@class Problems
---@field list table[] faults, each with the order it was found in
---@field private seen table<string, true>
---@field private excused table<any, true> names of faulty declarations, whose absence is no further mistake
local Problems = {}
Problems.__index = Problems

---@return Problems
function Problems.new() return setmetatable({ list = {}, seen = {}, excused = {} }, Problems) end

---@param fault Fault|{ unknown?: string } with the name, if the mistake is that there is no such thing
function Problems:note(fault)
  local others = fault.others or {}
  local key = (fault.file or "") .. string.format(":%d:", fault.line or 0) .. fault.message
  if not self.seen[key] and not self.excused[fault.unknown or false] then
    self.list[#self.list + 1] =
      { message = fault.message, file = fault.file, line = fault.line, given = fault.given, found = #self.list }
    self.seen[key] = true
  end
  for _, other in ipairs(others) do
    self:note(other)
  end
end

---@param name any
function Problems:excuse(name)
  if type(name) == "string" then self.excused[name] = true end
end

---@param work function
---@return any result, boolean ok
function Problems:try(work)
  local result, fault = faults.attempt(work)
  if fault then self:note(fault) end
  return result, not fault
end

---@param declarations Declaration[]
---@param work fun(declaration: Declaration)
---@return any[] sound those that `work` found nothing wrong with
function Problems:each(declarations, work)
  local sound = {}
  for _, declaration in ipairs(declarations) do
    local _, ok = self:try(function() work(declaration) end)
    if ok then
      sound[#sound + 1] = declaration
    else
      self:excuse(declaration.name)
    end
  end
  return sound
end

---Raises what has been noted, file by file and from the top.
function Problems:raise()
  local list = self.list
  if not list[1] then return end
  table.sort(list, function(a, b)
    if a.file ~= b.file then return (a.file or "") < (b.file or "") end
    if a.line ~= b.line then return (a.line or 0) < (b.line or 0) end
    return a.found < b.found
  end)
  local first = table.remove(list, 1)
  first.others = list[1] and list or nil
  faults.throw(first)
end

return Problems
