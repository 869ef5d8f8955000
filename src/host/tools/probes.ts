// Probes: jobs with a right answer that a program can check. Each is a short run of probes/world.lua, so a model is
// asked exactly as it would be in a user's world.
import { join } from "node:path";
import { z } from "zod";
import { readJson } from "../../files/read.js";
import { type LedgerRow, proposedIn } from "../../minds/ledger.js";
import { PACKAGE_ROOT } from "../../package-root.js";
import type { Run } from "../../run/run.js";
import { Host } from "../host.js";
import type { HostOptions } from "../options.js";

const FOLDER = join(PACKAGE_ROOT, "probes");
const MOST_TICKS = 200;
const HOUR_TICKS = 60;
const START_HOUR = 8;

/** Prompts are tuned on the first. The second says whether that carried over. */
export const PROBE_SETS = ["tuning", "held-out"] as const;

const Expected = z
  .strictObject({
    /** Patterns that the words must each match, and that they may not, whatever their case. */
    words: z.array(z.string()),
    never: z.array(z.string()),
    about: z.string(),
    going: z.boolean(),
    /** What it is doing at each of these hours. */
    blocks: z.array(z.strictObject({ hour: z.number(), activity: z.string(), place: z.string().optional() })),
    place: z.string(),
    when: z.strictObject({ day: z.int(), hour: z.int() }).nullable(),
    choice: z.string(),
    verb: z.string(),
  })
  .partial();

/** The rest of a probe is its scene, which the world reads. */
const Probe = z.object({
  name: z.string(),
  job: z.enum(["greet", "line", "decide", "note", "schedule", "plan", "interview"]),
  who: z.string(),
  other: z.string().default("Sam"),
  /** Said in turn, with the other first. Its first line is about its `news`. */
  lines: z.array(z.string()).default([]),
  news: z.object({ topic: z.string() }).optional(),
  question: z.string().optional(),
  expect: Expected,
});
type Probe = z.infer<typeof Probe>;

/** What any job's answer may hold. */
const Answer = z
  .object({
    text: z.string(),
    about: z.string(),
    going: z.boolean(),
    blocks: z.array(z.object({ hour: z.number(), activity: z.string(), place: z.string() })),
    place: z.string(),
    at: z.number(),
    choice: z.string(),
    verb: z.string(),
  })
  .partial();

export interface ProbeResult {
  set: (typeof PROBE_SETS)[number];
  job: string;
  name: string;
  passed: boolean;
  /** What the model proposed, or why it proposed nothing. */
  answer: string;
}

function isRight(expected: z.infer<typeof Expected>, answer: z.infer<typeof Answer>): boolean {
  const { words = [], never = [], blocks = [], when } = expected;
  const says = (pattern: string): boolean => new RegExp(pattern, "i").test(answer.text ?? "");
  const tick = when && ((when.day - 1) * 24 + when.hour - START_HOUR) * HOUR_TICKS;
  const isSpent = ({ hour, activity, place }: (typeof blocks)[number]): boolean => {
    const block = answer.blocks?.findLast((each) => each.hour <= hour);
    return block?.activity === activity && (place ?? block.place) === block.place;
  };
  return (
    (["about", "going", "place", "choice", "verb"] as const).every(
      (key) => !(key in expected) || expected[key] === answer[key],
    ) &&
    words.every(says) &&
    !never.some(says) &&
    blocks.every(isSpent) &&
    (tick === undefined || tick === (answer.at ?? null))
  );
}

async function setScene(run: Run, { who, other, lines, news }: Probe): Promise<void> {
  await run.setPaused(true);
  await run.addPlayer();
  for (const [i, text] of lines.entries()) {
    const isOthers = i % 2 === 0;
    const about = i === 0 && news ? { about: news.topic } : {};
    await run.propose(isOthers ? other : who, [{ verb: "say", to: isOthers ? who : other, text, ...about }]);
    await run.advance(1);
  }
}

async function answerTo(run: Run, probe: Probe): Promise<unknown> {
  await setScene(run, probe);
  if (probe.job === "interview") {
    const form = probe.expect.choice === undefined ? "text" : "yes/no";
    // A survey gives an answer that is out of form as a row, and so as a failed probe.
    const [answer] = await run.survey([{ question: probe.question!, form }], { who: [probe.who] });
    return answer!.error ?? { text: answer!.text, choice: answer!.choice };
  }
  let row: LedgerRow | undefined;
  run.on("verdict", (each) => (row ??= each.kind === probe.job ? each : undefined));
  await run.setPaused(false);
  for (let ticks = 0; !row && ticks < MOST_TICKS; ticks++) await run.advance(1);
  if (!row) return "it was never asked. Is that part turned off?";
  const { steps, data } = proposedIn(row);
  return row.ok ? (steps?.[0] ?? data) : `refused by ${row.check}: ${row.why}`;
}

/**
 * Asks the models each probe in turn. It stores nothing, and uses no cache.
 * @example for await (const { name, passed } of probeModels({ models })) console.log(name, passed);
 */
export async function* probeModels(
  options: Omit<HostOptions, "db">,
  sets: readonly ProbeResult["set"][] = PROBE_SETS,
): AsyncGenerator<ProbeResult, void> {
  const host = new Host({ ...options, thought: { ...options.thought, lockstep_ticks: 0, wake_ticks: 1 } });
  try {
    for (const set of sets)
      for (const [i, probe] of readJson(join(FOLDER, `${set}.json`), z.array(Probe)).entries()) {
        const run = await host.found(FOLDER, {
          params: { set, number: i + 1 },
          live: true,
          lockstep: true,
          fresh: true,
        });
        const answer = await answerTo(run, probe);
        await run.close();
        const read = Answer.safeParse(answer).data;
        const shown = typeof answer === "string" ? answer : JSON.stringify(answer);
        yield { set, job: probe.job, name: probe.name, passed: !!read && isRight(probe.expect, read), answer: shown };
      }
  } finally {
    await host.close();
  }
}
