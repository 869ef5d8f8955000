-- Each property holds over generated files. A failure names the seed that made it.
local check = require("support.check")
local edit = require("tablua.edit")
local generator = require("support.random")
local scenario = require("scenario")
local source = require("tablua.source")
local strings = require("strings")
local units = require("tablua.units")

local SEEDS = 60

-- stylua: ignore
local STATEMENTS = {
  "local @ = 1", "local function @()\n  if x then return end\nend", "function t.@(...)\nreturn ...\nend",
  "t.@ = {\n  'end', \"if\",\n}", "local @ = [[\n* Code\n#+end_src\nlocal no\n]]", "local @ = a\n  * b -- do",
  "t:@(function()\n  repeat until x\nend)", "local @ = 'a\\\n'", "local @ =\n  ...",
}
local LEADS = { "", "", "\n", "-- function\n", "\n--[[ if\nlocal no\n]]\n", "  \n" }
-- stylua: ignore
local SCRAPS = {
  "* Notes", "* Code", "* Steps", "* Feature", "* Page  ", "** sub", "prose", "", "#+title: x", ",* a", "Scenario: s",
  "#+begin_src lua\nlocal a\n,* b\n* c\n#+end_src", "  #+BEGIN_SRC\n#+END_SRC", ":PROPERTIES:\n:a: b\n:END:",
  "#+begin_src feature\nScenario: x\n Given y\n#+end_src", "#+end_src",
}
local JUNK =
  { "end", "(", ")", "[[", "]]", "--", "--[[", '"', "'", "\\", "\n", "\r", " ", "local", "function", "a", "=" }

local function for_each_seed(property)
  for seed = 1, SEEDS do
    local ok, failure = pcall(property, generator(seed))
    if not ok then error(string.format("seed %d: %s", seed, tostring(failure)), 0) end
  end
end

local function drawn(random, list, most)
  local picked = {}
  for index = 1, random.upto(most) do
    picked[index] = random.pick(list)
  end
  return picked
end

---Maybe with CRLF, a byte-order mark, and no final newline.
local function dressed(random, pieces)
  local ending = random.pick({ "\n", "\r\n" })
  for index, piece in ipairs(pieces) do
    pieces[index] = strings.replace(piece .. random.pick({ "\n", index == #pieces and "" or "\n" }), "\n", ending)
  end
  return random.pick({ "", strings.BYTE_ORDER_MARK }), pieces
end

local function lua_units(random)
  local pieces = drawn(random, STATEMENTS, 8)
  for index, statement in ipairs(pieces) do
    pieces[index] = random.pick(LEADS) .. strings.replace(statement, "@", string.format("u%d", index))
  end
  return pieces
end

local function redefined(name) return (strings.contains(name, ":") and name .. "(0)" or name .. " = 0") .. "\n" end

scenario("units fall on the statements that a file was made from", function()
  for_each_seed(function(random)
    local mark, pieces = dressed(random, lua_units(random))
    pieces[1] = mark .. pieces[1]
    check.same(check.pluck(units.cut(table.concat(pieces)), "source"), pieces)
  end)
end)

scenario("units add up to the body, even when it is not Lua", function()
  for_each_seed(function(random)
    local junk = table.concat(drawn(random, JUNK, 40), random.pick({ "", " ", "\n" }))
    check.same(table.concat(check.pluck(units.cut(junk), "source")), junk)
  end)
end)

scenario("compile gives back whatever decodes", function()
  for_each_seed(function(random)
    local scraps = drawn(random, SCRAPS, 14)
    table.insert(scraps, 1, random.pick({ "* Code", "#+title: x\n\n* Feature", "* Notes" }))
    local mark, pieces = dressed(random, scraps)
    local text = mark .. table.concat(pieces)
    local rows = source.decode(text)
    -- Under Notes a block is prose, so the heading inside one of them is an unknown section.
    if not rows then return check.contains(text, "* Notes") end
    check.same(source.compile(rows), text)
  end)
end)

scenario("an edit changes no byte outside its unit", function()
  for_each_seed(function(random)
    local mark, pieces = dressed(random, lua_units(random))
    local text, target = mark .. table.concat(pieces), random.upto(#pieces)
    local name = edit.index("a.lua", text)[target]
    pieces[target] = "-- New.\n" .. redefined(name)
    check.same(edit.apply("a.lua", text, name, pieces[target]), mark .. table.concat(pieces))
  end)
end)

scenario("an edit to hand-written org changes no byte outside its unit", function()
  for_each_seed(function(random)
    local pieces, block = lua_units(random), require("tablua.org").block
    local function file()
      local blocks = {}
      for index, piece in ipairs(pieces) do
        blocks[index] = block("lua", piece)
      end
      return "* Code\nProse.\n" .. table.concat(blocks, "\nMore prose.\n")
    end
    local text, target = file(), random.upto(#pieces)
    local name = edit.index("a.org", text)[target]
    pieces[target] = "-- New.\n" .. redefined(name)
    check.same(edit.apply("a.org", text, name, pieces[target]), file())
  end)
end)
