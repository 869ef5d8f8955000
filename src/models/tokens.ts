// Counts tokens without a tokenizer, and errs on the high side.
import type { Message } from "./server.js";

// Far fewer than English needs, so that digits, names and other scripts fit too.
const BYTES_PER_TOKEN = 2.5;
const FRAMING_TOKENS = 16;
/** No call is this large, and sums of such counts stay exact. */
export const MOST_TOKENS = 2 ** 31;

export interface Usage {
  tokensIn: number;
  tokensOut: number;
  /** Set when a count is an estimate, because the server gave none. */
  estimated?: boolean | undefined;
}

export const textTokens = (text: string): number => new TextEncoder().encode(text).length / BYTES_PER_TOKEN;

export function promptTokens(messages: readonly Pick<Message, "content">[]): number {
  return textTokens(messages.map(({ content }) => content).join("")) + FRAMING_TOKENS * messages.length;
}

/** A count that a server has left out, or that cannot be true, is estimated. Otherwise no budget would ever be spent. */
export function usageOf(reported: Usage, messages: readonly Pick<Message, "content">[], answer: string): Usage {
  const isCount = (count: number): boolean => Number.isInteger(count) && count > 0 && count <= MOST_TOKENS;
  const tokensIn = isCount(reported.tokensIn) ? reported.tokensIn : Math.ceil(promptTokens(messages));
  const tokensOut = isCount(reported.tokensOut) ? reported.tokensOut : Math.ceil(textTokens(answer));
  const isReported = tokensIn === reported.tokensIn && tokensOut === reported.tokensOut;
  return { tokensIn, tokensOut, ...(!isReported && { estimated: true }) };
}
