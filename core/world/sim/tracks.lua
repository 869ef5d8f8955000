-- The fields that kinds `track`, read from each living body for the host to log.
local Body = require("world.values.body")
local Object = require("world.values.object")
local expect = require("world.values.expect")
local faults = require("sandbox.faults")
local numbers = require("numbers")

local type = type

---@class Tracked One kind's bodies at one tick.
---@field tick integer
---@field kind string
---@field fields string[]
---@field bodies integer[]
---@field values (number|string|boolean)[] each body's fields in turn

local tracks = {}

---@param kind Kind
---@param body Body
---@param field string
---@return number|string|boolean
local function logged(kind, body, field)
  local value = body[field]
  local form = type(value)
  if form == "number" then return numbers.is_finite(value) and value or numbers.text(value) end
  if form == "string" or form == "boolean" or form == "nil" then return value or false end
  if Body.is(value) then return value.id end
  if Object.is(value) then return value.name end
  local what = Body.name(body) .. "." .. field .. " is " .. expect.show(value)
  faults.raise(
    what .. ", and only a number, a text, true, false, a body or an object can be tracked",
    kind.place,
    "track"
  )
  return false
end

---@param run Run
---@param list Tracked[] gains one for each kind that tracks
---@return integer rows how many the host will write for them
function tracks.read(run, list)
  local rows = 0
  for _, kind in ipairs(run.world.tracking) do
    local fields, bodies, values, count = kind.track, {}, {}, 0
    for _, body in ipairs(kind.bodies) do
      if body.alive then
        bodies[#bodies + 1] = body.id
        for i = 1, #fields do
          values[count + i] = logged(kind, body, fields[i])
        end
        count = count + #fields
      end
    end
    list[#list + 1] = { tick = run.w.tick, kind = kind.name, fields = fields, bodies = bodies, values = values }
    rows = rows + count
  end
  return rows
end

---@param run Run
function tracks.sample(run)
  local report = run.report
  report.tracks = report.tracks or {}
  report.rows = (report.rows or 0) + tracks.read(run, report.tracks)
end

return tracks
