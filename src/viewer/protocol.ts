// The types that the page shares with the server.
export type { Brief, Decision } from "./decisions.js";
export type { Exported } from "./export.js";
export type { Frame, Liveness, Picture, Seated, Setting } from "./frame.js";
export type { Methods } from "./methods.js";
export type { Minds } from "./panels.js";
export type { At } from "./open-runs.js";
export type { Figure, Memory, StepText } from "./format.js";
