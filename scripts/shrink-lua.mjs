// The core's Lua as a page gets it: with no comments, no spare blanks and, in the engine, short names for its locals.
// Every token keeps its line. A test checks that each module still compiles to the very same instructions.

const STRING = String.raw`\[(=*)\[[^]*?\]\1\]|"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'`;
const COMMENT = String.raw`--\[(=*)\[[^]*?\]\2\]|--.*`;
const TOKEN = new RegExp(String.raw`${STRING}|${COMMENT}|\d[\w.]*|\w+|\.\.\.?|[=~<>]=|\S`, "g");

/** The pairs of characters that would read as one token, or as the start of a comment or a long string. */
const WOULD_JOIN = /^(\w\w|[\d.]\.|\.\d|--|\[[[=]|[=~<>]=)$/;

// luacheck lets the core use no other global. A library's function keeps its name, since "bad argument" quotes that.
const KEPT = new Set(
  `and break do else elseif end false for function if in local nil not or repeat return self then true until while
  _G _ENV _VERSION arg assert collectgarbage coroutine debug dofile error getmetatable io ipairs load loadfile math next
  os package pairs pcall print rawequal rawget rawset require select setmetatable string table tonumber tostring type
  unpack xpcall abs byte ceil char concat find floor format gsub insert match max min rep sort sqrt sub`.split(/\s+/),
);
const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

function tokensOf(source) {
  let end = 0;
  return [...source.matchAll(TOKEN)]
    .filter(([text]) => !text.startsWith("--"))
    .map(({ 0: text, index }) => {
      const gap = source.slice(end, index);
      end = index + text.length;
      return { text, gap };
    });
}

/** The names that are neither a field nor a key in a table's constructor. */
function localsIn(tokens) {
  const open = [];
  return tokens.filter(({ text }, i) => {
    if (/^(function|if|do|repeat|[({[])$/.test(text)) open.push(text);
    if (/^(end|until|[)}\]])$/.test(text)) open.pop();
    const isKey = [".", ":"].includes(tokens[i - 1]?.text) || (open.at(-1) === "{" && tokens[i + 1]?.text === "=");
    return /^[a-z_]/i.test(text) && !KEPT.has(text) && !isKey;
  });
}

/** One name stands for one other throughout a file, so scopes need no thought. The commonest get one letter. */
function rename(locals) {
  const uses = new Map();
  for (const { text } of locals) uses.set(text, (uses.get(text) ?? 0) + 1);
  const names = [...uses.keys()].sort((a, b) => uses.get(b) - uses.get(a));
  for (const local of locals) {
    const rank = names.indexOf(local.text);
    local.text = LETTERS[rank % LETTERS.length] + (Math.floor(rank / LETTERS.length) || "");
  }
}

export function shrinkModule(name, source) {
  // A tape holds a fingerprint of some of these (core/mind/parts.lua), which goes by their tokens and where blanks lie.
  const isFingerprinted = /^(mind\.|world\.values\.times$)/.test(name);
  const tokens = tokensOf(source);
  // The others are there for a world to require, and then count as its own code.
  if (!isFingerprinted && /^(host|sandbox|world)\./.test(name)) rename(localsIn(tokens));
  const shrunk = tokens.map(({ text, gap }, i) => {
    // The fingerprint leaves out the rest of a line after any comment.
    if (isFingerprinted && gap.includes("--[[")) return gap + text;
    const isApart = isFingerprinted ? gap !== "" : WOULD_JOIN.test(tokens[i - 1]?.text.at(-1) + text[0]);
    return (gap.replace(/[^\n]/g, "") || (isApart ? " " : "")) + text;
  });
  return `${shrunk.join("")}\n`;
}
