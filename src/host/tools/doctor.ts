// Makes one real call for each role, as a run would, and says what is wrong and how to mend it.
import { z } from "zod";
import { parsedJson } from "../../json.js";
import { jsonIn } from "../../models/answer.js";
import { ServerPool } from "../../models/pool.js";
import { isThrottle } from "../../models/retry.js";
import { type Finding, isUnauthorized, PLAIN_TEXT } from "../../models/routes.js";
import { ModelFault, type ModelServer } from "../../models/server.js";
import { costOf, priceOf, type RoleName, ROLES } from "../../models/settings.js";
import type { Launcher } from "../launcher.js";
import { supplyOf } from "../options.js";

const LONGEST_QUOTE = 80;
const CAVEAT_PATIENCE_MS = 5000;

const only = (key: string, schema: object): object => ({
  type: "object",
  properties: { [key]: schema },
  required: [key],
  additionalProperties: false,
});

/** It has what a world's schemas have: alternatives, options, and bounds on a list and a number. */
const SCHEMA = only("steps", {
  type: "array",
  minItems: 1,
  maxItems: 1,
  items: {
    anyOf: [
      only("eat", only("apples", { type: "integer", minimum: 1, maximum: 3 })),
      only("sleep", { type: "boolean", enum: [true] }),
    ],
  },
});
const PROMPT = `You are hungry. Choose one step.
Answer in JSON on one line, in this form: {"steps":[{"eat":{"apples":1..3}} or {"sleep":true}]}`;
const Answer = z.object({
  steps: z.array(z.union([z.object({ eat: z.object({ apples: z.int() }) }), z.object({ sleep: z.boolean() })])).min(1),
});

/** The fields that some servers refuse, with the change that does without each. */
const REFUSED_FIELDS: [RegExp, object][] = [
  [/max_(completion_)?tokens/, { max_tokens: null, temperature: null, max_completion_tokens: 2000 }],
  ...["seed", "temperature", "stream_options", "reasoning_effort", "chat_template_kwargs", "encoding_format"].map(
    (field): [RegExp, object] => [new RegExp(`\\b${field}\\b`), { [field]: null }],
  ),
];

function fixFor(fault: ModelFault, role: RoleName, server: ModelServer): string | undefined {
  const { kind, message } = fault;
  if (isUnauthorized(fault)) return server.howToAuthorize;
  if (kind === "http_402") return "add credit to that account";
  if (isThrottle(fault)) return `a run would wait, and "requests_per_minute" on this role keeps it under the limit`;
  if (kind === "timeout") return 'raise "timeout_seconds", lower "thinking", or use a smaller model';
  if (kind === "unreachable") return server.howToStart;
  if (role === "embedding" && /support|pooling/i.test(message))
    return "name an embedding model on a server that makes vectors, or use --embedding none";
  if (/does not support chat/.test(message)) return "name a chat model for this role";
  if (/does not support thinking/.test(message)) return 'leave "thinking" out for this model';
  const [, changes] = REFUSED_FIELDS.find(([field]) => kind.startsWith("http_4") && field.test(message)) ?? [];
  return changes && `give this role "request": ${JSON.stringify(changes)}`;
}

async function tryChat(pool: ServerPool, role: "hero" | "small", server: ModelServer): Promise<Finding> {
  const { name: model, max_tokens: maxTokens, temperature = 0 } = pool.models[role];
  const messages = [{ role: "user" as const, content: PROMPT }];
  const contextTokens = pool.models.context_tokens;
  const call = { model, role, messages, schema: SCHEMA, maxTokens, contextTokens, temperature, seed: 1 };
  const { text, cut, thinking, tokensIn, tokensOut, estimated } = await pool.chat(call, () => {});
  if (Answer.safeParse(parsedJson(jsonIn(text))).success) {
    const price = priceOf(pool.models, model, role);
    const cost = price ? `, costing ${Number(costOf(price, tokensIn, tokensOut).toPrecision(2))}` : "";
    const guess = estimated ? " (a guess, as its server gives no count)" : "";
    const thought = thinking === undefined ? "" : ", after thinking";
    return {
      ok: true,
      text: `answers in form${thought}, with ${tokensIn} tokens in and ${tokensOut} out${cost}${guess}`,
    };
  }
  if (cut && thinking !== undefined)
    return { ok: false, text: 'spent all its tokens on thinking; raise "thinking_tokens", or lower "thinking"' };
  const caveat = await server.caveat?.(AbortSignal.timeout(CAVEAT_PATIENCE_MS)).catch(() => undefined);
  const fixes = [cut ? 'raise its "max_tokens", or use another model' : "use another model", caveat ?? []].flat();
  const said = JSON.stringify(text.slice(0, LONGEST_QUOTE));
  return { ok: false, text: `${cut ? "was cut short at" : "is out of form, with"} ${said}; ${fixes.join(". ")}` };
}

async function tryEmbedding(pool: ServerPool): Promise<Finding> {
  const { document_prefix = "", query_prefix = "" } = pool.models.embedding!;
  const [vector = []] = await pool.embed([`${document_prefix}${PLAIN_TEXT}`]);
  if (vector.length === 0)
    return { ok: false, text: "gave no vector; name an embedding model, or use --embedding none" };
  const prefixes =
    query_prefix && `, with the prefixes ${JSON.stringify(query_prefix)} and ${JSON.stringify(document_prefix)}`;
  return { ok: true, text: `gives vectors of ${vector.length} numbers${prefixes}` };
}

export async function diagnoseModels(launcher: Launcher): Promise<Finding[]> {
  const routes = launcher.newRoutes();
  const { findings, models } = await routes.examine(supplyOf(launcher.options).models);
  const pool = new ServerPool(routes, models, launcher.meter, (text) => findings.push({ ok: true, text }));
  for (const role of ROLES) {
    const name = models[role]?.name;
    const server = name === undefined ? undefined : routes.known(name, role)?.servers[0];
    if (!server) continue;
    const before = pool.use.seconds;
    try {
      const { ok, text } = await (role === "embedding" ? tryEmbedding(pool) : tryChat(pool, role, server));
      const time = ok ? `, in ${(pool.use.seconds - before).toFixed(1)} s` : "";
      findings.push({ ok, text: `the ${role} model ${text}${time}` });
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      const why = [error.message, fixFor(error, role, server) ?? []].flat().join("; ");
      findings.push({ ok: false, text: `a call on the ${role} model failed: ${why}` });
    }
  }
  return findings;
}
