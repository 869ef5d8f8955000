// The questions of a survey: their forms of answer, which answers are right, and what the answers add up to.
import { z } from "zod";
import { hint } from "../errors.js";
import { folded } from "../names.js";
import { parseArgument } from "../parse.js";

const LONGEST_QUESTION = 2000;
const MOST_OPTIONS = 101;
const MOST_QUESTIONS = 200;

const YES_OR_NO = /^y(es)?\s*(\/|-|\||or|)\s*no?$/i;
const SCALE = /^(-?\d{1,6})\s*(?:\.\.|to|-|–)\s*(-?\d{1,6})$/i;
const FORMS = 'Write text, yes/no, a scale such as 1..5, or choices such as "tea|coffee"';

/** A question as it is written in a file or a program. */
const Written = z.strictObject({
  question: z.string().trim().min(1).max(LONGEST_QUESTION),
  /** What its columns are called: `q1`, `q2` and so on by default. */
  name: z
    .string()
    .regex(/^[\p{L}\p{N}_ -]{1,40}$/u, "a name is up to 40 letters, digits, spaces, _ and -")
    .optional(),
  /** `text`, `yes/no`, a scale such as `1..5`, or choices: a list, or one text with `|` between them. */
  form: z.union([z.string(), z.array(z.string())]).optional(),
  /** The right answer, which makes it a control question. */
  expect: z.union([z.string(), z.number(), z.boolean()]).optional(),
  /** Words that make "yes" the right answer for a body that has them in a row or a note, and "no" for any other. */
  heard_of: z.string().trim().min(1).optional(),
});
export type WrittenQuestion = z.input<typeof Written>;
export const QUESTION_KEYS = Object.keys(Written.shape);

/** A question that has been checked. It is also a written one that means the same. */
export interface SurveyQuestion {
  name: string;
  question: string;
  form: string | string[];
  expect?: string | undefined;
  heard_of?: string | undefined;
}

/** What a body picks from after it has answered in its own words. A question for text has none. */
export function optionsOf(form: SurveyQuestion["form"]): string[] | undefined {
  if (Array.isArray(form)) return form;
  if (form === "yes/no") return ["yes", "no"];
  const [, first, last] = SCALE.exec(form) ?? [];
  if (first === undefined) return undefined;
  return Array.from({ length: Number(last) - Number(first) + 1 }, (_, i) => String(Number(first) + i));
}

/** Yes is 1 and no is 0, so that a mean is a share. */
export function valueOf(form: SurveyQuestion["form"], choice: string | undefined): number | undefined {
  if (choice === undefined || Array.isArray(form)) return undefined;
  return Number(form === "yes/no" ? choice === "yes" : choice);
}

type Refuse = (message: string) => never;

function formOf(written: string | string[], refuse: Refuse): SurveyQuestion["form"] {
  if (typeof written === "string") {
    const text = written.trim();
    if (text.toLowerCase() === "text") return "text";
    if (YES_OR_NO.test(text)) return "yes/no";
    const [, first, last] = SCALE.exec(text) ?? [];
    const steps = Number(last) - Number(first);
    if (steps > 0 && steps < MOST_OPTIONS) return `${Number(first)}..${Number(last)}`;
    if (first !== undefined) return refuse(`the scale ${text} must rise, by at most ${MOST_OPTIONS - 1}`);
    if (!text.includes("|")) return refuse(`there is no form "${text}". ${FORMS}`);
  }
  const choices = (typeof written === "string" ? written.split("|") : written).map((choice) => choice.trim());
  const isSound = choices.length >= 2 && choices.length <= MOST_OPTIONS && !choices.includes("");
  if (isSound && new Set(choices.map(folded)).size === choices.length) return choices;
  return refuse(`give from 2 to ${MOST_OPTIONS} choices, all different and none empty`);
}

function checked(written: z.output<typeof Written>, name: string, refuse: Refuse): SurveyQuestion {
  const { question, expect, heard_of } = written;
  const isChecked = (expect ?? heard_of) !== undefined;
  const form = formOf(written.form ?? (isChecked ? "yes/no" : "text"), refuse);
  if (heard_of !== undefined && (form !== "yes/no" || expect !== undefined))
    return refuse('"heard_of" is for a question of the form yes/no that has no "expect"');
  if (expect === undefined) return { name, question, form, heard_of };
  const options = optionsOf(form);
  if (!options) return refuse(`an answer in text cannot be checked against "expect". Give the question another form`);
  const typed = String(expect).trim();
  const wanted = form === "yes/no" ? typed.replace(/^true$/i, "yes").replace(/^false$/i, "no") : typed;
  const right = options.find((option) => folded(option) === folded(wanted));
  if (right === undefined) return refuse(`"${wanted}" is not among its answers. ${hint(wanted, options)}`);
  return { name, question, form, expect: right };
}

const CONTROLS_FAILED = "controls_failed";

export const Questions = z
  .array(
    z.preprocess((each: string | WrittenQuestion) => (typeof each === "string" ? { question: each } : each), Written),
  )
  .min(1, "there are no questions")
  .max(MOST_QUESTIONS, `a survey has at most ${MOST_QUESTIONS} questions`)
  .transform((list, context) => {
    const names = new Set([CONTROLS_FAILED]);
    return list.map((written, i) => {
      const refuse: Refuse = (message) => {
        context.issues.push({ code: "custom", message, path: [i], input: written });
        return z.NEVER;
      };
      const { name = `q${i + 1}` } = written;
      if (names.has(name)) return refuse(`the name "${name}" is taken. Give each question its own`);
      names.add(name);
      return checked(written, name, refuse);
    });
  });
export type Questions = readonly (string | WrittenQuestion)[];

export const checkedQuestions = (questions: Questions): SurveyQuestion[] =>
  parseArgument(Questions, questions, "the questions");

/** As much of an answer as is counted. */
interface Counted {
  item: string;
  choice?: string | undefined;
  value?: number | undefined;
  expected?: string | undefined;
}

/**
 * A survey's results by name, over the answers that were given. A yes/no or a scale has its mean, and a choice has the
 * share of each option. With `heard_of` there are also the shares who have it `in_rows`, and whose answer `agrees`.
 */
export function surveyFigures(questions: SurveyQuestion[], answers: Counted[]): Record<string, number> {
  const given = new Map(questions.map(({ name }) => [name, [] as Counted[]]));
  for (const answer of answers) if (answer.choice !== undefined) given.get(answer.item)?.push(answer);
  const figures: [string, number][] = [];
  function add(name: string, among: Counted[], valueIn: (answer: Counted) => number | boolean): void {
    const total = among.reduce((sum, answer) => sum + Number(valueIn(answer)), 0);
    if (among.length > 0) figures.push([name, total / among.length]);
  }
  for (const { name, form, expect, heard_of } of questions) {
    if (expect !== undefined) continue;
    const among = given.get(name)!;
    if (!Array.isArray(form)) add(name, among, ({ value }) => value!);
    else for (const option of form) add(`${name}.${option}`, among, ({ choice }) => choice === option);
    if (heard_of === undefined) continue;
    add(`${name}.in_rows`, among, ({ expected }) => expected === "yes");
    add(`${name}.agrees`, among, ({ choice, expected }) => choice === expected);
  }
  const controls = questions.flatMap(({ name, expect }) => (expect === undefined ? [] : given.get(name)!));
  add(CONTROLS_FAILED, controls, ({ choice, expected }) => choice !== expected);
  return Object.fromEntries(figures);
}
