// A body's day as planned and as lived, side by side on one axis of hours.
import type { ComponentChildren } from "preact";
import { seriesColour } from "../colours.js";
import { Section } from "../parts/controls.js";
import type { Playhead } from "../playhead.js";
import type { LivedDay } from "./life-types.js";
import { hourText } from "../calendar.js";
import { company } from "./mentions.js";
import { Step } from "./rows.js";

/** The least height of an hour. One grows where its labels need the room. */
const HOUR_PX = 13;
const HOURS_PER_LABEL = 2;
const SOURCES = { usual: "Its usual day", today: "Chosen for today", appointment: "An appointment" };

/** The ticks at which the day's whole hours begin, each with its number. */
function hoursOf({ calendar: { day_ticks, first_midnight }, number, begins, ends }: LivedDay) {
  const midnight = first_midnight + (number - 1) * day_ticks;
  return Array.from({ length: 48 }, (_, hour) => ({
    hour,
    tick: midnight + Math.ceil((hour * day_ticks) / 24),
  })).filter(({ tick }) => tick >= begins && tick < ends);
}

const Doing = ({ what, place }: { what: string; place: string | undefined }) => (
  <>
    <bdi>{what}</bdi> {place !== undefined && <bdi class="faint">· {place}</bdi>}
  </>
);

interface Entry {
  tick: number;
  place?: string;
  label: ComponentChildren;
}

function entriesOf({ lived, errands }: LivedDay): Entry[] {
  const given = errands.map(({ tick, steps, more }) => ({
    tick,
    label: (
      <span class="steps">
        {steps.map((step, i) => (
          <Step key={i} step={step} />
        ))}
        {more > 0 && <span class="faint"> and {more} more</span>}
      </span>
    ),
  }));
  const begun = lived.map(({ tick, what, place }) => ({ tick, place, label: <Doing what={what} place={place} /> }));
  return [...given, ...begun].sort((a, b) => a.tick - b.tick);
}

export function Day({ day, playhead }: { day: LivedDay; playhead: Playhead }) {
  const { calendar, begins, ends, planned, talks, now } = day;
  const hours = hoursOf(day).filter(({ hour }) => hour % HOURS_PER_LABEL === 0);
  const entries = entriesOf(day);
  const ticks = [begins, ends, ...planned.flatMap(({ from, to }) => [from, to])];
  // Each line of the grid is a tick, so that what is level on the two sides is of the same moment.
  const marks = [...hours, ...entries, ...talks, now].map(({ tick }) => Math.max(begins, tick));
  const lines = [...new Set([...ticks, ...marks])].sort((a, b) => a - b);
  const heights = lines.slice(1).map((tick, i) => ((tick - lines[i]!) * 24 * HOUR_PX) / calendar.day_ticks);
  const lineOf = (tick: number): number => lines.indexOf(Math.max(begins, tick)) + 2;
  const rows = (from: number, to: number): string => `${lineOf(from)} / ${Math.max(lineOf(to), lineOf(from) + 1)}`;
  const places = [...new Set([...planned, ...day.lived].map(({ place }) => place))];
  const tint = (place: string | undefined) => place !== undefined && { "--tint": seriesColour(places.indexOf(place)) };
  const doing = now.others.length > 0 ? `talking with ${now.others.join(" and ")}` : now.what;
  return (
    <Section title={`Day ${day.number}`} aside={`a colour is a place${talks.length > 0 ? ", and a dot a talk" : ""}`}>
      <div
        class="lived-day"
        style={{ gridTemplateRows: `auto ${heights.map((px) => `minmax(${px}px, auto)`).join(" ")}` }}
      >
        {hours.map(({ tick }) => (
          <span key={tick} class="hour" aria-hidden style={{ gridRow: lineOf(tick) }}>
            {hourText(calendar, tick)}
          </span>
        ))}
        <h4 class="planned">Planned</h4>
        <ol aria-label="Planned">
          {planned.map(({ from, to, what, place, source }) => (
            <li
              key={from}
              class={`planned block ${source}`}
              title={`${SOURCES[source]}, ${hourText(calendar, from)} to ${hourText(calendar, to)}`}
              style={{ gridRow: rows(from, to), ...tint(place) }}
            >
              <time>{hourText(calendar, from)}</time> <Doing what={what} place={place} />
            </li>
          ))}
        </ol>
        <h4 class="lived">Lived</h4>
        <ol aria-label="Lived">
          {entries.map(({ tick, place, label }, i) => (
            <li
              key={i}
              class="lived block"
              style={{ gridRow: rows(tick, entries[i + 1]?.tick ?? now.tick), ...tint(place) }}
            >
              <button type="button" class="tick" title="Go to when it began" onClick={() => playhead.seekEndOf(tick)}>
                {hourText(calendar, tick)}
              </button>{" "}
              {label}
            </li>
          ))}
          <li class="lived now" style={{ gridRow: rows(now.tick, ends) }}>
            <strong>Now</strong> <Doing what={doing ?? ""} place={now.place} />
          </li>
        </ol>
        {talks.map(({ tick, others }, i) => {
          const label = `${hourText(calendar, tick)}: ${company(others)}`;
          return (
            <button
              key={i}
              type="button"
              class="talk"
              title={label}
              aria-label={label}
              style={{ gridRow: lineOf(tick) }}
              onClick={() => playhead.seekEndOf(tick)}
            />
          );
        })}
      </div>
    </Section>
  );
}
