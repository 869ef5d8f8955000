export interface Piece {
  sql: string;
  /** Where its `?` marks are. */
  marks: number[];
}

// Quoted text and comments are matched whole, so that a ; or ? inside them counts for nothing.
const TOKENS = {
  sqlite: /'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|\/\*[^]*?(?:\*\/|$)|\w+|\S/g,
  postgres: /[eE]'(?:[^'\\]|\\[^]|'')*'|'[^']*'|"[^"]*"|\$(\w*)\$[^]*?\$\1\$|--[^\n]*|\/\*[^]*?(?:\*\/|$)|\w+|\S/g,
};

/** Cuts SQL into its statements. */
export function statementsOf(sql: string, dialect: keyof typeof TOKENS): Piece[] {
  const pieces: Piece[] = [];
  let [start, marks, words, depth, isTrigger] = [0, [] as number[], 0, 0, false];
  for (const { 0: token, index } of sql.matchAll(TOKENS[dialect])) {
    if (token.startsWith("--") || token.startsWith("/*")) continue;
    if (token === ";" && depth === 0) {
      if (words > 0) pieces.push({ sql: sql.slice(start, index), marks });
      [start, marks, words, isTrigger] = [index + 1, [], 0, false];
      continue;
    }
    const word = token.toLowerCase();
    if (word === "?") marks.push(index - start);
    // A trigger's body holds statements of its own.
    if (word === "trigger" && (words === 1 || words === 2)) isTrigger = true;
    if (isTrigger && (word === "begin" || word === "case")) depth++;
    if (isTrigger && word === "end") depth--;
    words++;
  }
  if (words > 0) pieces.push({ sql: sql.slice(start), marks });
  return pieces;
}
