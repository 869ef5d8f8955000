-- What a body thinks of each other body, in a line. It keeps them in `_ties`, by id.
local expect = require("world.values.expect")
local strings = require("strings")

---@class Ties
local ties = {}

---@param me Body
---@param id integer
---@return string? sentences
function ties.of(me, id)
  local tie = me._ties and me._ties[id]
  if not tie then return nil end
  local given, latest = tie.given and strings.ended(tie.given), tie.latest and strings.ended(tie.latest)
  return given and latest and given .. " Lately: " .. latest or given or latest
end

---What the world gave stays, since it may be all that says who is whose father.
---@param me Body
---@param id integer
---@param text string
function ties.renew(me, id, text)
  me._ties = me._ties or {}
  me._ties[id] = { given = (me._ties[id] or {}).given, latest = text }
end

---@param mechanics Mechanics
return function(mechanics)
  mechanics.ties = ties
  mechanics:offer_for_body("set_tie", function(me, other, text)
    expect.value("w:set_tie: the second argument", other, "body")
    expect.value("w:set_tie: the text", text, "filled?")
    me._ties = me._ties or {}
    me._ties[other.id] = text and { given = text }
  end)
  mechanics:offer_for_body("tie", function(me, other)
    expect.value("w:tie: the second argument", other, "body")
    return ties.of(me, other.id)
  end)
end
