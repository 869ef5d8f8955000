-- The files of a Tiled map as they are written: the map, its tilesets and its templates, each checked as it is read.
local copy = require("world.values.copy")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local keys = require("keys")

local find, gsub, match = string.find, string.gsub, string.match

local files = {}

-- The top four bits of a tile's number say how it is flipped and turned, which changes nothing but its look.
local FIRST_FLAG = 268435456.0

---Tiled writes much that is of no use here, so other keys are let be.
---@param what string
---@param written any
---@param rules table<string, string>
---@param place Place
function files.check(what, written, rules, place)
  expect.value(what, written, "table", place)
  for _, key in ipairs(keys.sorted(rules)) do
    expect.value(what .. ": " .. key, written[key], rules[key], place)
  end
end

---@param gid number
---@return integer
function files.unflipped(gid) return math.floor(gid < FIRST_FLAG and gid or gid % FIRST_FLAG) end

---Tiled 1.9 writes `class` where the others write `type`.
---@param written table
---@return string?
function files.class_of(written)
  local class = written.class or written.type
  return type(class) == "string" and class ~= "" and class or nil
end

---@param what string
---@param written table anything that may have properties
---@param place Place
---@param inherited? table<string, any>
---@return table<string, any>
function files.properties_of(what, written, place, inherited)
  local properties = copy.shallow(inherited or {})
  expect.value(what .. ": properties", written.properties, "list?", place)
  for _, property in ipairs(written.properties or {}) do
    files.check(what .. ": each property", property, { name = "string" }, place)
    properties[property.name] = property.value
  end
  return properties
end

---@param from string a file
---@param path string as that file has it
---@return string name in the world's folder
function files.beside(from, path)
  if find(path, "^/") or find(path, "^%a:") then return path end
  local parts = {}
  gsub((match(from, "^.*/") or "") .. path, "[^/]+", function(part)
    if part == ".." and parts[1] and parts[#parts] ~= ".." then
      parts[#parts] = nil
    elseif part ~= "." then
      parts[#parts + 1] = part
    end
  end)
  return (find(from, "^/") and "/" or "") .. table.concat(parts, "/")
end

---@param sources Modules
---@param from string
---@param path string
---@param noun "tileset"|"template"
---@return table written, string file
local function read_linked(sources, from, path, noun)
  local file, place = files.beside(from, path), { file = from, line = 1 }
  if find(string.lower(path), "%.ts?x$") then
    local option = noun == "tileset" and "--embed-tilesets" or "--detach-templates"
    local fix = "Save it as JSON in Tiled, or export the map with " .. option
    faults.raise("the " .. noun .. ' "' .. path .. '" is XML, which cannot be read. ' .. fix, place, path)
  end
  if not sources.read(file) then
    faults.raise("the " .. noun .. ' "' .. file .. "\" is missing. Copy it into the world's folder", place, path)
  end
  local written = sources:data(file)
  expect.value("what " .. file .. " holds", written, "table", { file = file, line = 1 })
  return written, file
end

---@class TiledTile
---@field class? string
---@field properties table<string, any>

---@class Tileset
---@field first integer
---@field file string
---@field alignment? string
---@field written table

---@param sources Modules
---@param map table
---@param file string
---@return Tileset[] tilesets, table<integer, TiledTile> tiles by number, those that have a class or a property
function files.tilesets(sources, map, file)
  local tilesets, tiles = {}, {}
  for i, entry in ipairs(map.tilesets or {}) do
    files.check("each tileset", entry, { firstgid = "count", source = "string?" }, { file = file, line = 1 })
    local written, home = entry, file
    if entry.source then
      written, home = read_linked(sources, file, entry.source, "tileset")
    end
    local what, place = expect.title("tileset", written), { file = home, line = 1 }
    files.check(what, written, { tiles = "list?", objectalignment = "string?" }, place)
    tilesets[i] =
      { first = math.floor(entry.firstgid), file = home, alignment = written.objectalignment, written = written }
    for _, tile in ipairs(written.tiles or {}) do
      files.check(what .. ": each tile", tile, { id = "whole" }, place)
      local properties = files.properties_of(what, tile, place)
      tiles[tilesets[i].first + math.floor(tile.id)] = { class = files.class_of(tile), properties = properties }
    end
  end
  return tilesets, tiles
end

---An object that was made from a template has only what it changes.
---@param sources Modules
---@param object table
---@param file string
---@param tilesets Tileset[]
---@return table object with the rest filled in, and its properties after the template's
function files.with_template(sources, object, file, tilesets)
  local template, home = read_linked(sources, file, object.template, "template")
  local place = { file = home, line = 1 }
  files.check("a template", template, { object = "table", tileset = "table?" }, place)
  local whole, properties = copy.shallow(template.object), {}
  if whole.gid and template.tileset then
    files.check("a template's tileset", template.tileset, { firstgid = "count", source = "string" }, place)
    expect.value("a template's gid", whole.gid, "whole", place)
    local offset = files.unflipped(whole.gid) - template.tileset.firstgid
    for _, tileset in ipairs(tilesets) do
      if tileset.file == files.beside(home, template.tileset.source) then whole.gid = tileset.first + offset end
    end
  end
  for _, source in ipairs({ template.object, object }) do
    expect.value("an object's properties", source.properties, "list?", place)
    for _, property in ipairs(source.properties or {}) do
      properties[#properties + 1] = property
    end
  end
  for key, value in next, object do
    whole[key] = value
  end
  whole.properties = properties
  return whole
end

return files
