// Turns the port's statements, with their `?` marks, into PostgreSQL's.
import { MoonvaleError } from "../../errors.js";
import type { SqlValue, Statement } from "./db.js";
import { type Piece, statementsOf } from "./statements.js";

export interface Query {
  text: string;
  values: (null | string | Uint8Array)[];
}

const MOST_PARAMS = 4000;
const PLAIN_INSERT = /^(insert into \w+ \([^()?]*\) values )(\([?, ]+\))( on conflict do nothing)?$/;

function bindable(value: SqlValue): Query["values"][number] {
  if (value === undefined || value === null || value === false) return null;
  if (typeof value === "string" && value.includes("\0"))
    throw new MoonvaleError("PostgreSQL cannot hold a NUL character in text. Take it out, or encode the text");
  return value instanceof Uint8Array ? value : String(value === true ? 1 : value);
}

/** With no type, PostgreSQL would give `select ?` back as text, and refuse `? + ?`. */
function castOf(value: SqlValue): string {
  if (typeof value === "number" && !Number.isSafeInteger(value)) return "::float8";
  if (typeof value === "number" || typeof value === "bigint" || value === true)
    return Math.abs(Number(value)) < 2 ** 31 ? "::int4" : "::int8";
  return value instanceof Uint8Array ? "::bytea" : "";
}

function queryOf({ sql, marks }: Piece, params: readonly SqlValue[]): Query {
  if (params.length > marks.length)
    throw new MoonvaleError(`there are ${params.length} parameters for ${marks.length} marks`);
  let [text, from] = ["", 0];
  marks.forEach((at, i) => {
    text += `${sql.slice(from, at)}$${i + 1}${castOf(params[i])}`;
    from = at + 1;
  });
  return { text: text + sql.slice(from), values: marks.map((_, i) => bindable(params[i])) };
}

export function queriesOf({ sql, params = [] }: Statement): Query[] {
  return statementsOf(sql, "postgres").map((piece, i, all) => queryOf(piece, i === all.length - 1 ? params : []));
}

/** Joins neighbouring inserts into one, since a round trip costs far more than a row. */
export function joined(statements: readonly Statement[]): Statement[] {
  const result: Statement[] = [];
  for (let at = 0; at < statements.length;) {
    const first = statements[at++]!;
    const [, head, tuple = "", tail = ""] = PLAIN_INSERT.exec(first.sql) ?? [];
    const width = tuple.split("?").length - 1;
    const fits = (next: Statement | undefined): boolean => next?.sql === first.sql && next.params?.length === width;
    if (head === undefined || !fits(first)) {
      result.push(first);
      continue;
    }
    const params = [...first.params!];
    while (params.length < MOST_PARAMS && fits(statements[at])) params.push(...statements[at++]!.params!);
    result.push({ sql: head + Array.from({ length: params.length / width }, () => tuple).join(", ") + tail, params });
  }
  return result;
}
