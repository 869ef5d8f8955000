// What a run learns of its models by calling them: that one cannot stop thinking, or takes only a plainer schema.
import { noAnswer, withMisplacedAnswer, withThinkingApart } from "./answer.js";
import { withStrictSchema } from "./sdk.js";
import { type ChatAnswer, type ChatCall, FinalFault, ModelFault } from "./server.js";
import type { ChatRole } from "./settings.js";

const THINKING_TOKENS = { off: 0, low: 1024, medium: 4096, high: 16_384 };

/** What a role's thinking may take. With no level, that is nothing until its model is seen to need it. */
export const allowanceOf = ({ thinking, thinking_tokens }: ChatRole): number =>
  thinking ? (thinking_tokens ?? THINKING_TOKENS[thinking]) : 0;

/** From the most binding to the least. The prompt shows the answer's form, and the seam judges it, under any. */
const SCHEMA_FORMS: ((call: ChatCall) => ChatCall)[] = [
  (call) => call,
  withStrictSchema,
  (call) => ({ ...call, schema: undefined }),
];

const refusesSchema = (error: unknown): boolean =>
  error instanceof ModelFault &&
  /^http_4(00|22)$/.test(error.kind) &&
  /schema|response_format|output_config/i.test(error.message) &&
  /support|invalid|permitted|allowed|unknown|unavailable/i.test(error.message);

/** llama.cpp and Groq fail a call whose answer they cannot read. Asked again, the model would write the same. */
const isUnreadable = (error: unknown): boolean =>
  error instanceof ModelFault && /Failed to (parse input|(generate|validate) JSON)/.test(error.message);

export class Quirks {
  readonly #thinkers = new Set<string>();
  readonly #schemaForms = new Map<string, number>();
  readonly #told = new Set<string>();

  constructor(readonly notice: (text: string) => void) {}

  async chat(call: ChatCall, role: ChatRole, send: (call: ChatCall) => Promise<ChatAnswer>): Promise<ChatAnswer> {
    const { model } = call;
    // A text's probability must not take in that of the thinking before it.
    if (call.withLogprob && allowanceOf(role) > 0)
      return this.chat(call, { ...role, thinking: "off", thinking_tokens: undefined }, send);
    const needed = this.#thinkers.has(model) ? (role.thinking_tokens ?? THINKING_TOKENS.medium) : 0;
    const thinkingTokens = role.thinking ? allowanceOf(role) : needed;
    const asked = { ...call, thinking: role.thinking, thinkingTokens, request: role.request };
    const answer = withMisplacedAnswer(withThinkingApart(await this.#underSchema(asked, send)));
    if (answer.thinking === undefined || /^\s+$/.test(answer.thinking)) return { ...answer, thinking: undefined };

    if (call.withLogprob)
      throw new FinalFault("setting", `${model} cannot stop thinking, so it cannot weigh options. Use another model`);
    if (role.thinking === "off")
      throw new FinalFault("setting", `${model} cannot stop thinking. Set "thinking" to "low", or leave it out`);
    if (thinkingTokens > 0 || (!answer.cut && answer.text.trim() !== "")) return answer;
    this.#noticeOnce(`${model} thinks unasked, so it is given more tokens for that`);
    this.#thinkers.add(model);
    return this.chat(call, role, send);
  }

  #noticeOnce(text: string): void {
    if (!this.#told.has(text)) this.notice(text);
    this.#told.add(text);
  }

  async #underSchema(call: ChatCall, send: (call: ChatCall) => Promise<ChatAnswer>): Promise<ChatAnswer> {
    const { model, schema } = call;
    // By the keywords in use, so that a call's form does not depend on which calls came before it.
    const kind = [
      model,
      ...new Set(
        JSON.stringify(schema)
          ?.match(/"(m(in|ax)[A-Zi]\w+|anyOf)":/g)
          ?.sort(),
      ),
    ].join();
    let refusal: unknown;
    for (let form = this.#schemaForms.get(kind) ?? 0; form < SCHEMA_FORMS.length; form++) {
      try {
        const answer = await send(SCHEMA_FORMS[form]!(call));
        const isNew = form > (this.#schemaForms.get(kind) ?? 0);
        if (isNew) this.#schemaForms.set(kind, form);
        if (isNew && form === SCHEMA_FORMS.length - 1)
          this.#noticeOnce(`${model} takes no schema, so only its prompts show it the form of an answer`);
        return answer;
      } catch (error) {
        if (isUnreadable(error)) return { ...noAnswer(), estimated: true };
        // An option is weighed by making the model write it, which takes the schema as it is.
        if (!schema || call.withLogprob || !refusesSchema(error)) throw error;
        refusal ??= error;
      }
    }
    throw refusal;
  }
}
