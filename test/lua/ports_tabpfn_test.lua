local check = require("support.check")
local csv = require("ports.csv")
local ranker = require("ports.ranker")
local scenario = require("scenario")
local server = require("support.server")
local tabpfn = require("ports.tabpfn")

local BASE = "https://api.priorlabs.ai/tabpfn/"
local TABLE = { columns = { "move", "n" }, rows = { { "fix", 1 }, { "look", 2 } } }
local STORED = { 204 }

local function info(...) return { signed_urls = { ... }, required_headers = { ["x-goog-size"] = "9" } } end
local TRAIN = {
  train_set_upload_id = "up",
  x_train_info = info("https://s.test/x?sig=hidden"),
  y_train_info = info("https://s.test/y"),
}
local TEST = { test_set_upload_id = "up2", x_test_info = info("https://s.test/t") }
local UPLOADED = { 409, { train_set_upload_id = "up", test_set_upload_id = "up2" } }
local FITTED = { fitted_train_set_id = "fit", status = "completed" }
local PENDING = { fitted_train_set_id = "fit", status = "pending" }

local function port(replies)
  local host = server(replies)
  return tabpfn.new(host, { key = "k1" }), host
end

local function fit(replies, options)
  local p, host = port(replies)
  return p:fit(TABLE, { 1, 0 }, options), host
end

local function predict(prediction, options)
  local p, host = port({ TEST, STORED, { prediction = prediction } })
  return p:predict("fit", TABLE, options), host
end

scenario("the port needs fetch and a key", function()
  check.raises("fetch", tabpfn.new, {}, { key = "k1" })
  check.raises("key", tabpfn.new, server({}), {})
end)

scenario("an estimate names the model's version and estimators", function()
  for model, expected in pairs({ ["v3.5-fast_default"] = { "v3.5-fast", 4 }, v3_default = { "v3", 8 } }) do
    local p, host = port({ { estimated_cost = 1 } })
    p:estimate({ train_rows = 1, raw_columns = 1, model = model })
    check.same({ host.bodies[1].model_version, host.bodies[1].n_estimators }, expected)
  end
  local p, host = port({ { estimated_cost = 10000 } })
  check.same(p:estimate({ train_rows = 12, raw_columns = 9 }), 10000)
  check.same({ host.requests[1].url, host.requests[1].timeout }, { BASE .. "estimate_cost", 30 })
  check.same(
    host.bodies[1],
    { model_version = "v3.5", operation = "predict", train_rows = 12, test_rows = 0, raw_columns = 9, n_estimators = 8 }
  )
end)

scenario("a fit prepares, uploads without the key, and fits", function()
  local id, host = fit({ TRAIN, STORED, STORED, FITTED }, { cache = true, categorical = { 0 }, n_estimators = 2 })
  check.same({ id, check.pluck(host.requests, "timeout") }, { "fit", { 60, 120, 120, 300 } })
  check.same({ host.requests[1].url, host.requests[4].url }, { BASE .. "prepare_train_set_upload", BASE .. "fit" })
  check.same(host.bodies[1], { x_train_info = { format = "csv" }, y_train_info = { format = "csv" } })
  check.same(
    host.requests[3],
    { method = "PUT", url = "https://s.test/y", headers = { ["x-goog-size"] = "9" }, body = "y\n1\n0\n", timeout = 120 }
  )
  check.same(host.requests[2].body, "move,n\nfix,1\nlook,2\n")
  local config =
    { model_path = "v3.5_default", n_estimators = 2, categorical_features_indices = { 0 }, fit_mode = "fit_with_cache" }
  check.same(host.bodies[4], {
    train_set_upload_id = "up",
    tabpfn_systems = { "preprocessing", "text" },
    task_config = { task = "classification", tabpfn_config = config },
  })
end)

scenario("a 409 skips the upload, and a thinking fit has its own settings", function()
  local _, host = fit(
    { UPLOADED, FITTED },
    { text = false, thinking = "high", task = "regression", model = "v3_default" }
  )
  check.same(host.requests[2].timeout, 900)
  check.same(host.bodies[2], {
    train_set_upload_id = "up",
    tabpfn_systems = { "preprocessing", "thinking" },
    task_config = { task = "regression", tabpfn_config = { model_path = "v3_default" } },
    thinking_config = { effort = "high" },
  })
end)

scenario("a pending fit is polled until it completes, fails or runs out of time", function()
  local id, host = fit({ UPLOADED, PENDING, { status = "pending", retry_in_secs = 2 }, { status = "completed" } })
  check.same({ id, host.pauses, host.bodies[3] }, { "fit", { 5, 2 }, { fitted_train_set_id = "fit" } })
  check.same({ host.requests[3].url, host.requests[3].timeout }, { BASE .. "get_fit_status", 15 })
  check.raises("one class", fit, { UPLOADED, PENDING, { status = "failed", error = "one class" } })
  check.raises("one class", fit, { UPLOADED, { status = "failed", error = "one class" } })
  check.raises("still pending", fit, { UPLOADED, PENDING, { status = "pending", retry_in_secs = 300 }, PENDING })
end)

