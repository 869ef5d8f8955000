local check = require("support.check")
local json = require("json")
local scenario = require("scenario")

scenario("every kind of value decodes", function()
  local value = json.decode(' { "a": [1, -2.5, 3e2, true, false], "b": {"c": "d"}, "e": [] } ')
  check.same(value, { a = { 1, -2.5, 300, true, false }, b = { c = "d" }, e = {} })
end)

scenario("whole numbers decode as integers, and large ones do not wrap", function()
  check.same({ tostring(json.decode("3.0")), tostring(json.decode("3e2")) }, { "3", "300" })
  check.same(json.encode(json.decode("[3000000000,1e30]")), "[3000000000,1e+30]")
end)

scenario("null is left out of an object and kept in a list", function()
  local value = json.decode('{"a":null,"b":[null,1]}')
  assert(value.a == nil and value.b[1] == json.null and value.b[2] == 1)
  check.same(json.encode(value), '{"b":[null,1]}')
end)

scenario("escapes become UTF-8, and a byte-order mark is skipped", function()
  local text = require("strings").BYTE_ORDER_MARK .. '"\\u00e9\\u20ac\\ud83d\\ude00\\ud83d\\n"'
  check.same(json.decode(text), string.char(195, 169, 226, 130, 172, 240, 159, 152, 128, 239, 191, 189, 10))
end)

scenario("every byte survives a round trip", function()
  local bytes = {}
  for code = 0, 255 do
    bytes[code + 1] = string.char(code)
  end
  check.same(json.decode(json.encode(table.concat(bytes))), table.concat(bytes))
end)

scenario("a mistake is named with its line", function()
  for text, expected in pairs({
    ['{\n"a": 1,\n}'] = { "trailing comma", 2 },
    ["[1\n2]"] = { "expected ',' or ']'", 2 },
    ["{a: 1}"] = { "key in double quotes", 1 },
    ["['a']"] = { "single quotes", 1 },
    ["\n\n// note"] = { "no comments", 3 },
    ['"open'] = { "never closed", 1 },
    ['"\\q"'] = { "no known escape", 1 },
    ["01"] = { "not a number", 1 },
    ["1 1"] = { "the end of the text", 1 },
    [""] = { "the text ends", 1 },
    [string.rep("[", 101)] = { "nested over 100", 1 },
  }) do
    local value, message, line = json.decode(text)
    check.refused(expected[1], value, message)
    check.same(line, expected[2])
  end
end)

scenario("keys are sorted, and an empty table is an object unless marked", function()
  local value = { b = {}, a = json.list({}), c = { 0.1, 4 / 2 } }
  check.same(json.encode(value), '{"a":[],"b":{},"c":[0.1,2]}')
end)

scenario("what JSON cannot hold raises, with its place", function()
  local circle = {}
  circle.again = circle
  check.raises("value.a[1]", json.encode, { a = { print } })
  check.raises("without holes", json.encode, { 1, name = 2 })
  check.raises("contains itself", json.encode, circle)
  check.raises("cannot hold", json.encode, math.huge)
end)
