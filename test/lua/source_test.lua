local check = require("support.check")
local scenario = require("scenario")
local source = require("tablua.source")

local FILES = {
  markup = "page()",
  lua = "-- Adds.\nlocal function add() end\nreturn add\n",
  steps = 'test.step("I add", run)\n',
  feature = "Feature: sums\nScenario: two\n  Given a\n  # aside\n  Then b c\nScenario Outline: many\n",
  notes = "Prose.\n* Aims\n*bold*\n",
}

local CANONICAL = table.concat({
  "* Notes\nProse.\n** Aims\n*bold*\n",
  "* Feature\n#+begin_src feature\nFeature: sums\n#+end_src\n",
  "** Scenario: two\n#+begin_src feature\nScenario: two\n  Given a\n  # aside\n  Then b c\n#+end_src\n",
  "** Scenario: many\n#+begin_src feature\nScenario Outline: many\n#+end_src\n",
  "* Steps\n** I add\n:PROPERTIES:\n:kind: step\n:name: I add\n:END:\n",
  '#+begin_src lua\ntest.step("I add", run)\n#+end_src\n',
  "* Code\n** add\n:PROPERTIES:\n:kind: fn\n:name: add\n:END:\n",
  "#+begin_src lua\n-- Adds.\nlocal function add() end\n#+end_src\n",
  "** stmt\n:PROPERTIES:\n:kind: stmt\n:END:\n#+begin_src lua\nreturn add\n#+end_src\n",
  "* Page\n#+begin_src lui\npage()\n#+end_src\n",
})

local HAND_WRITTEN = table.concat({
  "#+title: Sums\n\n* Code\nWhy a.\n** wrong\n:PROPERTIES:\n:name: wrong\n:END:\n",
  "#+BEGIN_SRC lua :tangle yes\nlocal a = 1\nlocal function b()\n#+END_SRC\n\nWhy b.\n",
  "#+begin_src lua\nend\n#+end_src\n* Notes\nLater.\n* Code\n#+begin_src lua\nlocal c\n#+end_src",
})

scenario(
  "files compile to the canonical layout",
  function() check.same(source.compile(source.from_files(FILES)), CANONICAL) end
)

scenario("the canonical layout decodes to the same rows", function()
  local rows = source.decode(CANONICAL)
  check.same(source.compile(rows), CANONICAL)
  for _, section in ipairs(rows.sections) do
    section.written = nil
  end
  check.same(rows, source.from_files(FILES))
end)

scenario("from_files skips empty parts, ends each with a newline, and refuses an unknown one", function()
  check.same(
    source.from_files({ lua = "", markup = "x" }),
    { sections = { { kind = "markup", body = "x\n", lang = "lui" } } }
  )
  check.raises('no key "code"', source.from_files, { code = "x" })
end)

scenario("a feature is a head and scenarios with their lines", function()
  local feature = source.from_files(FILES).sections[2]
  check.same({ feature.head, check.pluck(feature.scenarios, "name") }, { "Feature: sums\n", { "two", "many" } })
  check.same(feature.scenarios[1].lines, { { keyword = "Given", text = "a" }, { keyword = "Then", text = "b c" } })
  check.lacks(source.compile(source.from_files({ feature = "Scenario: one" })), "* Feature\n#+")
end)

scenario("a line that Org would read as its own gains a comma in a block", function()
  local body = "* a\n  #+end_src\n,* b\n, c\n# d\n"
  local text = source.compile(source.from_files({ markup = body }))
  check.same(text, "* Page\n#+begin_src lui\n,* a\n  ,#+end_src\n,,* b\n, c\n# d\n#+end_src\n")
  check.same(source.decode(text).sections[1].body, body)
end)

scenario("decoding joins blocks and cuts afresh, trusting no heading or drawer", function()
  local sections = source.decode(HAND_WRITTEN).sections
  check.same(check.pluck(sections, "kind"), { "lua", "notes", "lua" })
  check.same(sections[1].body, "local a = 1\nlocal function b()\nend\n")
  check.same(check.pluck(sections[1].units, "name"), { "a", "b" })
end)

scenario("what is not a program is refused, with its line", function()
  check.refused("line 2: unknown heading '* Tasks'", source.decode("* Code\n* Tasks\n"))
  check.refused("line 2: this block is never closed", source.decode("* Code\n#+begin_src lua\nx()\n"))
  check.refused("line 2: this drawer is never closed", source.decode("* Code\n:PROPERTIES:\n** a\n:END:\n"))
  check.refused("line 2: text comes before", source.decode("\nHello\n* Code\n"))
  check.refused("got nil", source.decode(nil))
end)

scenario("a hand-written file comes back byte for byte", function()
  for _, text in ipairs({ HAND_WRITTEN, "", "#+title: x", "* Notes", "* Page\n", "* Notes\r\n** a\r\nb" }) do
    check.same(source.compile(source.decode(text)), text)
  end
end)

scenario("a changed unit shows, and the prose around it stays", function()
  local rows = source.decode(HAND_WRITTEN)
  rows.sections[1].units[1].source = "local a = 2\n"
  check.same(source.compile(rows), (string.gsub(HAND_WRITTEN, "a = 1", "a = 2")))
end)

scenario("a change to any other field shows too", function()
  local function changed(index, change)
    local rows = source.decode(CANONICAL)
    change(rows.sections[index], rows.sections)
    return source.compile(rows)
  end
  check.contains(changed(1, function(notes) notes.body = "Other.\n" end), "* Notes\nOther.\n* Feature")
  check.contains(changed(2, function(feature) feature.head = "Feature: other\n" end), "Feature: other")
  check.contains(changed(2, function(feature) feature.scenarios[1].text = "Scenario: other\n" end), "Scenario: other")
  check.contains(changed(4, function(code) code.body = "local other\n" end), ":name: other")
  check.contains(changed(5, function(page) page.lang = "lua" end), "* Page\n#+begin_src lua")
  check.lacks(changed(1, function(_, sections) table.remove(sections) end), "* Page")
end)
