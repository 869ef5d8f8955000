// A script's tape of format 1 holds its requests as the ports of 0.2.0 wrote them.
import { parsedJson, stableJson } from "../json.js";

/** What now differs for a model that thinks: it has tokens of its own for that, and some cannot be told to stop. */
const OF_THINKING = new Set(["think", "reasoning_effort", "max_tokens", "num_predict", "num_ctx"]);
const ASKS_THINKING = /"(think|reasoning_effort)":"(low|medium|high)"/;

/** The request without its breaks, with its keys sorted, and less the fields that are `ignored`. */
function essenceOf(prompt: string, ignored?: Set<string>): string {
  const [route = "", ...lines] = prompt.split("\n");
  const body = parsedJson(lines.join(""));
  if (body === undefined) return prompt.replace("/tabpfn/get_model_limits", "/tabpfn/get_settings");
  return (
    route + stableJson(JSON.parse(lines.join(""), (key, value: unknown) => (ignored?.has(key) ? undefined : value)))
  );
}

/** Whether a script that asked `taped` then would ask `asked` now. Those ports sorted the keys of every schema. */
export function isAsInFormat1(taped: string, asked: string): boolean {
  const ignored = ASKS_THINKING.test(asked) ? OF_THINKING : undefined;
  return essenceOf(taped, ignored) === essenceOf(asked, ignored);
}
