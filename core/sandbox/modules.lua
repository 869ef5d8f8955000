-- `require` and data files for a user's code, over a reader that decides what may be seen.
local faults = require("sandbox.faults")
local load_among = require("sandbox.load")

local find, gsub, match, sub, char = string.find, string.gsub, string.match, string.sub, string.char
local require, tonumber, type, floor = require, tonumber, type, math.floor

---@alias Reader fun(name: string): string?

---@class Modules: Sources
---@field read Reader
---@field globals table
---@field provided table<string, any> modules that are handed over rather than loaded
---@field fallback? fun(name: string): any where to look when the user has no such file
---@field loaded table<string, any>
---@field rewrite? fun(sources: Sources, file: string): string the text to run in place of a file's own
---@field on_load? fun(name: string, load: fun()) is handed the loading of each module
local Modules = {}
Modules.__index = Modules

local BYTE_ORDER_MARK = char(239, 187, 191)
local LOADING = {}

---@param options { read: Reader, globals: table, provided: table<string, any>, fallback?: fun(name: string): any }
---@return Modules
function Modules.new(options)
  local modules = setmetatable({
    read = options.read,
    globals = options.globals,
    provided = options.provided,
    fallback = options.fallback,
    texts = {},
    origins = {},
    loaded = {},
  }, Modules)
  function options.globals.require(name) return modules:require(name) end
  return modules
end

---@param file string
---@param text string
---@return function
function Modules:compile(file, text)
  if sub(text, 1, 3) == BYTE_ORDER_MARK then text = sub(text, 4) end
  if sub(text, 1, 2) == "#!" then text = "--" .. text end
  self.texts[file] = text
  local chunk, problem = load_among(text, "@" .. file, self.globals)
  local rewritten = chunk and self.rewrite and self.rewrite(self, file) or text
  if rewritten ~= text then chunk = load_among(rewritten, "@" .. file, self.globals) or chunk end
  if not chunk then
    local line, message = match(problem or "", ":(%d+): (.*)$")
    faults.raise("syntax error: " .. (message or problem), { file = file, line = floor(tonumber(line) or 1) })
  end
  return chunk --[[@as function]]
end

---@param name any
---@return any
function Modules:require(name)
  if type(name) ~= "string" or not find(name, "^[^./\\:]") or find(name, "..", 1, true) then
    faults.raise('require takes a name under this folder, such as "rules" or "lib.rules"')
  end
  local module = self.provided[name] or self.loaded[name]
  if module == LOADING then faults.raise('"' .. name .. '" requires itself, by way of another file or directly') end
  if module ~= nil then return module end
  if self.on_load then
    self.on_load(name, function() self:load(name) end)
  else
    self:load(name)
  end
  return self.loaded[name]
end

---@param name string
---@private
function Modules:load(name)
  local path = gsub(name, "%.", "/")
  for _, file in ipairs({ path .. ".lua", path .. "/init.lua" }) do
    local text = self.read(file)
    if text then
      local chunk = self:compile(file, text)
      self.loaded[name] = LOADING
      local module = chunk(name)
      self.loaded[name] = module == nil or module
      return
    end
  end
  local module = self.fallback and self.fallback(name)
  if module == nil then faults.raise('there is no module "' .. name .. '". Put ' .. path .. ".lua in this folder") end
  self.loaded[name] = module
end

---Reads a JSON file, and remembers that its tables came from there so that errors can point at it.
---@param file any
---@return any
function Modules:data(file)
  local text = type(file) == "string" and self.read(file)
  if not text then faults.raise('there is no data file "' .. tostring(file) .. '". Check its name and its folder') end
  ---@cast text string
  self.texts[file] = text
  local json = require("json")
  local value, problem, line = json.decode(text)
  if value == json.null then
    problem, line = "this file holds nothing. For an empty list, write []", 1
  end
  if problem then faults.raise(problem, { file = file, line = line }) end
  local function mark(t)
    if type(t) ~= "table" then return end
    self.origins[t] = file
    for _, item in next, t do
      mark(item)
    end
  end
  mark(value)
  return value
end

return Modules
