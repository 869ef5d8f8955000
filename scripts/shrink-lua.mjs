// Lua without its comments and spare blanks. Every token keeps its line, so errors read as they do in Node.

const LONG = String.raw`\[(=*)\[[^]*?\]\1\]`;
const QUOTED = String.raw`"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'`;
const STRING_OR_COMMENT = new RegExp(String.raw`(?:--)?${LONG}|--.*|${QUOTED}`, "g");
const STRING_OR_BLANKS = new RegExp(String.raw`${LONG}|${QUOTED}|[ \t\r]+`, "g");

/** The pairs of characters that would read as one token, or as the start of a comment or a long string. */
const WOULD_JOIN = /^(\w\w|[\d.]\.|\.\d|--|\[[[=]|[=~<>]=)$/;

/** With `keepsGaps`, tokens that stood apart still do, which is all that a tape's fingerprint of a module goes by. */
export function shrinkLua(source, keepsGaps = false) {
  return source
    .replace(STRING_OR_COMMENT, (text) => (text.startsWith("--") ? ` ${text.replace(/[^\n]/g, "")}` : text))
    .replace(STRING_OR_BLANKS, (text, _, at, code) => {
      if (text.trim()) return text;
      const pair = (code[at - 1] ?? "\n") + (code[at + text.length] ?? "\n");
      return (keepsGaps ? !pair.includes("\n") : WOULD_JOIN.test(pair)) ? " " : "";
    });
}
