-- Prints, as JSON, the processor time of each frame of an hour of the village, with minds and without.
package.path = "core/?.lua;core/?/init.lua"
local json = require("json")
local mind = require("mind")
require("jit.opt").start("hotexit=200")

local FRAMES, FRAMES_TO_ANSWER = 36000, 20
local ANSWERS = { plan = '{"steps":[{"verb":"rest"}]}', reflect = '{"questions":["Who?"]}' }

local function timed(frame)
  local times = {}
  for number = 1, FRAMES do
    local started = os.clock()
    frame(number)
    times[number] = 1000 * (os.clock() - started)
  end
  return times
end

local function with_minds()
  local run, due = mind.found("worlds/village"), {}
  return function(number)
    run:advance(1)
    for _, request in ipairs(run:requests()) do
      mind.ollama.body(request)
      due[number + FRAMES_TO_ANSWER] = request
    end
    local request = due[number]
    if request then run:answer(request, ANSWERS[request.job] or '{"say":"Aye."}') end
    due[number] = nil
  end
end

local function on_habits()
  local run = require("world").found("worlds/village")
  return function() run:advance(1) end
end

print(json.encode(timed(arg[1] == "minds" and with_minds() or on_habits())))
