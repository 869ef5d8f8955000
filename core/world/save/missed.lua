-- Reports what a patch has changed in a new game, and a save lacks. It compares three: how the save's run began, how a
-- new game with the same seed begins now, and what the save holds once it has been migrated.
local baseline = require("world.save.baseline")
local codec = require("codec")
local expect = require("world.values.expect")
local keys = require("keys")
local outline = require("world.save.outline")
local patch = require("world.save.patch")

local NONE = {}

---@class Miss
---@field text string
---@field key string the same for another seed, unless the difference is luck
---@field body? string with `path`, for one that many bodies may share
---@field path? string

---@alias Noting fun(text: string, value?: any, body?: string, path?: string) with the value, if the text lacks it

local MOST_SEEDS = 5
local COUNTED = {
  kind = 'the number of unnamed bodies of kind "%s"',
  item = 'the number of items "%s"',
  effect = 'the number of effects "%s"',
  delayed = 'the number of delayed commands "%s"',
  affordance = 'the affordance "%s"',
  network = 'the number of links in "%s"',
  map = "the number of %s that setup builds on",
}

---@param loading Loading
---@param new Start
---@param note Noting
local function compare_bodies(loading, new, note)
  local run, old, by_name = loading.run, loading.start and loading.start.bodies, {}
  for _, body in next, run.by_id do
    by_name[body.name or false] = body
  end
  for _, name in ipairs(keys.sorted(new.bodies)) do
    local me, was, is = by_name[name], old and old[name], new.bodies[name]
    if not me and not was then
      note(name .. " is in a new game, and not in the save. Add it with w:spawn in a migration's `after`")
    elseif me and me.alive and type(is) == "table" then
      local persona = type(was) == "table" and was.persona or nil
      if is.persona ~= persona and is.persona ~= me.persona then
        note(name .. " has another persona in a new game than in the save", is.persona)
      end
      local is_comparable = type(was) == "table" and not (was["(brief)"] or is["(brief)"])
      local found = is_comparable and outline.differences(was, is, baseline.values_of(run, me)) or NONE
      for _, difference in ipairs(found) do
        local is_told = difference.path == ".persona" or (loading.told[me] or NONE)[difference.path]
        if not is_told then note(patch.sentence(name, difference), nil, name, difference.path) end
      end
    end
  end
  for _, name in ipairs(keys.sorted(old or NONE)) do
    if not new.bodies[name] and by_name[name] and by_name[name].alive then
      note(name .. " is no longer in a new game, and is still in the save")
    end
  end
end

---@param loading Loading
---@param new Start
---@param note Noting
local function compare_personas(loading, new, note)
  local run, held = loading.run, {}
  for _, body in next, run.by_id do
    held[body.persona or false] = true
  end
  for _, persona in ipairs(keys.sorted(new.personas)) do
    if not loading.start.personas[persona] and not held[persona] then
      local kind = new.personas[persona]
      note('a body of kind "' .. kind .. '" has a persona that none has in the save: ' .. expect.show(persona), persona)
    end
  end
end

---A total that a migration has changed is taken to have been seen to.
---@param loading Loading
---@param new Start
---@param note Noting
local function compare_totals(loading, new, note)
  local held = baseline.totals(loading.run)
  for _, family in ipairs(keys.sorted(new.totals)) do
    local old, all = loading.start.totals[family], {}
    for _, totals in ipairs({ old, new.totals[family] }) do
      for name in next, totals do
        all[name] = true
      end
    end
    for _, name in ipairs(keys.sorted(all)) do
      local was, is, own = old[name] or 0, new.totals[family][name] or 0, held[family][name] or 0
      local is_laid_out = (family == "field" or family == "affordance") and not old[name]
      if was ~= is and own ~= is and own == (loading.totals[family][name] or 0) and not is_laid_out then
        if family ~= "field" then
          local numbers = " is " .. expect.show(is) .. " in a new game, where it was " .. expect.show(was)
          note(string.format(COUNTED[family], name) .. numbers .. ". The save has " .. expect.show(own))
        elseif not loading.is_resized then
          note('the field "' .. name .. '" starts with other values in a new game, and the save keeps its own')
        end
      end
    end
  end
end

---@param loading Loading
---@param fresh Run
---@return Miss[]
local function differences(loading, fresh)
  local run, old, new, found = loading.run, loading.start, codec.decode(fresh.baseline.start), {}
  local function note(text, value, body, path)
    found[#found + 1] = { text = text, key = text .. tostring(value), body = body, path = path }
  end
  compare_bodies(loading, new, note)
  if not old then return found end
  compare_personas(loading, new, note)
  for _, difference in ipairs(outline.differences(old.state, new.state, baseline.state_of(run))) do
    if not (loading.told[run.w.state] or NONE)[difference.path] then note(patch.sentence("w.state", difference)) end
  end
  for _, difference in ipairs(outline.differences(old.objects, new.objects, run.kept.objects or NONE)) do
    difference.path = string.sub(difference.path, 2)
    note(patch.sentence("what setup sets on ", difference))
  end
  compare_totals(loading, new, note)
  return found
end

---Any edit can change what the generator gives to whom. What also differs from one seed to the next is only luck.
---@param loading Loading
---@param found Miss[]
---@return Miss[]
local function without_luck(loading, found)
  for seed = 1, MOST_SEEDS do
    local other = found[1] and seed ~= loading.run.baseline.seed and loading.run.found_afresh(seed)
    if other then
      local recurs, kept = {}, {}
      for _, miss in ipairs(differences(loading, other)) do
        recurs[miss.key] = true
      end
      for _, miss in ipairs(found) do
        if recurs[miss.key] then kept[#kept + 1] = miss end
      end
      if #kept == #found then break end
      found = kept
    end
  end
  return found
end

---What many bodies lack in the same place is one line, and comes after the rest.
---@param lines string[]
---@param found Miss[]
local function add_lines(lines, found)
  local groups = {}
  for _, miss in ipairs(found) do
    local group = miss.path and groups[miss.path]
    if not miss.path then
      lines[#lines + 1] = miss.text
    elseif not group then
      groups[miss.path] = { text = miss.text, last = miss.body }
    elseif group.last ~= miss.body then
      group.last, group[#group + 1] = miss.body, miss.body
    end
  end
  for _, path in ipairs(keys.sorted(groups)) do
    local group = groups[path]
    lines[#lines + 1] = group.text .. (group[1] and ". It differs too for " .. patch.listed(group) or "")
  end
end

---Also gives the run the baseline of the patched world, for the next patch to be held against.
---@param loading Loading
return function(loading)
  local run, missed = loading.run, loading.patch.missed
  local fresh, _, fault = run.found_afresh(run.baseline.seed)
  if not fresh then
    ---@cast fault Fault
    local place = fault.file and fault.file .. ":" .. expect.show(fault.line or 1) .. ": " or ""
    return table.insert(missed, "a new game fails, so none could be compared with the save: " .. place .. fault.message)
  end
  run.baseline.start, run.baseline.files = fresh.baseline.start, fresh.baseline.files
  add_lines(missed, without_luck(loading, differences(loading, fresh)))
end
