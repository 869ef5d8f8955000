// Writes core/unicode/tables.lua from the Unicode data in this Node, by way of src/names.ts. Build first.
import { writeFileSync } from "node:fs";
import { folded, unaccented } from "../dist/names.js";

const WIDTH = 118;
const HANGUL_SYLLABLE = /[\uac00-\ud7a3]/;

const characters = Array.from({ length: 0x110000 - 0x80 }, (_, i) => String.fromCodePoint(0x80 + i)).filter(
  (character) => !/\p{Cn}|\p{Cs}|\p{Co}/u.test(character) && !HANGUL_SYLLABLE.test(character),
);
const simple = characters.filter((character) => character.normalize("NFD") === character);

const hex = (text) => Array.from(text, (character) => character.codePointAt(0).toString(16)).join(",");

/** An entry for each character that `change` changes. */
const changes = (all, change) =>
  all.filter((character) => change(character) !== character).map((each) => `${hex(each)}=${hex(change(each))}`);

/** JavaScript does not give a mark's combining class, but shows the classes' order by how it sorts two marks. */
function markRanks() {
  const isAfter = (one, other) => (one + other).normalize("NFD") !== one + other;
  // These two marks are of the lowest class and the highest.
  const marks = simple.filter((character) => isAfter(character, "\u0334") || isAfter("\u0345", character));
  marks.sort((one, other) => Number(isAfter(one, other)) - Number(isAfter(other, one)));
  let rank = 1;
  return marks.map((mark, i) => {
    if (i > 0 && isAfter(mark, marks[i - 1])) rank++;
    return `${hex(mark)}=${rank.toString(16)}`;
  });
}

function table(name, what, entries) {
  const lines = [""];
  for (const entry of entries) {
    if (lines.at(-1).length + entry.length >= WIDTH) lines.push("");
    lines[lines.length - 1] += ` ${entry}`;
  }
  return `-- ${what}\ntables.${name} = [[\n${lines.join("\n")}\n]]\n`;
}

const capitals = simple.filter((character) => folded(character) === character);
const parts = [
  `-- Made by scripts/unicode-tables.mjs from Unicode ${process.versions.unicode}. Do not edit.
-- Each entry is a space, a code point, "=" and what it becomes, all in hexadecimal.
local tables = {}\n`,
  table(
    "parts",
    "Canonical decompositions, but for Hangul's, which are computed.",
    changes(characters, (character) => character.normalize("NFD")),
  ),
  table("ranks", "The order of the marks on one letter.", markRanks()),
  table("capitals", "Case folding.", changes(simple, folded)),
  table("plain", "What is left of a capital or a mark when accents are left out.", changes(capitals, unaccented)),
  "return tables\n",
];
writeFileSync(new URL("../core/unicode/tables.lua", import.meta.url), parts.join("\n"));
