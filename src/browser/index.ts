// `moonvale/browser`: worlds, tapes, model servers and the page's own minds, with nothing from Node. It is bundled by Vite.
export { Console, type ConsoleOptions } from "../console/console.js";
export { Narrator, type NarratorOptions } from "../console/narrator.js";
export { MoonvaleError, UsageError } from "../errors.js";
export { LimitError, LuaError } from "../runtime/lua-error.js";
export type { BodyView, Reading, Step, Verdict, WorldEvent } from "../protocol/world-messages.js";
export type { MindFunction as Mind, MindRequest, MindTools, Spend } from "../minds/mind.js";
export type { LedgerRow } from "../minds/ledger.js";
export type { MemoryRow } from "../minds/memory.js";
export { QueryFailed } from "../run/queries.js";
export type { Run } from "../run/run.js";
export { TapeMismatch } from "../models/call.js";
export type { World } from "./files.js";
export { found, type FoundOptions } from "./found.js";
export { ollama, openai, service } from "./servers.js";
export { ModelFault, type ModelServer } from "../models/server.js";
export { MindFailed } from "../minds/source.js";
