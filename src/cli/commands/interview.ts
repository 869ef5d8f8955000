import {
  figure,
  type Interview,
  oneLine,
  readSurvey,
  table,
  UsageError,
  withoutServers,
  type SurveyQuestion,
  checkedQuestions,
} from "../../index.js";
import { dashed, type Flags } from "../flags.js";
import { INTERRUPTED, interruption, withHost } from "../lifecycle.js";
import { formatOf, note, say, sayJson, writeOut } from "../output.js";
import { progressLine } from "../progress.js";
import { firstGiven, hostOptions, modelsOf, numberFlag } from "../settings.js";

async function questionsOf(question: string | undefined, flags: Flags): Promise<SurveyQuestion[]> {
  const { survey, form, expect, heardOf } = flags;
  if ((question === undefined) === (survey === undefined))
    throw new UsageError('give one "QUESTION" in quotes, or else a file of them with --survey');
  if (survey === undefined) return checkedQuestions([{ question: question!, form, expect, heard_of: heardOf }]);
  const own = firstGiven(flags, ["form", "expect", "heardOf"]);
  if (own) throw new UsageError(`${dashed(own)} is for one question. In a survey, give it as a column of the file`);
  return readSurvey(survey);
}

function told(
  { name, text, choice, expected, error, notes, recalled }: Interview,
  { expect }: SurveyQuestion,
): string[] {
  const isWrong = choice !== undefined && expected !== undefined && choice !== expected;
  const verdict =
    expect === undefined ? `, though its rows say ${expected}` : `, where the right answer is ${expected}`;
  return [
    error === undefined
      ? `${name}${choice === undefined ? "" : ` (${choice}${isWrong ? verdict : ""})`}: ${text}`
      : `${name} gave no answer: ${error}`,
    ...notes.map((each) => `    holds: ${oneLine(each)}`),
    ...recalled.map((row) => `    recalled from tick ${figure(row.tick)}: ${oneLine(row.text)}`),
  ];
}

function tallied({ name, form, expect, heard_of }: SurveyQuestion, answers: Interview[]): string[] {
  const chosen = answers.filter(({ choice }) => choice !== undefined);
  const counts = new Map<string, number>();
  for (const { choice } of chosen) counts.set(choice!, (counts.get(choice!) ?? 0) + 1);
  const right = chosen.filter(({ choice, expected }) => choice === expected).length;
  const unanswered = answers.filter(({ error }) => error !== undefined).length;
  const mean =
    typeof form === "string" && form.includes("..")
      ? chosen.reduce((sum, { value }) => sum + value!, 0) / chosen.length
      : NaN;
  const remarks = [
    form === "text" && `${answers.length - unanswered} answered`,
    [...counts]
      .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
      .map(([choice, count]) => `${choice}: ${count}`)
      .join(", "),
    !Number.isNaN(mean) && `mean ${figure(mean)}`,
    expect !== undefined && `${chosen.length - right} of ${chosen.length} failed this control`,
    heard_of !== undefined && `${right} of ${chosen.length} agree with their rows`,
    unanswered > 0 && `${unanswered} gave no answer`,
  ];
  return [name, remarks.filter(Boolean).join("; ")];
}

export default async function interview(name: string, question: string | undefined, flags: Flags): Promise<number> {
  const questions = await questionsOf(question, flags);
  const format = flags.out === undefined ? undefined : formatOf(flags.out, ["csv", "jsonl"] as const);
  const signal = interruption();
  const show = progressLine(flags);
  const options = {
    who: flags.who,
    at: numberFlag(flags, "at", 0),
    models: withoutServers(modelsOf(flags)),
    thought: hostOptions(flags).thought,
    fresh: flags.fresh,
    signal,
    onProgress: ({ done, total }: { done: number; total: number }) =>
      show(`${figure(done)} of ${figure(total)} answers`, done / total),
  };
  return withHost(flags, async (host) => {
    const surveyed = await host.survey(name, questions, options);
    const { id, run, answers } = surveyed;
    if (signal.aborted) {
      note(
        `Stopped after ${answers.length} answers.${flags.fresh ? "" : " They are in the cache, so the same command goes on from there."}`,
      );
      return INTERRUPTED;
    }
    const answersTo = (each: SurveyQuestion): Interview[] => answers.filter(({ item }) => item === each.name);
    if (flags.json) sayJson(surveyed);
    else {
      for (const each of format ? [] : questions)
        say("", each.question, "", ...answersTo(each).flatMap((answer) => told(answer, each)));
      say(
        "",
        `Run ${run}, at tick ${figure(answers[0]!.tick)}`,
        ...table(questions.map((each) => tallied(each, answersTo(each)))),
      );
    }
    if (format) await writeOut(flags.out!, host.export(run, { table: "interviews", survey: id, format }));
    return 0;
  });
}
