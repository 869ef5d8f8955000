-- TabPFN, hosted by Prior Labs: fit a table of past rows, then predict for new ones.
--
--   local tabpfn = require("ports.tabpfn").new(require("host"), { key = key })
--   local id = tabpfn:fit({ columns = { "size" }, rows = { { 1 }, { 9 } } }, { 0, 1 })
--   local probabilities = tabpfn:predict(id, { columns = { "size" }, rows = { { 8 } } })
local address = require("ports.address")
local csv = require("ports.csv")
local http = require("ports.http")
local json = require("json")
local numbers = require("numbers")
local settings = require("settings")

---@alias ports.Table { columns: string[], rows: any[][] }

---@class ports.Ranker
---@field free? boolean predictions cost nothing, so no allowance applies
---@field is_embedded? boolean it is given requests' words, and is too quick to need a cache
---@field estimate fun(self: ports.Ranker, job: table): number
---@field fit fun(self: ports.Ranker, train: ports.Table, labels: any[], options?: table): string
---@field predict fun(self: ports.Ranker, id: string, test: ports.Table, options?: table): any[]
---@field limits fun(self: ports.Ranker): table

local tabpfn = {}

local URL, MODEL = "https://api.priorlabs.ai", "v3.5_default"
-- stylua: ignore
local SECONDS = { estimate = 30, limits = 30, fit = 300, thinking = 900, predict = 600,
  prepare = 60, upload = 120, download = 120, status = 15, job = 7200 }
local POLL_SECONDS, STORAGE_PAUSES_SECONDS = 5, { 1 }
-- The service says from what size a fit is to be a job, which is about 50 MB. A table far below that need not ask.
local SMALL_BYTES = 2 ^ 20
local ALREADY_UPLOADED = 409
local OUTPUTS = {
  classification = { "probas" },
  regression = { "mean", "median", "mode", "quantiles", "full" },
}
-- stylua: ignore
local SETTINGS = {
  new = { key = "filled", url = "string?", model = "string?", patience = "size?" },
  estimate = { operation = "string?", train_rows = "number", test_rows = "number?", raw_columns = "number",
    n_estimators = "number?", model = "string?" },
  fit = { model = "string?", cache = "boolean?", categorical = "table?", task = "string?", n_estimators = "number?",
    text = "boolean?", thinking = "string|boolean?" },
  predict = { task = "string?", output = "string?", quantiles = "table?" },
}

---@class ports.Tabpfn: ports.Ranker
---@field client ports.Client
---@field url string
---@field model string
local Tabpfn = {}
Tabpfn.__index = Tabpfn

---@param host ports.Host
---@param options { key: string, url?: string, model?: string, patience?: number }
---@return ports.Tabpfn
function tabpfn.new(host, options)
  options = settings.check("tabpfn.new", options, SETTINGS.new)
  local client = http.client(host, "tabpfn", options)
  return setmetatable({ client = client, url = options.url or URL, model = options.model or MODEL }, Tabpfn)
end

---The service puts some errors inside a 200.
---@param method string
---@param body? table
---@param timeout number seconds
---@param also_accepted? integer
---@return table reply, ports.Record
---@private
function Tabpfn:call(method, body, timeout, also_accepted)
  local reply, record = self.client:call(address.join(self.url, "/tabpfn/" .. method), body, timeout, also_accepted)
  if reply._streamed_error then
    self.client:fail(method .. " failed: " .. tostring(reply.message or http.reason(reply)), record)
  end
  return reply, record
end

---Raises unless `reply` has that field, of that type.
---@param reply table
---@param name string
---@param kind type
---@param record ports.Record
---@return any
---@private
function Tabpfn:expect(reply, name, kind, record)
  if type(reply[name]) ~= kind then
    local reason = http.reason(reply)
    self.client:fail(record.url .. " gave no " .. name .. (reason and ": " .. reason or ""), record, true)
  end
  return reply[name]
end

---@param status integer
---@return boolean
local function is_success(status) return status >= 200 and status < 300 end

