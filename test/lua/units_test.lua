local check = require("support.check")
local scenario = require("scenario")
local units = require("tablua.units")

local function cuts_into(sources) check.same(check.pluck(units.cut(table.concat(sources)), "source"), sources) end

scenario("a statement's start gives its kind and name", function()
  for code, expected in pairs({
    ["function post.save() end"] = "action post.save",
    ["function get.list() end"] = "action get.list",
    ["local function f() end"] = "fn f",
    ["function a.b() end"] = "fn a.b",
    ["function poster:b() end"] = "fn poster:b",
    ['test.step("it\'s \\"on\\"", f)'] = 'step it\'s \\"on\\"',
    ["test.step('I add', f)"] = "step I add",
    ["local x, y = 1"] = "local x",
    ["local functional"] = "local functional",
    ["a.b = 1"] = "stmt a.b",
    ["a:b(1)"] = "stmt a:b",
    ["return (1)"] = "stmt ",
    ["if (x) then end"] = "stmt ",
    ["for i = 1, 2 do end"] = "stmt ",
  }) do
    local unit = units.cut(code)[1]
    check.same(unit.kind .. " " .. unit.name, expected)
  end
end)

scenario("blank and comment lines go with the unit below, and those at the end with the last", function()
  cuts_into({ "local a -- beside\n", "\n-- above\nlocal b\n", "--[[ one\nlocal no\n]]\nlocal c\n\n-- the end" })
  cuts_into({ "local a --[[ beside\nand below ]]\n", "local b\n" })
  cuts_into({ "-- only a comment\n" })
  cuts_into({})
end)

scenario("words in strings and comments never cut", function()
  cuts_into({
    'local a = "function \\" ("\n',
    "local b = [=[\nlocal ]] if\n]=] -- do\n",
    "local c = 'x\\\nend'\n",
    "d()\n",
  })
  cuts_into({ 'local a = "x\\z\n\n  local y"\n', "b()\n" })
end)

scenario("a line led by an operator or a bracket continues the statement", function()
  local lines = { "+ 1", ".. x", "and x", "or x", "== x", ".x", ":x()", ", x", "(x)", "[x]", "{ x }", '"x"' }
  for _, line in ipairs(lines) do
    cuts_into({ "local a = b\n-- why\n" .. line .. "\n", "c()\n" })
  end
end)

scenario("so does a line after one that is unfinished", function()
  cuts_into({ "local a =\n b\n", "local c,\n d\n", "local\n e = not\n f ..\n g\n", "return\n a\n" })
  cuts_into({ "local h = ...\n", "i = 1.\n", "j()\n" })
end)

scenario(
  "blocks hold together, however they are laid out",
  function()
    cuts_into({
      "while a\ndo\nb()\nend\n",
      "for k in pairs(function() do end end)\ndo\nb()\nend\n",
      "repeat\nb()\nuntil\nc\n",
      "if a then\nb()\nelseif c then\nd()\nelse\ne()\nend\n",
      "t = {\nx = 1,\n}\n",
      "do\nlocal x\nend\n",
      "local a = 1; local b = 2\n",
    })
  end
)

scenario(
  "a statement that is never closed does not swallow the file",
  function()
    cuts_into({
      "local a\n",
      "local function b()\n  if a then\n    c()\nend\n",
      "\nlocal function d()\n  e()\nend\n",
      "return d\n",
    })
  end
)
