export type { Layout, TokenGroup, TokenType } from "../../protocol/observations/layout.js";
export { flatten } from "../../protocol/observations/tokens.js";
export type { Environment } from "./environment.js";
export { openEnvironment } from "./open.js";
export type { Batch, EnvironmentOptions, EnvironmentSpec, Episode } from "./types.js";
export { serveEnvironment } from "./serve.js";
