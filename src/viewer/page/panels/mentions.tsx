// A moment or a person, mentioned in a panel, that leads there. Ticks are days and hours where there is a clock.
import type { Pane } from "../pane.js";
import type { Playhead } from "../playhead.js";
import type { Setting } from "../protocol.js";
import { showBody } from "../route.js";
import { figure } from "../words.js";
import type { Person } from "./life-types.js";

type Calendar = NonNullable<Setting["world"]["calendar"]>;

const minutesOf = ({ day_ticks, first_midnight }: Calendar, tick: number): number =>
  Math.floor(((tick - first_midnight) * 1440) / day_ticks);

export function hourText(calendar: Calendar, tick: number): string {
  const minutes = minutesOf(calendar, tick) % 1440;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
}

export function timeText(pane: Pane, tick: number): string {
  const { calendar } = pane.setting.value!.world;
  if (!calendar || tick < calendar.first_midnight) return `tick ${figure(tick)}`;
  return `day ${Math.floor(minutesOf(calendar, tick) / 1440) + 1}, ${hourText(calendar, tick)}`;
}

/** What happens during a tick shows in the picture after it. */
export const goTo = (playhead: Playhead, tick: number): void => playhead.seek(tick + 1);

export function When({ tick, pane, playhead }: { tick: number; pane: Pane; playhead: Playhead }) {
  return (
    <button type="button" class="tick" title="Go to this moment" onClick={() => goTo(playhead, tick)}>
      {timeText(pane, tick)}
    </button>
  );
}

/** Whom a conversation was with. */
export const company = (others: Person[]): string =>
  others.length > 0 ? `With ${others.map(({ name }) => name).join(" and ")}` : "To all";

export const Name = ({ of: { id, name } }: { of: Person }) => (
  <button type="button" class="name" onClick={() => showBody(id, name)}>
    <bdi>{name}</bdi>
  </button>
);
