-- Assertions that say what differed.
local check = {}

local function shown(value) return type(value) == "string" and string.format("%q", value) or tostring(value) end

local function compare(actual, expected, path)
  if type(actual) == "table" and type(expected) == "table" then
    for key, value in pairs(expected) do
      compare(actual[key], value, path .. "." .. tostring(key))
    end
    for key, value in pairs(actual) do
      if expected[key] == nil then compare(value, nil, path .. "." .. tostring(key)) end
    end
  elseif type(actual) == "number" and type(expected) == "number" and math.abs(actual - expected) < 1e-9 then
    return
  elseif actual ~= expected then
    error(path .. " is " .. shown(actual) .. ", not " .. shown(expected), 0)
  end
end

---Deep equality, with numbers equal to within 1e-9.
function check.same(actual, expected, label)
  local ok, why = pcall(compare, actual, expected, label or "the value")
  if not ok then error(why, 2) end
end

function check.contains(text, fragment)
  if not string.find(tostring(text), fragment, 1, true) then
    error(shown(tostring(text)) .. " lacks " .. fragment, 2)
  end
end

function check.lacks(text, fragment)
  if string.find(tostring(text), fragment, 1, true) then error(shown(tostring(text)) .. " holds " .. fragment, 2) end
end

---Calls `fn(...)`, which must raise an error holding `fragment`, and returns the error.
function check.raises(fragment, fn, ...)
  local ok, failure = pcall(fn, ...)
  if ok then error("nothing was raised; expected " .. fragment, 2) end
  check.contains(failure, fragment)
  return failure
end

---For a call that returns `nil, why`.
function check.refused(fragment, result, why)
  if result ~= nil then error("nothing was refused; expected " .. fragment, 2) end
  check.contains(why, fragment)
end

---One field of each entry.
function check.pluck(list, name)
  local values = {}
  for index, entry in ipairs(list) do
    values[index] = entry[name]
  end
  return values
end

return check
