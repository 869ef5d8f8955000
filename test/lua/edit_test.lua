local check = require("support.check")
local edit = require("tablua.edit")
local scenario = require("scenario")
local source = require("tablua.source")

local MARK = string.char(239, 187, 191)
local LUA = "local M = {}\n\n-- Adds.\nfunction M.add() end\n\n-- The module.\nreturn M\n"
local ORG = source.compile(
  source.from_files({ feature = "Scenario: s", steps = 'test.step("s", f)', lua = LUA, markup = "page()" })
)

local function replaced(text, old, new) return require("strings").replace(text, old, new) end

scenario("the index lists the named units, and in org only those of Code and the page", function()
  check.same(edit.index("a.lua", LUA), { "M", "M.add" })
  check.same(edit.index("a.org", ORG), { "M", "M.add", "page" })
  check.same({ edit.index("a.lua", nil), edit.index("a.org", "junk"), edit.index("a.txt", LUA) }, { {}, {}, {} })
end)

scenario("an edit keeps the comments above, unless it brings its own", function()
  check.same(edit.apply("a.lua", LUA, "M.add", "function M.add(a) end"), replaced(LUA, "add()", "add(a)"))
  check.same(
    edit.apply("a.lua", LUA, "M.add", "-- Sums.\nfunction M.add() end"),
    replaced(LUA, "\n-- Adds.", "-- Sums.")
  )
end)

scenario("the first unit of a name is replaced, and name#2 reaches the second", function()
  check.same(edit.apply("a.lua", "w:verb(1)\nw:verb(2)\n", "w:verb", "w:verb(3)"), "w:verb(3)\nw:verb(2)\n")
  check.same(edit.apply("a.lua", "w:verb(1)\nw:verb(2)\n", "w:verb#2", "w:verb(3)"), "w:verb(1)\nw:verb(3)\n")
  check.refused("edit is to 'w:verb#3'", edit.apply("a.lua", "w:verb(1)\n", "w:verb#3", "w:verb(3)"))
end)

scenario("an unknown name is added at the end, above a closing return", function()
  check.same(edit.apply("a.lua", "local a", "b", "local b"), "local a\nlocal b\n")
  check.same(edit.apply("a.lua", LUA, "b", "local b"), replaced(LUA, "end\n", "end\nlocal b\n"))
  check.same(edit.apply("a.lua", nil, "page", "local page"), "local page\n")
end)

scenario("a byte-order mark and a #! line stay at the top", function()
  check.same(
    edit.apply("a.lua", MARK .. "#!/bin/lua\nlocal a\n", "a", "-- A.\nlocal a"),
    MARK .. "#!/bin/lua\n-- A.\nlocal a\n"
  )
  check.same(edit.apply("a.lua", MARK .. "return 1", "a", "local a"), MARK .. "local a\nreturn 1")
  check.same(edit.read("a.lua", MARK .. "local a", "a"), "local a")
end)

scenario("a unit can be read by name", function()
  check.same(
    { edit.read("a.org", ORG, "M.add"), edit.read("a.org", ORG, "page") },
    { "\n-- Adds.\nfunction M.add() end\n", "page()\n" }
  )
  check.refused("no unit named 'b'", edit.read("a.lua", LUA, "b"))
end)

scenario("in org, page is the Page and any other name a Code unit", function()
  check.same(edit.apply("a.org", ORG, "page", "other()"), replaced(ORG, "page()", "other()"))
  check.same(edit.apply("a.org", ORG, "M.add", "function M.add(a) end"), replaced(ORG, "add()", "add(a)"))
  check.same(edit.index("a.org", edit.apply("a.org", ORG, "b", "local b")), { "M", "M.add", "b", "page" })
end)

scenario("a missing section is created in its place, a Page as lua", function()
  local text = edit.apply("a.org", "* Notes\nHi", "page", "page()")
  check.same(text, "* Notes\nHi\n* Page\n#+begin_src lua\npage()\n#+end_src\n")
  check.same(
    check.pluck(source.decode(edit.apply("a.org", text, "a", "local a")).sections, "kind"),
    { "notes", "lua", "markup" }
  )
end)

