import type { PanelProps } from "./side.js";

export const Life = (_: PanelProps & { id: number }) => null;
