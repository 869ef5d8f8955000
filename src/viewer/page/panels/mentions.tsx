// A moment or a person, mentioned in a panel, that leads there. Ticks are days and hours where there is a clock.
import { timeOf } from "../calendar.js";
import type { Pane } from "../pane.js";
import type { Playhead } from "../playhead.js";
import { showBody } from "../route.js";
import { figure } from "../words.js";
import type { Person } from "./life-types.js";

export const timeText = (pane: Pane, tick: number): string =>
  timeOf(pane.setting.value!, tick) ?? `tick ${figure(tick)}`;

export function When({ tick, pane, playhead }: { tick: number; pane: Pane; playhead: Playhead }) {
  return (
    <button type="button" class="tick" title="Go to this moment" onClick={() => playhead.seekEndOf(tick)}>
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
