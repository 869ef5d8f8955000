-- The quest: buy oil, get the lantern, and signal the ferry. A villager moves it on by a deed, which is a verb that
-- names the listener. A model may choose one along with its words, and the seam judges it like any other step.
local quest = {}

local DEEDS = { stranger = { Maren = "ask_for_help" }, lantern = { Pip = "hand_over_lantern" } }

-- What a model is told, by stage.
local CONCERNS = {
  stranger = { Maren = "The ferry cannot land without a light. You need the traveller's help, so ask for it now." },
  oil = { Maren = "The traveller must now buy lamp oil from Tobin." },
  lantern = {
    Maren = "The traveller has oil, and must now get your lantern back from Pip.",
    Pip = "You borrowed Maren's lantern to hunt crabs. Hand it over to the traveller now.",
  },
  signal = { Maren = "The traveller must now raise the lantern at the end of the pier, where the ferry can see it." },
  done = { Maren = "The traveller has brought the ferry in, and you are grateful." },
}

---@type fun(me: Body, w: World): string?
function quest.deed_of(me, w) return (DEEDS[w.state.stage] or {})[me.name] end

---@type fun(me: Body, w: World): string?
function quest.view(me, w) return CONCERNS[w.state.stage][me.name] end

---@param w World
---@param stage string
---@param text string
function quest.reach(w, stage, text)
  w.state.stage = stage
  w:event("quest", { text = text, to = w:body("you") })
end

---@param harbour WorldBuilder
function quest.declare(harbour)
  ---@type fun(name: string, what: string, run: fun(w: World, you: Body))
  local function deed(name, what, run)
    harbour:verb({
      name = name,
      what = what,
      args = { who = { type = "body", where = function(other) return other.player end } },
      when = function(me, w) return quest.deed_of(me, w) == name end,
      run = function(_, w, step) run(w, step.who) end,
    })
  end

  deed(
    "ask_for_help",
    "ask the traveller to bring the ferry in",
    function(w, you)
      quest.reach(w, you.bag.oil > 0 and "lantern" or "oil", "Maren has asked you to bring the ferry in.")
    end
  )

  deed("hand_over_lantern", "give the traveller the lantern", function(w, you)
    you.bag.lantern = 1
    quest.reach(w, "signal", "Pip has handed you the lantern.")
  end)

  -- The ferry and the treetops are the game's, so only the game can say.
  harbour:query({
    name = "ferry_sees",
    args = { who = { type = "body" } },
    answer = { is_seen = { type = "boolean", default = false } },
    run = function(w, asked, answer)
      if w.state.stage ~= "signal" then return end
      if not answer.is_seen then
        return w:event("unseen", { text = "The ferry cannot see you from here.", to = asked.who })
      end
      asked.who.coins = asked.who.coins + 10
      quest.reach(w, "done", "The ferry answers with its bell, and turns for the pier.")
    end,
  })

  harbour:input({ name = "raise_lantern", run = function(w) w:query("ferry_sees", { who = w:body("you") }) end })
end

return quest
