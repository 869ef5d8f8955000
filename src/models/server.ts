// What a model server is asked, and what it answers.

/** No call is this large, and sums of such counts stay exact. */
export const MOST_TOKENS = 2 ** 31;

export interface Usage {
  tokensIn: number;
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
  messages: Message[];
  /** The JSON schema that constrains the answer. Without one, it is prose. */
  schema: object | undefined;
  maxTokens: number;
  contextTokens: number;
  temperature: number;
  seed: number;
  /** Asks for the answer's `logprob`. */
  withLogprob?: boolean | undefined;
}

/** A server that has no count of tokens gives 0. */
export interface ChatAnswer extends Usage {
  text: string;
  /** Whether the answer ran into `maxTokens`. */
  cut: boolean;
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

/** A model server. Each method fails with a `ModelFault`. */
export interface ModelServer {
  /** Its address, without any credentials. */
  label: string;
  /** Set if it speaks Ollama's protocol, so that scripts can call it too. */
  ollamaUrl?: string | undefined;
  chat(call: ChatCall, signal: AbortSignal, onText: (textSoFar: string) => void): Promise<ChatAnswer & Loading>;
  embed(model: string, texts: string[], signal: AbortSignal): Promise<{ vectors: number[][] } & Loading>;
  models(signal: AbortSignal): Promise<ServerModel[]>;
  /** What to do when the server cannot be reached. */
  howToStart: string;
  /** What to do when the server lacks a model. */
  howToInstall(model: string): string;
}

/** A call that gave no usable answer. `kind` is what the summary counts it as, such as `timeout` or `http_503`. */
export class ModelFault extends Error {
  override name = "ModelFault";

  constructor(
    readonly kind: string,
    message: string,
  ) {
    super(message);
  }
}

/** A fault that is not to be tried again. */
export class FinalFault extends ModelFault {}
