// The surveys that were put to a run, with their answers. They stand beside its rows, and no mind ever reads them.
import type { Interview } from "../minds/interview.js";
import type { SurveyQuestion } from "../minds/questions.js";
import type { Db } from "./database/db.js";
import { insert, marksFor, select, statement, write } from "./sql.js";

export const INTERVIEW_COLUMNS =
  "survey, id, tick, body, name, item, question, text, choice, value, expected, error, recalled, notes, model, tokens_in, tokens_out, cost, prompt";

export interface StoredSurvey {
  id: string;
  tick: number;
  questions: SurveyQuestion[];
  answers: Interview[];
}

/** All of it or none, in place of any that had its id. Nothing is kept for a run that has been removed meanwhile. */
export async function keepSurvey(db: Db, run: string, { id, tick, questions, answers }: StoredSurvey): Promise<void> {
  const row = insert("interviews", `run, ${INTERVIEW_COLUMNS}`);
  const rows = answers.map((each, i) => {
    const asked = [id, i + 1, each.tick, each.body, each.name, each.item, each.question];
    const answered = [each.text, each.choice, each.value, each.expected, each.error];
    const grounds = [JSON.stringify(each.recalled), JSON.stringify(each.notes)];
    const call = [each.model, each.tokensIn, each.tokensOut, each.cost, each.prompt];
    return statement(row, run, ...asked, ...answered, ...grounds, ...call);
  });
  const isRemoved = "run = ? and not exists (select 1 from runs where id = ?)";
  await write(db, [
    statement("delete from surveys where run = ? and id = ?", run, id),
    statement("delete from interviews where run = ? and survey = ?", run, id),
    statement(insert("surveys", "run, id, tick, questions"), run, id, tick, JSON.stringify(questions)),
    ...rows,
    ...["surveys", "interviews"].map((table) => statement(`delete from ${table} where ${isRemoved}`, run, run)),
  ]);
}

/** Records why a survey was not answered or, with no `error`, gives it another chance. The run stays as it is. */
export async function markSurvey(
  db: Db,
  run: string,
  { id, tick, questions }: Omit<StoredSurvey, "answers">,
  error: string | undefined,
): Promise<void> {
  const failure = `${insert("surveys", "run, id, tick, questions, error")} on conflict do nothing`;
  await write(db, [
    statement("delete from surveys where run = ? and id = ? and error is not null", run, id),
    ...(error === undefined ? [] : [statement(failure, run, id, tick, JSON.stringify(questions), error)]),
  ]);
}

const IDS_AT_ONCE = 500;

/** By run, for those of `runs` that were put a survey: the error if it failed. */
export async function surveyedAmong(
  db: Db,
  survey: string,
  runs: readonly string[],
): Promise<Map<string, string | undefined>> {
  const found = new Map<string, string | undefined>();
  for (let at = 0; at < runs.length; at += IDS_AT_ONCE) {
    const some = runs.slice(at, at + IDS_AT_ONCE);
    const sql = `select run, error from surveys where id = ? and run in (${marksFor(some)})`;
    const rows = await select<{ run: string; error?: string }>(db, sql, survey, ...some);
    for (const { run, error } of rows) found.set(run, error);
  }
  return found;
}

export async function answersTo(db: Db, run: string, survey: string): Promise<Interview[]> {
  const sql = `select tick, body, name, item, question, text, choice, value, expected, error, recalled, notes, model,
    tokens_in as "tokensIn", tokens_out as "tokensOut", cost, prompt from interviews where run = ? and survey = ? order by id`;
  const rows = await select<Omit<Interview, "recalled" | "notes"> & Record<"recalled" | "notes", string>>(
    db,
    sql,
    run,
    survey,
  );
  return rows.map((row) => ({
    ...row,
    recalled: JSON.parse(row.recalled) as Interview["recalled"],
    notes: JSON.parse(row.notes) as string[],
  }));
}

export async function surveysOf(db: Db, run: string): Promise<StoredSurvey[]> {
  const sql = "select id, tick, questions from surveys where run = ? and error is null order by tick, id";
  const surveys: StoredSurvey[] = [];
  for (const { id, tick, questions } of await select<{ id: string; tick: number; questions: string }>(db, sql, run))
    surveys.push({
      id,
      tick,
      questions: JSON.parse(questions) as SurveyQuestion[],
      answers: await answersTo(db, run, id),
    });
  return surveys;
}
