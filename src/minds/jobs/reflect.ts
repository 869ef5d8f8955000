import { z } from "zod";
import { parsedJson } from "../../json.js";
import { list, object, text } from "../answer-schemas.js";
import { type Recalled, retrieve } from "../retrieval.js";
import { ask, recall, type Request, type Result, unreadable } from "./job.js";

const LONGEST_QUESTION = 100;
const LONGEST_STATEMENT = 140;
const MOST_EVIDENCE = 3;

const sentence = (most: number) =>
  z
    .string()
    .trim()
    .min(1)
    .max(2 * most)
    .transform((words) => words.replace(/\s+/g, " "));

/** Asks what the body wonders, recalls on each question, and asks what it concludes from those rows. */
export async function reflect(request: Request): Promise<Result> {
  const { thought, models } = request;
  const Questions = z.object({ questions: z.array(sentence(LONGEST_QUESTION)).min(1).max(thought.reflect_questions) });
  const Statement = z.object({
    text: sentence(LONGEST_STATEMENT),
    evidence: z.array(z.int()).min(1).max(MOST_EVIDENCE),
  });
  const Statements = z.object({ statements: z.array(Statement).min(1).max(thought.reflect_statements) });

  const wondered = await ask(request, {
    role: models.small,
    template: "questions",
    recalled: retrieve(request.stream, request.tick, () => 0, thought),
    schema: () => object({ questions: list(text(LONGEST_QUESTION), thought.reflect_questions) }),
  });
  const questions = Questions.safeParse(parsedJson(wondered.answer)).data?.questions;
  if (!questions) return unreadable(wondered);

  const found = new Map<string, Recalled>();
  for (const question of questions) {
    for (const each of await recall(request, question)) if (!found.has(each.row.text)) found.set(each.row.text, each);
  }
  const concluded = await ask(request, {
    role: models.small,
    template: "reflect",
    recalled: [...found.values()].sort((a, b) => b.score - a.score),
    slots: { questions: questions.join(" ") },
    schema(shown) {
      // An empty enum would make the server answer with nothing at all.
      const evidence = list({ enum: shown.length > 0 ? shown.map(({ row }) => row.id) : [0] }, MOST_EVIDENCE);
      return object({
        statements: list(object({ text: text(LONGEST_STATEMENT), evidence }), thought.reflect_statements),
      });
    },
  });
  const both = {
    ...concluded,
    tokensIn: wondered.tokensIn + concluded.tokensIn,
    tokensOut: wondered.tokensOut + concluded.tokensOut,
  };
  const statements = Statements.safeParse(parsedJson(both.answer)).data?.statements;
  return statements ? { ...both, statements } : unreadable(both);
}
