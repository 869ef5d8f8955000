// What a model server is asked, and what it answers.
import type { ModelChanges, RequestChanges, ThinkingLevel } from "./settings.js";

/** No call is this large, and sums of such counts stay exact. */
export const MOST_TOKENS = 2 ** 31;

export interface Usage {
  tokensIn: number;
  /** Thinking is counted here too. */
  tokensOut: number;
  /** Set when a count is an estimate, because the server gave none. */
  estimated?: boolean | undefined;
}

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface ChatCall {
  model: string;
  /** Whose settings it goes by. */
  role?: "hero" | "small" | undefined;
  messages: Message[];
  /** The JSON schema that constrains the answer. Without one, it is prose. */
  schema: object | undefined;
  /** For the answer. Thinking has `thinkingTokens` more. */
  maxTokens: number;
  contextTokens: number;
  temperature: number;
  /** Set when no one chose that temperature, so a model that takes none may do without. */
  isUsualTemperature?: boolean | undefined;
  seed: number;
  /** Asks for the answer's `logprob`. */
  withLogprob?: boolean | undefined;
  /** Without one, the model thinks as little as it will. */
  thinking?: ThinkingLevel | undefined;
  thinkingTokens?: number | undefined;
  request?: RequestChanges | undefined;
}

/** A server that has no count of tokens gives 0. */
export interface ChatAnswer extends Usage, Loading {
  text: string;
  /** Whether the answer ran into its limit of tokens. */
  cut: boolean;
  /** What the model thought first. It is empty if the server says only that it did. */
  thinking?: string | undefined;
  /** Set if the model took no notice of a temperature of 0. */
  isSampled?: boolean | undefined;
  /** The logarithm of the model's probability for the whole text, if it was asked for and the server gives one. */
  logprob?: number | undefined;
}

export interface ServerModel {
  name: string;
  digest?: string | undefined;
}

/** What a server says about the time that a call spent loading its model. */
export interface Loading {
  loadMs?: number | undefined;
}

export interface Embedded extends Loading {
  vectors: number[][];
  tokensIn?: number | undefined;
}

/** A model server. Each method fails with a `ModelFault`. */
export interface ModelServer {
  /** Its address or its name, without any credentials. */
  label: string;
  /** Where it is, more exactly than its label says. */
  address?: string | undefined;
  /** Set if it speaks Ollama's protocol, so that scripts can call it too. */
  ollamaUrl?: string | undefined;
  chat(call: ChatCall, signal: AbortSignal, onText: (textSoFar: string) => void): Promise<ChatAnswer>;
  embed(model: string, texts: string[], signal: AbortSignal, request?: RequestChanges): Promise<Embedded>;
  models(signal: AbortSignal): Promise<ServerModel[]>;
  /** Whether a model that `listed` lacks is worth one call to find out. Some servers answer to any name. */
  mayHaveUnlisted?(listed: ServerModel[], isForVectors: boolean): boolean;
  /** The models for the roles that the user has not named. */
  usualModels?: ModelChanges | undefined;
  /** What is known to go wrong in the release that it runs. */
  caveat?(signal: AbortSignal): Promise<string | undefined>;
  /** What to do when the server cannot be reached. */
  howToStart: string;
  /** What to do when the server refuses the key, or wants one. */
  howToAuthorize?: string | undefined;
  /** What to do when the server lacks a model. */
  howToInstall(model: string): string;
}

/** A call that gave no usable answer. `kind` is what the summary counts it as, such as `timeout` or `http_503`. */
export class ModelFault extends Error {
  override name = "ModelFault";

  /** `waitMs` is how long the server has asked to be left alone. */
  constructor(
    readonly kind: string,
    message: string,
    readonly waitMs?: number,
  ) {
    super(message);
  }
}

/** A fault that is not to be tried again. */
export class FinalFault extends ModelFault {}
