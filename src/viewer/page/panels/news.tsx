import type { PanelProps } from "./side.js";

export const News = (_: PanelProps) => null;
