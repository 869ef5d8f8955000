-- The ranker to learn with: TabPFN if you have a key for it, or else the embedded one, which needs nothing.
--
--   local learner = learn.new({ tablua = t, ranker = require("ports.ranker").new() })
local settings = require("settings")

local ranker = {}

---The embedded ranker is loaded at its first use, since most scripts never rank.
---@param name string
---@return function
local function embedded(name)
  return function(_, ...) return require("ranker")[name](...) end
end

---@param host? ports.Host for TabPFN
---@param options? { key?: string, url?: string, model?: string } TabPFN's settings
---@return ports.Ranker
function ranker.new(host, options)
  options = settings.check("ranker.new", options, { key = "string?", url = "string?", model = "string?" })
  if (options.key or "") ~= "" then
    return require("ports.tabpfn").new(host --[[@as ports.Host]], options)
  end
  if options.url or options.model then error("ranker.new: `url` and `model` are for TabPFN, and need a `key`", 0) end
  return {
    free = true,
    is_embedded = true,
    estimate = function() return 0 end,
    fit = embedded("fit"),
    predict = embedded("predict"),
    limits = embedded("limits"),
  }
end

return ranker
