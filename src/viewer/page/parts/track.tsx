// The slider of the timeline, with the days along it, and marks for talk and events.
import { useCall } from "../asking.js";
import { timeOf } from "../calendar.js";
import type { Playhead } from "../playhead.js";
import { counted, figure } from "../words.js";

const MARKS_REST_MS = 4000;
const MOST_LABELS = 6;
const SPACINGS_HOURS = [1, 3, 6, 12, 24];

function Marks({ playhead, placeOf }: { playhead: Playhead; placeOf: (tick: number) => string }) {
  const { pane } = playhead;
  const { live, curtain } = pane.frame.value!;
  const { data: marks = [] } = useCall("marks", { run: pane.run, curtain }, live && MARKS_REST_MS);
  const most = Math.max(1, ...marks.map(({ lines }) => lines));
  return marks.map(({ tick, lines, events }) => (
    <span
      key={tick}
      class={`mark ${lines > 0 ? "talk" : ""}`}
      style={{ left: placeOf(tick), "--size": lines > 0 ? lines / most : 0 }}
      title={`${timeOf(pane.setting.value!, tick) ?? `tick ${figure(tick)}`}: ${[lines > 0 && counted(lines, "line"), events > 0 && counted(events, "event")].filter(Boolean).join(", ")}`}
      onClick={() => playhead.seekEndOf(tick)}
    />
  ));
}

export function Track({ playhead }: { playhead: Playhead }) {
  const [{ tick, pane }, setting] = [playhead, playhead.pane.setting.value];
  const { first = 0, last = 0 } = pane.frame.value ?? {};
  const shareOf = (at: number): number => (last > first ? (at - first) / (last - first) : 0);
  const placeOf = (at: number): string => `${100 * shareOf(at)}%`;
  const { day_ticks = 0, first_midnight = 0 } = setting?.world.calendar ?? {};
  const hours = (24 * (last - first)) / day_ticks;
  const spacing =
    SPACINGS_HOURS.find((each) => hours / each <= MOST_LABELS) ?? 24 * Math.ceil(hours / 24 / MOST_LABELS);
  const ticksApart = (spacing * day_ticks) / 24;
  const from = Math.ceil((first - first_midnight) / ticksApart);
  const count = day_ticks > 0 ? Math.floor((last - first_midnight) / ticksApart) - from + 1 : 0;
  const labelled = Array.from({ length: count }, (_, i) => (from + i) * spacing);
  return (
    <div class="slider">
      <div class="marks" aria-hidden>
        {setting && <Marks playhead={playhead} placeOf={placeOf} />}
      </div>
      <input
        type="range"
        aria-label="Tick"
        aria-valuetext={setting && timeOf(setting, tick)}
        min={first}
        max={last}
        value={tick}
        style={{ "--share": shareOf(tick) }}
        onInput={(event) => playhead.seek(event.currentTarget.valueAsNumber)}
      />
      <div class="hours" aria-hidden>
        {labelled.map((hour) => (
          <span
            key={hour}
            class={hour % 24 === 0 ? "day" : ""}
            style={{ left: placeOf(first_midnight + (hour * day_ticks) / 24) }}
          >
            {hour % 24 === 0 ? `Day ${hour / 24 + 1}` : `${hour % 24}:00`}
          </span>
        ))}
      </div>
    </div>
  );
}