scenario("prose in a hand-written org file survives an edit", function()
  local text = "* Code\nFirst.\n#+begin_src lua\nlocal a\n#+end_src\nLast.\n"
  check.same(edit.apply("a.org", text, "b", "local b"), replaced(text, "local a\n", "local a\nlocal b\n"))
  check.contains(edit.apply("a.org", "* Code\nNone yet.", "b", "local b"), "None yet.\n** b\n")
end)

scenario(
  "source is compiled and never run",
  function() check.same(edit.apply("a.lua", nil, "a", 'local a = error("ran")'), 'local a = error("ran")\n') end
)

scenario("a bad name, bad source, another kind of file and a missing or broken org file are refused", function()
  check.refused("name of a unit", edit.apply("a.lua", LUA, "", "local a"))
  check.refused("name of a unit", edit.apply("a.lua", LUA, 7, "local a"))
  check.refused("does not compile", edit.apply("a.lua", LUA, "a", "local a ="))
  check.refused("does not compile", edit.apply("a.lua", LUA, "a", nil))
  check.refused("does not compile", edit.apply("a.org", ORG, "page", "<p>"))
  check.refused("Only .lua and .org", edit.apply("a.txt", LUA, "a", "local a"))
  check.refused("does not exist", edit.apply("a.org", nil, "a", "local a"))
  check.refused("does not decode", edit.apply("a.org", "junk", "a", "local a"))
end)

scenario("an edit that defines another name, or none, is refused", function()
  check.refused("defines 'M.sub'", edit.apply("a.lua", LUA, "M.add", "function M.sub() end"))
  check.refused("defines 'M'", edit.apply("a.lua", LUA, "M.add", "function M.add() end M = nil"))
  check.refused("does not define", edit.apply("a.lua", LUA, "M.add", "-- gone"))
  check.same(edit.apply("a.lua", "local a; local b\n", "a", "local a = 1; local b"), "local a = 1; local b\n")
end)

scenario("an edit that would break the whole file is refused", function()
  check.refused("whole file does not compile", edit.apply("a.lua", LUA, "M", "local M = {}\nreturn M"))
  check.refused("whole file does not compile", edit.apply("a.org", ORG, "M", "local M = {}\nreturn M"))
end)

scenario("a file that is already broken can be mended one unit at a time", function()
  local text =
    edit.apply("a.lua", "local function a()\n  b(\nend\nlocal c = = 1\nreturn a\n", "a", "local function a() end")
  check.same(edit.apply("a.lua", text, "c", "local c = 1"), "local function a() end\nlocal c = 1\nreturn a\n")
end)

local WORLD = [[
local it = world.new({ name = "trial" })

-- Picks.
it:verb({ args = { name = "decoy" }, what = "name = 'no'", name = "pick" })
it:verb{ name = 'nap' }
it:measure("picked", count)
it:law({ { name = "inner" } })
it:law({})
return it
]]

scenario("the list gives each unit a name that reaches it alone", function()
  local list = edit.list("w.lua", WORLD)
  local names = check.pluck(list, "name")
  check.same(names, { "it", "verb.pick", "verb.nap", "measure.picked", "it:law#1", "it:law#2" })
  check.same(check.pluck(list, "line"), { 1, 4, 5, 6, 7, 8 })
  local read = {}
  for index, name in ipairs(names) do
    read[index] = edit.read("w.lua", WORLD, name)
  end
  check.same(table.concat(read) .. "return it\n", WORLD)
end)

scenario("a declaration is replaced or added by the name that it declares", function()
  local nap, dance = 'it:verb({ name = "nap", ticks = 9 })', 'it:verb({ name = "dance" })'
  check.same(edit.apply("w.lua", WORLD, "verb.nap", nap), replaced(WORLD, "it:verb{ name = 'nap' }", nap))
  check.same(edit.apply("w.lua", WORLD, "verb.dance", dance), replaced(WORLD, "return it", dance .. "\nreturn it"))
  check.refused("defines 'verb.dance'", edit.apply("w.lua", WORLD, "verb.pick", dance))
  check.refused("defines 'verb.dance'", edit.apply("w.lua", WORLD, "verb.nap", nap .. "\n" .. dance))
end)
