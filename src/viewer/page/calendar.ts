import type { Setting } from "./protocol.js";

/** Such as "Day 2, 18:16", in a world that has a clock. */
export function timeOf({ world: { calendar } }: Setting, tick: number): string | undefined {
  if (!calendar) return undefined;
  const minutes = Math.floor(((tick - calendar.first_midnight) * 1440) / calendar.day_ticks);
  const clock = [Math.floor(minutes / 60) % 24, minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
  return `Day ${Math.floor(minutes / 1440) + 1}, ${clock}`;
}
