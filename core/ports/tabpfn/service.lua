-- The ways of Prior Labs' service: errors inside a 200, uploads to signed URLs, and fits that finish later.
local http = require("ports.http")
local numbers = require("numbers")

---@class ports.TabpfnService
---@field client ports.Client
---@field url string
local Service = {}
Service.__index = Service

local ALREADY_UPLOADED = 409
local PREPARE_SECONDS, UPLOAD_SECONDS, STATUS_SECONDS, POLL_SECONDS = 60, 120, 15, 5
local UPLOAD_PAUSES_SECONDS = { 1 }

---@param host ports.Host
---@param url string
---@param key string
---@return ports.TabpfnService
function Service.new(host, url, key)
  return setmetatable({ client = http.client(host, "tabpfn", key), url = http.join(url, "/tabpfn/") }, Service)
end

---@param method string
---@param body? table
---@param timeout number seconds
---@param also_accepted? integer
---@return table reply, ports.Record
function Service:call(method, body, timeout, also_accepted)
  local reply, record = self.client:call(self.url .. method, body, timeout, also_accepted)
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
function Service:expect(reply, name, kind, record)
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
function Service:put(info, bytes, record)
  local urls = self:expect(info, "signed_urls", "table", record)
  if not urls[1] then self.client:fail(record.url .. " gave no URL to upload to", record, true) end
  local size = math.ceil(#bytes / #urls)
  for index, url in ipairs(urls) do
    local part = string.sub(bytes, (index - 1) * size + 1, index * size)
    local request =
      { method = "PUT", url = url, headers = info.required_headers or {}, body = part, timeout = UPLOAD_SECONDS }
    self.client:send(request, UPLOAD_PAUSES_SECONDS, is_success)
  end
end

---@param set "train"|"test"
---@param files { name: string, csv: string }[]
---@param body table what else the service needs to prepare the upload
---@return string upload_id
function Service:upload(set, files, body)
  for _, file in ipairs(files) do
    body[file.name] = { format = "csv" }
  end
  local reply, record = self:call("prepare_" .. set .. "_set_upload", body, PREPARE_SECONDS, ALREADY_UPLOADED)
  local id = self:expect(reply, set .. "_set_upload_id", "string", record)
  if record.status == ALREADY_UPLOADED then return id end
  for _, file in ipairs(files) do
    self:put(self:expect(reply, file.name, "table", record), file.csv, record)
  end
  return id
end

---Starts a fit and waits for it.
---@param body table
---@param timeout number seconds, for the request and again for the wait
---@return string id, ports.Record
function Service:fit(body, timeout)
  local reply, record = self:call("fit", body, timeout)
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
    reply = self:call("get_fit_status", { fitted_train_set_id = id }, STATUS_SECONDS)
  end
  if reply.status == "failed" then
    self.client:fail("the fit failed: " .. (http.reason(reply) or "no reason was given"), record)
  end
  return id, record
end

return Service
