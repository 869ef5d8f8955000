// Puts questions to a stored run as it stood at some tick, in a copy of it that is kept nowhere.
import { z } from "zod";
import { MoonvaleError, UsageError } from "../../errors.js";
import { readEntries } from "../../files/entries.js";
import { shown } from "../../files/read.js";
import { stableJson } from "../../json.js";
import type { Interview } from "../../minds/interview.js";
import {
  checkedQuestions,
  QUESTION_KEYS,
  Questions,
  surveyFigures,
  type SurveyQuestion,
} from "../../minds/questions.js";
import { ModelOptions, withoutServers } from "../../models/options.js";
import { ModelChanges, ThoughtChanges } from "../../models/settings.js";
import { parseArgument } from "../../parse.js";
import { asksModels, resolveFork } from "../../run/options.js";
import { SurveyOptions } from "../../run/run.js";
import { momentAt } from "../../store/history.js";
import { digestOf } from "../../store/open-run.js";
import { keepSurvey } from "../../store/surveys.js";
import type { Launcher } from "../launcher.js";
import { supplyOf } from "../options.js";
import { startFrom } from "./rewind.js";

/** The thought settings that bear on an interview. The rest say when to think, or belong to other jobs. */
// prettier-ignore
const INTERVIEW_SETTINGS: (keyof ThoughtChanges)[] = [
  "parts", "off", "recall_rows", "recall_half_life_ticks", "recall_recency", "recall_weight", "recall_relevance",
  "prompt_notes", "full_texts", "embed_batch", "in_flight",
];

const StoredSurveyOptions = SurveyOptions.extend({
  /** The run's last tick by default. */
  at: z.int().min(0).optional(),
  /** Changes to the models that the run had or, if it had none, to the host's. */
  models: ModelChanges.optional(),
  thought: ThoughtChanges.optional(),
  /** Whether every call is made anew, with nothing taken from the cache or put in it. */
  fresh: z.boolean().optional(),
  /**
   * Whether it goes by what the host was given by name, as a page does that has no flags of its own: the host's changes
   * to the models apply, and the usual server is not tried on a guess, even for a run that never called one.
   */
  asNamed: z.boolean().optional(),
});
export type StoredSurveyOptions = z.input<typeof StoredSurveyOptions>;

export interface Surveyed {
  /** The `survey` of its rows in the table `interviews`. One that was aborted has none there. */
  id: string;
  run: string;
  answers: Interview[];
  /** Shares and means by name, as a sweep has them. */
  figures: Record<string, number>;
}

/** Reads a file of questions. docs/interviews.md describes it. */
export async function readSurvey(path: string): Promise<SurveyQuestion[]> {
  const entries = await readEntries(path, QUESTION_KEYS);
  const { data, error } = Questions.safeParse(entries.map(({ value }) => value));
  if (data) return data;
  const {
    path: [at, key],
    message,
  } = error.issues[0]!;
  const line = typeof at === "number" ? entries[at]!.line : undefined;
  const place = line !== undefined ? `:${line}` : typeof at === "number" ? `: question ${at + 1}` : "";
  throw new MoonvaleError(`${shown(path)}${place}: ${key === undefined ? "" : `${String(key)}: `}${message}`);
}

/** The same questions, put in the same way, take the place of their earlier answers. */
export async function surveyIdOf(...decisive: unknown[]): Promise<string> {
  return (await digestOf(stableJson(decisive))).slice(0, 12);
}

/** A sweep gives the survey's `id`. Its runs are new, so for them any server will do. */
export async function surveyRun(
  launcher: Launcher,
  name: string,
  written: Questions,
  given: StoredSurveyOptions,
  sweep?: { id: string },
): Promise<Surveyed> {
  const questions = checkedQuestions(written);
  const { at, models: own, thought, fresh, asNamed, ...options } = parseArgument(StoredSurveyOptions, given, "survey");
  const models = own ?? (asNamed ? withoutServers(ModelOptions.parse(launcher.options.models ?? {})) : undefined);
  const idle = Object.entries(thought ?? {}).find(
    ([name, value]) => value !== undefined && !INTERVIEW_SETTINGS.some((each) => each === name),
  );
  if (idle)
    throw new UsageError(`"${idle[0]}" does nothing in an interview. It goes by: ${INTERVIEW_SETTINGS.join(", ")}`);
  const db = await launcher.store();
  const record = await launcher.find(name);
  const tick = at ?? record.tick;
  if (tick > record.tick)
    throw new UsageError(`run ${record.run} has only reached tick ${record.tick}. Ask there or before`);

  const run = await startFrom(
    launcher,
    record,
    await momentAt(db, record.run, tick, "after"),
    false,
    ({ setup, past }) => {
      if (!sweep && asksModels(setup.minding)) launcher.checkServersFor(record.run, setup.minding);
      const changes = { live: true, lockstep: true, fresh: sweep ? undefined : (fresh ?? false), models, thought };
      const { minding } = resolveFork(changes, supplyOf(launcher.options), setup);
      if (asNamed) launcher.checkServersFor(record.run, { ...minding, servers: setup.minding.servers });
      return launcher.launchCopy(record.run, { ...setup, minding: { ...minding, minds: [], machines: {} } }, past);
    },
  );
  try {
    const answers = await run.survey(questions, options);
    const asked = [...new Set(answers.map(({ body }) => body))].sort((a, b) => a - b);
    const { in_flight: _pace, ...decisive } = thought ?? {};
    const id = sweep?.id ?? (await surveyIdOf(questions, tick, asked, run.models, decisive));
    const surveyed = { id, run: record.run, answers, figures: surveyFigures(questions, answers) };
    if (options.signal?.aborted || launcher.isClosed) return surveyed;
    if (answers.length === 0 && !sweep)
      throw new MoonvaleError(
        `at tick ${tick} no one in run ${record.run} has a persona, so no model can answer for anyone`,
      );
    const [first] = answers;
    if (first && answers.every(({ error }) => error !== undefined))
      throw new MoonvaleError(`no answer was of any use. For ${first.name}, ${first.error}. Try \`moonvale doctor\``);
    await keepSurvey(db, record.run, { id, tick, questions, answers });
    return surveyed;
  } finally {
    await run.close();
  }
}
