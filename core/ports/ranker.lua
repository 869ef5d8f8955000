-- The ranker to learn with: TabPFN if you have a key for it, or else the embedded one, which needs nothing.
--
--   local learner = learn.new({ tablua = t, ranker = require("ports.ranker").new() })
local settings = require("settings")

local ranker = {}

---The embedded ranker is loaded at its first use, since most scripts never rank.
---@param name string
---@param own? ports.Ranker one that the embedding program has put in its place
---@return function
local function method(name, own)
  return function(_, ...)
    if own then return own[name](own, ...) end
    return require("ranker")[name](...)
  end
end

---@param host? ports.Host|{ ranker?: ports.Ranker }
---@param options? { key?: string, url?: string, model?: string } TabPFN's settings
---@return ports.Ranker
function ranker.new(host, options)
  options = settings.check("ranker.new", options, { key = "string?", url = "string?", model = "string?" })
  if (options.key or "") ~= "" then
    return require("ports.tabpfn").new(host --[[@as ports.Host]], options)
  end
  if options.url or options.model then error("ranker.new: `url` and `model` are for TabPFN, and need a `key`", 0) end
  local own = host and host.ranker
  return {
    free = true,
    is_embedded = not own or own.is_embedded,
    estimate = function() return 0 end,
    fit = method("fit", own),
    predict = method("predict", own),
    limits = method("limits", own),
  }
end

return ranker
