export type { Layout, TokenGroup, TokenType } from "../../lua/observing/layout.js";
export { flatten } from "../../lua/observing/tokens.js";
export type { Environment } from "./environment.js";
export { openEnvironment } from "./open.js";
export type { Batch, EnvironmentOptions, EnvironmentSpec, Episode } from "./types.js";
export { serveEnvironment } from "./serve.js";
