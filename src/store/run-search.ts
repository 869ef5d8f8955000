// Turns what a person types to find a run into a condition on the `runs` table.

/** A shorter number is far more often a value than the start of an id. */
const SHORTEST_NUMERIC_ID = 4;

/** `{"cap":20,"roll":"a.json"}` as `cap=20 roll=a.json`. */
const PARAMS = `replace(replace(replace(substr(params, 2, length(params) - 2), ',"', ' '), '":', '='), '"', '')`;
/** A run in words, with a space on either side of each. */
const WORDS = `lower(' ' || world || ' ' || status || ' ' || coalesce(outcome, '') || ' seed=' || cast(seed as text) || ' '
  || ${PARAMS} || case when parent is null then ' ' else ' forked ' end)`;

export interface Condition {
  sql: string;
  params: (string | number)[];
}

const like = (text: string, pattern: string): Condition => ({
  sql: `${text} like lower(?) escape '!'`,
  params: [pattern],
});

function conditionOf(term: string): Condition {
  const literal = term.replace(/[!%_]/g, "!$&");
  if (term.includes("="))
    return like(WORDS, `%${term.startsWith("=") ? "" : " "}${literal}${term.endsWith("=") ? "" : " "}%`);
  const isNumber = /^-?[\d.]+$/.test(term);
  const inWords = like(WORDS, isNumber ? `%=${literal} %` : `%${literal}%`);
  if (isNumber && term.length < SHORTEST_NUMERIC_ID) return inWords;
  const inId = like("id", `${literal}%`);
  return { sql: `(${inId.sql} or ${inWords.sql})`, params: [...inId.params, ...inWords.params] };
}

/** A run must meet them all. A number or a `name=value` matches whole, and any other word may be part of one. */
export function conditionsOf(search: string): Condition[] {
  const terms = search
    .replace(/\s*=\s*/g, "=")
    .replace(/(?<=^|\s)seed\s+(?=\d)/gi, "seed=")
    .split(/,?(?:\s+|$)/);
  return [...new Set(terms)].filter(Boolean).map(conditionOf);
}
