// What becomes of an answer when it lands: a verdict, a ledger row and, for a reflection, new memories.
import type { Grounding, Verdict } from "../protocol/world-messages.js";
import type { Result, Statement } from "./jobs/job.js";
import type { LedgerRow } from "./ledger.js";
import type { Stage } from "./stage.js";

const UNREADABLE = {
  empty: "the answer is empty",
  cut: "the answer was cut off at its limit of tokens",
  malformed: "the answer is not in the form that was asked for",
};

function judgeReflection(
  stage: Stage,
  body: number,
  statements: Statement[],
  shown: number[],
  weight: number,
): Verdict {
  const step = statements.findIndex(({ evidence }) => evidence.some((id) => !shown.includes(id))) + 1;
  if (step > 0)
    return { ok: false, check: "grounding", step, why: `statement ${step} cites a row that was not recalled` };
  for (const { text, evidence } of statements) {
    const cited = stage.stream(body).filter((row) => evidence.includes(row.id));
    const about = [...new Set(cited.flatMap((row) => row.about))];
    stage.remember({
      tick: stage.tick,
      body,
      kind: "reflected",
      event: "reflection",
      text,
      weight,
      about,
      evidence: cited.map((row) => row.id),
    });
  }
  return { ok: true };
}

export async function land(
  stage: Stage,
  turn: { body: number; job: LedgerRow["kind"] },
  result: Result,
  grounding: Grounding,
  reflectionWeight: number,
): Promise<Verdict> {
  const { model, tokensIn, tokensOut, prompt, policy } = result;
  const recalled = result.recalled?.map(({ row, recency, weight, relevance }) => ({
    row: row.id,
    recency,
    weight,
    relevance,
  }));
  let verdict: Verdict;
  let proposal: string;
  if ("unreadable" in result) {
    [verdict, proposal] = [
      { ok: false, check: "shape", why: result.why ?? UNREADABLE[result.unreadable] },
      result.answer ?? "",
    ];
  } else if ("statements" in result) {
    const shown = recalled?.map(({ row }) => row) ?? [];
    verdict = judgeReflection(stage, turn.body, result.statements, shown, reflectionWeight);
    proposal = JSON.stringify(result.statements);
  } else {
    [verdict, proposal] = [await stage.judge(turn.body, result.steps, grounding), JSON.stringify(result.steps)];
  }
  stage.enter({
    ...verdict,
    asked: grounding.tick,
    body: turn.body,
    kind: turn.job,
    model,
    tokensIn,
    tokensOut,
    proposal,
    prompt,
    recalled,
    ...(policy && { policy }),
  });
  return verdict;
}
