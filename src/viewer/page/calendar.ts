// Ticks as days and hours, in a world that has a clock.
import type { Setting } from "./protocol.js";

type Calendar = NonNullable<Setting["world"]["calendar"]>;

const minutesOf = ({ day_ticks, first_midnight }: Calendar, tick: number): number =>
  Math.floor(((tick - first_midnight) * 1440) / day_ticks);

export function hourText(calendar: Calendar, tick: number): string {
  const minutes = minutesOf(calendar, tick) % 1440;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
}

/** Such as "day 2, 18:16". */
export function timeOf({ world: { calendar } }: Setting, tick: number): string | undefined {
  if (!calendar || tick < calendar.first_midnight) return undefined;
  return `day ${Math.floor(minutesOf(calendar, tick) / 1440) + 1}, ${hourText(calendar, tick)}`;
}
