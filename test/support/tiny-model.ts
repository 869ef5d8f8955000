// The model of scripts/tiny-model.mjs, whose weights are random, on a real Ollama.
import { ollama } from "../../src/index.js";
import { needs } from "./needs.js";

export const MODEL = "moonvale-tiny";
export const address = process.env.OLLAMA_HOST;

const listing = address ? ollama(address).models(AbortSignal.timeout(3000)) : undefined;
const listed = (await listing?.catch(() => [])) ?? [];

export const hasModel = listed.some(({ name }) => name === `${MODEL}:latest`);

/** A `test` that needs it. */
export const live = needs(`OLLAMA_HOST with ${MODEL}`, hasModel);
