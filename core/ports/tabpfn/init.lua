-- TabPFN, hosted by Prior Labs: fit a table of past rows, then predict for new ones.
--
--   local tabpfn = require("ports.tabpfn").new(require("host"), { key = key })
--   local id = tabpfn:fit({ columns = { "size" }, rows = { { 1 }, { 9 } } }, { 0, 1 })
--   local probabilities = tabpfn:predict(id, { columns = { "size" }, rows = { { 8 } } })
local Service = require("ports.tabpfn.service")
local csv = require("ports.tabpfn.csv")
local settings = require("settings")

---@alias ports.Table { columns: string[], rows: any[][] }

---@class ports.Ranker
---@field free? boolean predictions cost nothing, so no allowance applies
---@field estimate fun(self: ports.Ranker, job: table): number
---@field fit fun(self: ports.Ranker, train: ports.Table, labels: any[], options?: table): string
---@field predict fun(self: ports.Ranker, id: string, test: ports.Table, options?: table): any[]
---@field limits fun(self: ports.Ranker): table

local tabpfn = {}

local URL, MODEL = "https://api.priorlabs.ai", "v3.5_default"
local SECONDS = { estimate = 30, limits = 30, fit = 300, thinking = 900, predict = 600 }
local OUTPUTS = {
  classification = { "probas" },
  regression = { "mean", "median", "mode", "quantiles", "full" },
}
-- stylua: ignore
local SETTINGS = {
  new = { key = "string!", url = "string", model = "string" },
  estimate = { operation = "string", train_rows = "number!", test_rows = "number", raw_columns = "number!",
    n_estimators = "number", model = "string" },
  fit = { model = "string", cache = "boolean", categorical = "table", task = "string", n_estimators = "number",
    text = "boolean", thinking = "string|boolean" },
  predict = { task = "string", output = "string", quantiles = "table" },
}

---@class ports.Tabpfn: ports.Ranker
---@field service ports.TabpfnService
---@field model string
local Tabpfn = {}
Tabpfn.__index = Tabpfn

---@param host ports.Host
---@param options { key: string, url?: string, model?: string }
---@return ports.Tabpfn
function tabpfn.new(host, options)
  options = settings.check("tabpfn.new", options, SETTINGS.new)
  local service = Service.new(host, options.url or URL, options.key)
  return setmetatable({ service = service, model = options.model or MODEL }, Tabpfn)
end

---@param task? string
---@return string
local function checked_task(task)
  if task and not OUTPUTS[task] then
    error("tabpfn: '" .. task .. "' is no task. Use classification or regression", 0)
  end
  return task or "classification"
end

---@param task string
---@param output? string
---@return string
local function checked_output(task, output)
  for _, known in ipairs(OUTPUTS[task]) do
    if known == (output or known) then return known end
  end
  error("tabpfn: " .. task .. " has no output '" .. output .. "'. Use " .. table.concat(OUTPUTS[task], ", "), 0)
end

---@param job table see `SETTINGS.estimate`
---@return number tokens, ports.Record
function Tabpfn:estimate(job)
  job = settings.check("tabpfn:estimate", job, SETTINGS.estimate)
  local version = string.match(job.model or self.model, "^[^_]*")
  local reply, record = self.service:call("estimate_cost", {
    model_version = version,
    operation = job.operation or "predict",
    train_rows = job.train_rows,
    test_rows = job.test_rows or 0,
    raw_columns = job.raw_columns,
    n_estimators = job.n_estimators or string.find(version, "%-fast$") and 4 or 8,
  }, SECONDS.estimate)
  return self.service:expect(reply, "estimated_cost", "number", record), record
end

---@param train ports.Table
---@param labels any[]
---@param options? table see `SETTINGS.fit`
---@return string id, ports.Record
function Tabpfn:fit(train, labels, options)
  options = settings.check("tabpfn:fit", options, SETTINGS.fit)
  local task, thinking = checked_task(options.task), options.thinking
  if #labels ~= #train.rows then
    self.service.client:fail(string.format("%d rows have %d labels. Give each row one", #train.rows, #labels))
  end
  local y = { columns = { "y" }, rows = {} }
  for index = 1, #labels do
    y.rows[index] = { labels[index] }
  end
  local systems = { "preprocessing" }
  if options.text ~= false then systems[#systems + 1] = "text" end
  if thinking then systems[#systems + 1] = "thinking" end
  local config = {
    model_path = options.model or self.model,
    n_estimators = options.n_estimators,
    categorical_features_indices = options.categorical and options.categorical[1] and options.categorical,
    fit_mode = options.cache and "fit_with_cache" or nil,
  }
  local files = { { name = "x_train_info", csv = csv(train) }, { name = "y_train_info", csv = csv(y) } }
  return self.service:fit({
    train_set_upload_id = self.service:upload("train", files, {}),
    tabpfn_systems = systems,
    task_config = { task = task, tabpfn_config = config },
    thinking_config = thinking and { effort = thinking == true and "medium" or thinking } or nil,
  }, thinking and SECONDS.thinking or SECONDS.fit)
end

---@param by_quantile number[][]
---@return number[][] by_row
local function transposed(by_quantile)
  local by_row = {}
  for quantile, values in ipairs(by_quantile) do
    for row, value in ipairs(values) do
      by_row[row] = by_row[row] or {}
      by_row[row][quantile] = value
    end
  end
  return by_row
end

---@param id string
---@param test ports.Table
---@param options? { task?: string, output?: string, quantiles?: number[] }
---@return any[] predictions one for each row
---@return ports.Record
function Tabpfn:predict(id, test, options)
  options = settings.check("tabpfn:predict", options, SETTINGS.predict)
  local service, task = self.service, checked_task(options.task)
  local output = checked_output(task, options.output)
  local upload_id = service:upload("test", { { name = "x_test_info", csv = csv(test) } }, { fitted_train_set_id = id })
  local reply, record = service:call("predict", {
    test_set_upload_id = upload_id,
    fitted_train_set_id = id,
    task_config = { task = task, predict_params = { output_type = output, quantiles = options.quantiles } },
  }, SECONDS.predict)

  local predictions = service:expect(reply, "prediction", "table", record)
  if output == "quantiles" then predictions = transposed(predictions) end
  if output ~= "full" and #predictions ~= #test.rows then
    service.client:fail(string.format("%d predictions came back for %d rows", #predictions, #test.rows), record, true)
  end
  return predictions, record
end

---@return table limits, ports.Record
function Tabpfn:limits() return self.service:call("get_model_limits", nil, SECONDS.limits) end

return tabpfn
