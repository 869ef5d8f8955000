// The page's calls on a character's life, and on how news has travelled.
import type { OpenRuns } from "./open-runs.js";

export const lives = (_openRuns: OpenRuns) => ({});
