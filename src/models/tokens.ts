// Counts of tokens that no server has given: before a call is made, or when its server reports none.
import { stableJson } from "../json.js";
import { type ChatAnswer, type ChatCall, MOST_TOKENS, type Usage } from "./server.js";

// Far fewer than English needs, so that digits, names and other scripts fit too.
const BYTES_PER_TOKEN = 2.5;
const FRAMING_TOKENS = 16;

export const bytesOf = (text: string): number => new TextEncoder().encode(text).length;

export const tokensFor = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN);

export const promptBytesOf = ({ messages }: ChatCall): number =>
  bytesOf(messages.map(({ content }) => content).join("")) + FRAMING_TOKENS * BYTES_PER_TOKEN * messages.length;

/** A count that a server has left out, or that cannot be true, is estimated. Otherwise no budget would ever be spent. */
export const countOr = (count: number | undefined, bytes: () => number): number =>
  count !== undefined && Number.isInteger(count) && count > 0 && count <= MOST_TOKENS ? count : tokensFor(bytes());

export function usageOf(reported: ChatAnswer, call: ChatCall): Usage {
  const tokensIn = countOr(reported.tokensIn, () => promptBytesOf(call));
  const tokensOut = countOr(reported.tokensOut, () => bytesOf(`${reported.thinking ?? ""}${reported.text}`));
  const isReported = tokensIn === reported.tokensIn && tokensOut === reported.tokensOut;
  return { tokensIn, tokensOut, estimated: !isReported || undefined };
}

/** A role's `request` may set a limit of its own. Nothing is given if it takes the limit away. */
export function mostTokensOut({ maxTokens, thinkingTokens = 0, request }: ChatCall): number | undefined {
  const changes = [...stableJson(request).matchAll(/"(?:max\w*tokens|num_predict)":(null|-?\d+)/gi)];
  const limits = changes.map(([, limit]) => Number(limit)).filter((limit) => limit > 0);
  return changes.length > 0 && limits.length === 0 ? undefined : Math.max(maxTokens + thinkingTokens, ...limits);
}