scenario("a long reply may begin with blanks, and may be an error after all", function()
  check.same(fit({ UPLOADED, { 200, '  \n {"fitted_train_set_id":"fit"}' } }), "fit")
  check.raises("out of memory", fit, { UPLOADED, { 200, '  {"_streamed_error":true,"message":"out of memory"}' } })
end)

scenario("an upload is split evenly over several URLs", function()
  local prepared = {
    train_set_upload_id = "up",
    x_train_info = info("https://s.test/1", "https://s.test/2"),
    y_train_info = TRAIN.y_train_info,
  }
  local _, host = fit({ prepared, STORED, STORED, STORED, FITTED })
  check.same({ host.requests[2].body, host.requests[3].body }, { "move,n\nfix", ",1\nlook,2\n" })
end)

scenario("an upload is tried twice, and its error leaves out the signature", function()
  check.same(fit({ TRAIN, { 503 }, STORED, STORED, FITTED }), "fit")
  local failure = check.raises("https://s.test/x", fit, { TRAIN, { 503 }, "lost while sending sig=hidden" })
  check.lacks(failure.message .. failure.record.url, "hidden")
  check.raises("403", fit, { TRAIN, { 403 } })
end)

scenario("labels must match the rows in number, before any request", function()
  local p, host = port({})
  check.raises("2 rows have 1 labels", p.fit, p, TABLE, { 1 })
  check.same(host.requests, {})
end)

scenario("a prediction uploads its rows and gives one entry for each", function()
  local probabilities = { { 0.25, 0.75 }, { 1, 0 } }
  local found, host = predict(probabilities)
  check.same({ found, check.pluck(host.requests, "timeout") }, { probabilities, { 60, 120, 600 } })
  check.same({ host.requests[1].url, host.requests[3].url }, { BASE .. "prepare_test_set_upload", BASE .. "predict" })
  check.same(host.bodies[1], { fitted_train_set_id = "fit", x_test_info = { format = "csv" } })
  local config = { task = "classification", predict_params = { output_type = "probas" } }
  check.same(host.bodies[3], { test_set_upload_id = "up2", fitted_train_set_id = "fit", task_config = config })
  check.raises("1 predictions came back for 2 rows", predict, { { 1, 0 } })
end)

scenario("regression gives means by default, quantiles by row, and full output as it came", function()
  local _, host = predict({ 1, 2 }, { task = "regression" })
  check.same(host.bodies[3].task_config.predict_params, { output_type = "mean" })
  local options = { task = "regression", output = "quantiles", quantiles = { 0.1, 0.5, 0.9 } }
  local by_row, asked = predict({ { 1, 10 }, { 2, 20 }, { 3, 30 } }, options)
  check.same(
    { by_row, asked.bodies[3].task_config.predict_params.quantiles },
    { { { 1, 2, 3 }, { 10, 20, 30 } }, options.quantiles }
  )
  check.same(predict({ mean = { 1 } }, { task = "regression", output = "full" }), { mean = { 1 } })
  check.raises("no output 'mean'", predict, {}, { output = "mean" })
  check.raises("is no task", predict, {}, { task = "guess" })
end)

scenario("limits is a GET", function()
  local p, host = port({ { dataset_max_size_bytes = 9 } })
  check.same(p:limits(), { dataset_max_size_bytes = 9 })
  check.same(
    { host.requests[1].method, host.requests[1].url, host.requests[1].body },
    { "GET", BASE .. "get_settings" }
  )
end)

scenario("CSV writes each kind of value, and quotes only what needs it", function()
  local function line(...)
    local text = csv({ columns = { "a", "b", "c" }, rows = { { ... } } })
    return string.match(text, "^a,b,c\n(.*)")
  end
  check.same(line(nil, true, false), ",1,0\n")
  check.same(line(4 / 2, 1 / 3, 1e-7), "2,0.3333333333,1e-07\n")
  check.same(line("a,b", 'say "hi"', "in side"), '"a,b","say ""hi""",in side\n')
  check.same(line(" a", "a ", "a\r\nb"), '" a","a ","a\r\nb"\n')
  -- Luerl has no NaN.
  local nan = math.huge - math.huge
  check.same(line(nan ~= nan and nan or nil, 1, 1), ",1,1\n")
end)

scenario("the ranker is TabPFN with a key, and the host's own without", function()
  local host = server({ { from = "tabpfn" } })
  check.same(ranker.new(host):limits().max_classes, 2)
  host.ranker = { from = "host", limits = function(self) return { from = self.from } end }
  check.same({ ranker.new(host):limits().from, ranker.new(host, { key = "k1" }):limits().from }, { "host", "tabpfn" })
  check.raises("need a `key`", ranker.new, host, { model = "v3_default" })
end)
