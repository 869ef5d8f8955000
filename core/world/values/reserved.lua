-- Refuses a write to a field that is the engine's to keep, such as `me.alive` or `me.x`, at its line.
--
-- Lua gives no hook for a field that exists, and a proxy would slow every read. So a call is put before each assignment
-- that could be such a write, as the world's files are loaded. Lines keep their numbers.
local Body = require("world.values.body")
local faults = require("sandbox.faults")

local concat, find, match, sub = table.concat, string.find, string.match, string.sub

local reserved = {}

local ADVICE = {
  id = "Keep a number of your own under another name",
  alive = "End it with w:kill, w:leave or w:remove",
  kind = "Keep what changes in its state, or w:remove it and w:spawn another",
  name = "Give the name to w:spawn, and set `called` for what others call it",
  persona = "Give it one in w:spawn; that one can then be rewritten",
  mind = "Give the mind to w:spawn, or cast the body from the host",
  player = "Return the body from world:player",
  away = "Set that from the host",
}

-- A weak table's mode is set under another name, which Lua takes no notice of.
local WATCHED = { params = true, x = true, y = true, z = true, node = true, __mode = true }
for name in next, ADVICE do
  WATCHED[name] = true
end
for axis = 4, 100 do
  WATCHED[string.format("x%d", axis)] = true
end
reserved.WATCHED = WATCHED

---@param space Space
---@return string
local function how_to_move(space) return "Move it with " .. (space.is_linked and "w:place" or "w:move or w:place") end

---@param run Run
---@return fun(t: any, key: any): any guard gives back `t`, or raises
function reserved.guard(run)
  return function(t, key)
    if key == "params" and rawequal(t, run.w) then
      faults.raise("w.params cannot be changed. Keep what changes in w.state")
    end
    if not Body.is(t) or key == "persona" and t.persona then return t end
    -- A migration edits bodies that are in no index yet.
    if run.is_migrating and key ~= "id" and key ~= "alive" then return t end
    local advice = ADVICE[key]
    for _, axis in ipairs(run.world.space.axes) do
      if axis == key then advice = how_to_move(run.world.space) end
    end
    if advice then faults.raise(Body.name(t) .. "." .. key .. " cannot be set. " .. advice) end
    return t
  end
end

---Most files hold no such assignment, and this finds that out far sooner than reading them token by token.
---@param text string
---@return boolean
local function may_write(text)
  local function is_target(at) return find(text, "^=[^=]", at) or find(text, "^,[%w_%s,.%[%]]*=[^=]", at) end
  local _, stop, name = find(text, "%.([%a_][%w_]*)%s*[=,]")
  while stop do
    if WATCHED[name] and is_target(stop) then return true end
    _, stop, name = find(text, "%.([%a_][%w_]*)%s*[=,]", stop)
  end
  _, stop = find(text, "%[%s*[%a_\"'][%w_.%[%]\"']*%s*%]%s*[=,]")
  while stop do
    if is_target(stop) then return true end
    _, stop = find(text, "%[%s*[%a_\"'][%w_.%[%]\"']*%s*%]%s*[=,]", stop)
  end
  return false
end

---The text of some tokens, if running it twice is as good as running it once.
---@param list Token[]
---@param first integer
---@param last integer
---@return string?
local function repeatable(list, first, last)
  local texts = {}
  for at = first, last do
    local token = list[at]
    if not (token.is_name or find(token.text, "^[%d.%[%]]") and not find(token.text, "\n")) then return nil end
    texts[#texts + 1] = token.text
  end
  return concat(texts, " ")
end

---What is assigned to by the `=` at `equals`. Nothing, if that is a field of a table being made.
---@param list Token[]
---@param equals integer
---@param tokens table
---@return { first: integer, last: integer }[] targets from right to left
local function targets_of(list, equals, tokens)
  local targets, at = {}, equals
  repeat
    local first = tokens.path_start(list, at - 1)
    if not first then return {} end
    targets[#targets + 1], at = { first = first, last = at - 1 }, first - 1
  until list[at].text ~= ","
  local before = list[at].text
  local is_within = find(before, "^[-+*/%%^#&|~<>={]$")
    or before == ".."
    or before == "and"
    or before == "or"
    or before == "not"
  return is_within and {} or targets
end

---@param sources Sources
---@param file string
---@return string text
function reserved.guarded_source(sources, file)
  local text = sources.texts[file]
  if not may_write(text) then return text end
  local tokens = require("world.values.tokens")
  local list, inserted = tokens.of(sources, file), {}
  local function insert(before, code) inserted[before] = (inserted[before] or "") .. code end

  local function guard(first, last, statement)
    local open = list[last].text == "]" and tokens.partner(list, last) or last - 1
    if open <= first then return end
    local holder, key = repeatable(list, first, open - 1), list[open + 1].text
    if list[open].text == "[" then key = open + 2 == last and match(key, "^[\"'](.*).$") end
    if key == "__mode" and list[open].text == "." then return insert(last, "_") end
    -- A longer holder is wrapped where it stands, so that it is worked out only once.
    if WATCHED[key] and open == first + 1 then
      return insert(statement, " __guard(" .. holder .. ', "' .. key .. '") ')
    end
    if WATCHED[key] then
      insert(first, " __guard(")
      return insert(open, ', "' .. key .. '")')
    end
    local computed = not key and holder and list[open + 1].is_name and repeatable(list, open + 1, last - 1)
    if not computed then return end
    insert(statement, " if __watched[" .. computed .. "] then __guard(" .. holder .. ", " .. computed .. ") end ")
  end

  for equals = 1, #list do
    local targets = tokens.is_assignment(list, equals) and targets_of(list, equals, tokens) or {}
    for _, target in ipairs(targets) do
      guard(target.first, target.last, targets[#targets].first)
    end
  end
  if not next(inserted) then return text end
  -- As locals, they are found under any `_ENV`.
  local pieces, from = { "local __guard, __watched = __guard, __watched " }, 1
  for at = 1, #list do
    if inserted[at] then
      pieces[#pieces + 1], from = sub(text, from, list[at].at - 1) .. inserted[at], list[at].at
    end
  end
  return concat(pieces) .. sub(text, from)
end

---Finds a write that got past the guards, as one whose key comes from a call does.
---@param run Run
function reserved.audit(run)
  local function refuse(body, what, advice)
    faults.raise("the world has set " .. what .. " of " .. Body.name(body) .. ". " .. advice)
  end
  for _, kind in ipairs(run.world.kinds) do
    for _, body in ipairs(kind.bodies) do
      if body.kind ~= kind.name then refuse(body, "the kind", ADVICE.kind) end
      if not body.alive and not kind.has_dead then refuse(body, "`alive`", ADVICE.alive) end
      if run.world.space:has_lost(body) then refuse(body, "a coordinate", how_to_move(run.world.space)) end
    end
  end
end

return reserved