---A signed URL is checked against its headers and belongs to a third party, so the key is never sent.
---@param info table
---@param bytes string
---@param record ports.Record
---@private
function Tabpfn:put(info, bytes, record)
  local urls = self:expect(info, "signed_urls", "table", record)
  if not urls[1] then self.client:fail(record.url .. " gave no URL to upload to", record, true) end
  local size = math.ceil(#bytes / #urls)
  for index, url in ipairs(urls) do
    local part = string.sub(bytes, (index - 1) * size + 1, index * size)
    local request =
      { method = "PUT", url = url, headers = info.required_headers or {}, body = part, timeout = SECONDS.upload }
    self.client:send(request, STORAGE_PAUSES_SECONDS, is_success)
  end
end

---@param url string signed, like that of an upload
---@return table
---@private
function Tabpfn:download(url)
  local request = { method = "GET", url = url, headers = {}, timeout = SECONDS.download }
  local text, record = self.client:send(request, STORAGE_PAUSES_SECONDS, is_success)
  local value = json.decode(text)
  if type(value) ~= "table" then self.client:fail(record.url .. " holds no predictions", record, true) end
  return value
end

---@param set "train"|"test"
---@param files { name: string, csv: string }[]
---@param body table what else the service needs to prepare the upload
---@return string upload_id
---@private
function Tabpfn:upload(set, files, body)
  for _, file in ipairs(files) do
    body[file.name] = { format = "csv" }
  end
  local reply, record = self:call("prepare_" .. set .. "_set_upload", body, SECONDS.prepare, ALREADY_UPLOADED)
  local id = self:expect(reply, set .. "_set_upload_id", "string", record)
  if record.status == ALREADY_UPLOADED then return id end
  for _, file in ipairs(files) do
    self:put(self:expect(reply, file.name, "table", record), file.csv, record)
  end
  return id
end

---@param bytes integer of the training set
---@return boolean
---@private
function Tabpfn:needs_job(bytes)
  local jobs = bytes > SMALL_BYTES and self:limits().async_settings
  return type(jobs) == "table" and bytes > (tonumber(jobs.use_above_trainset_size_bytes or bytes) or bytes)
end

---Starts a fit and waits for it.
---@param body table
---@param timeout number seconds, for the request and again for the wait
---@param is_job boolean whether to leave it in the service's queue, where it may take longer
---@return string id, ports.Record
---@private
function Tabpfn:await_fit(body, timeout, is_job)
  local reply, record = self:call(is_job and "submit_fit_job" or "fit", body, timeout)
  if is_job then
    reply.status, timeout = reply.status or "pending", SECONDS.job
  end
  local id = reply.status ~= "failed" and self:expect(reply, "fitted_train_set_id", "string", record)
  local sleep, waited = self.client.host.sleep, 0
  while reply.status == "pending" do
    if waited >= timeout then
      self.client:fail("the fit is still pending after " .. numbers.text(timeout) .. " s. Try again later", record)
    end
    local pause = math.min(tonumber(reply.retry_in_secs or POLL_SECONDS) or POLL_SECONDS, timeout - waited)
    if sleep then sleep(pause) end
    -- A poll counts for a second at least, so that their number has a bound too.
    waited = waited + math.max(pause, 1)
    reply = self:call("get_fit_status", { fitted_train_set_id = id }, SECONDS.status)
  end
  if reply.status == "failed" then
    self.client:fail("the fit failed: " .. (http.reason(reply) or "no reason was given"), record)
  end
  return id, record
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
  local reply, record = self:call("estimate_cost", {
    model_version = version,
    operation = job.operation or "predict",
    train_rows = job.train_rows,
    test_rows = job.test_rows or 0,
    raw_columns = job.raw_columns,
    n_estimators = job.n_estimators or string.find(version, "%-fast$") and 4 or 8,
  }, SECONDS.estimate)
  return self:expect(reply, "estimated_cost", "number", record), record
end

---@param train ports.Table
---@param labels any[]
---@param options? table see `SETTINGS.fit`
---@return string id, ports.Record
function Tabpfn:fit(train, labels, options)
  options = settings.check("tabpfn:fit", options, SETTINGS.fit)
  local task, thinking = checked_task(options.task), options.thinking
  if #labels ~= #train.rows then
    self.client:fail(string.format("%d rows have %d labels. Give each row one", #train.rows, #labels))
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
  local is_job = self:needs_job(#files[1].csv + #files[2].csv)
  return self:await_fit({
    train_set_upload_id = self:upload("train", files, {}),
    tabpfn_systems = systems,
    task_config = { task = task, tabpfn_config = config },
    thinking_config = thinking and { effort = thinking == true and "medium" or thinking } or nil,
  }, thinking and SECONDS.thinking or SECONDS.fit, is_job)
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
  local task = checked_task(options.task)
  local output = checked_output(task, options.output)
  local upload_id = self:upload("test", { { name = "x_test_info", csv = csv(test) } }, { fitted_train_set_id = id })
  local reply, record = self:call("predict", {
    test_set_upload_id = upload_id,
    fitted_train_set_id = id,
    task_config = { task = task, predict_params = { output_type = output, quantiles = options.quantiles } },
  }, SECONDS.predict)

  local predictions = type(reply.prediction_uri) == "string" and self:download(reply.prediction_uri)
    or self:expect(reply, "prediction", "table", record)
  if output == "quantiles" then predictions = transposed(predictions) end
  if output ~= "full" and #predictions ~= #test.rows then
    self.client:fail(string.format("%d predictions came back for %d rows", #predictions, #test.rows), record, true)
  end
  return predictions, record
end

---@return table limits, ports.Record
function Tabpfn:limits() return self:call("get_settings", nil, SECONDS.limits) end

return tabpfn
