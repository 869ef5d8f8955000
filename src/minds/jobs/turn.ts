import type { Verb } from "../../protocol/world-messages.js";
import { declaredLimit, lineLength, longTextTokens, stepSchema, textLimits } from "../answer-schemas.js";
import { ask, recallWithRecent, type Request, type Result, unreadable } from "./job.js";
import { roundedOff } from "./line.js";
import { Steps } from "./plan.js";
import { parsedJson } from "../../json.js";

function option({ name, args }: Verb): string {
  const described = args.map(({ name: arg, options, min, max, type }) => {
    if (options) return `${arg}: ${options.join(", ")}`;
    return type !== "text" && min !== undefined && max !== undefined ? `${arg}: ${min} to ${max}` : arg;
  });
  return described.length > 0 ? `${name}(${described.join("; ")})` : name;
}

/** Answers a question that the world has put, with one step. `refusal` is why the last answer was refused. */
export async function turn(request: Request, question: string, refusal: string | undefined): Promise<Result> {
  const { reading, models, thought } = request;
  const limits = textLimits(request, lineLength(undefined, models.hero.max_tokens));
  const asked = await ask(request, {
    // A whole step needs more room than the words of a line.
    role: { ...models.hero, max_tokens: models.hero.max_tokens + models.small.max_tokens },
    textTokens: longTextTokens(reading.menu, limits),
    template: "turn",
    recalled: await recallWithRecent(request, question, request.stream.slice(-thought.recent_rows)),
    slots: {
      question,
      menu: reading.menu.map(option).join(" or "),
      refusal: refusal === undefined ? "" : `Your last answer was refused: ${refusal}.`,
    },
    schema: () => stepSchema(reading.menu, limits, thought.plan_reasons),
  });
  const [step] = Steps.safeParse([parsedJson(asked.answer)]).data ?? [];
  if (!step) return unreadable(asked);
  for (const [name, value] of Object.entries(step)) {
    const longest = Math.max(limits.usual, declaredLimit(limits, step["verb"], name) ?? 0);
    if (typeof value === "string" && value.length === longest) step[name] = roundedOff(value);
  }
  return { ...asked, steps: [step] };
}
