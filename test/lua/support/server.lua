-- A host whose `fetch` gives scripted replies in turn: a table for a 200 with that JSON, `{ status, body, headers }`,
-- or text for a transport failure.
local json = require("json")

return function(replies)
  local server = { requests = {}, bodies = {}, pauses = {} }
  local seconds = 0
  function server.now() return seconds end
  function server.sleep(pause) table.insert(server.pauses, pause) end
  function server.fetch(request)
    table.insert(server.requests, request)
    server.bodies[#server.requests] = json.decode(request.body) or false
    seconds = seconds + 0.25
    local reply = assert(replies[#server.requests], "no reply is scripted for " .. request.url)
    if type(reply) == "string" then error(reply, 0) end
    local status, body = reply[1] or 200, reply[1] and (reply[2] or "") or reply
    return { status = status, headers = reply[3], body = type(body) == "string" and body or json.encode(body) }
  end
  return server
end
