-- The ranker to learn with: TabPFN if you have a key for it, or else the host's own, which is free.
--
--   local learner = learn.new({ tablua = t, tabpfn = require("ports.ranker").new(require("host"), { key = key }) })
local settings = require("settings")
local tabpfn = require("ports.tabpfn")

local ranker = {}

---@param host ports.Host
---@param options? { key?: string, url?: string, model?: string } TabPFN's settings
---@return ports.Ranker
function ranker.new(host, options)
  options = settings.check("ranker.new", options, { key = "string?", url = "string?", model = "string?" })
  if (options.key or "") ~= "" then return tabpfn.new(host, options) end
  if options.url or options.model then error("ranker.new: `url` and `model` are for TabPFN, and need a `key`", 0) end
  local embedded = host.ranker or error("ranker.new: this host has no ranker of its own. Give a TabPFN `key`", 0)
  local function method(name)
    return function(_, ...) return embedded[name](embedded, ...) end
  end
  return {
    free = true,
    estimate = method("estimate"),
    fit = method("fit"),
    predict = method("predict"),
    limits = method("limits"),
  }
end

return ranker
