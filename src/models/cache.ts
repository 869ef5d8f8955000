// What a run needs of wherever answers and vectors are kept between runs. src/host/stored/cache.ts is the usual place.
import type { ChatAnswer, ChatCall } from "./server.js";

/** `model` is all that decides a model's answers, beside what it is asked. */
export interface Cache {
  /** Gives an earlier answer to the call if there is one, and otherwise asks and keeps that. */
  answer(model: string, call: ChatCall, ask: () => Promise<ChatAnswer>): Promise<ChatAnswer>;
  /** An answer that could not be read may be the fault of a server that will be mended. */
  forget(model: string, call: ChatCall): Promise<void>;
  vectors(model: string, texts: string[]): Promise<(Float32Array | undefined)[]>;
  keepVectors(model: string, vectors: [text: string, vector: Float32Array][]): Promise<void>;
}
