// What came of a decision, as the engine traced it, up to the tick on show.
import { Section, Tag } from "../parts/controls.js";
import type { Playhead } from "../playhead.js";
import type { Decision } from "../protocol.js";
import { change } from "../route.js";
import { figure, sentence } from "../words.js";
import { Step, Tick } from "./rows.js";

type Trace = NonNullable<Decision["trace"]>;

const ENDINGS = {
  done: ["good", "finished"],
  refused: ["bad", "refused when due"],
  cut: ["warn", "cut short"],
  died: ["bad", "ended by its death"],
} as const;

/** A plan is replaced before its tick runs, and a step ends during one, and so shows after it. */
function asOf({ steps, replaced }: Trace, tick: number) {
  const isReplaced = replaced !== undefined && replaced.tick <= tick;
  const shown = steps.map(({ begun = Infinity, ended = Infinity, how, why, events }) => {
    const hasEnded = ended < tick || (how === "cut" && isReplaced && ended <= tick);
    return {
      hasBegun: begun < tick,
      how: hasEnded ? how : undefined,
      why,
      events: events.filter((event) => event.tick < tick),
    };
  });
  const isOver = isReplaced || shown.some(({ how }) => how === "refused" || how === "died");
  const wasLost = isReplaced && steps.some(({ how }) => how !== "done");
  return { steps: shown, isOver, replaced: wasLost ? replaced : undefined };
}

function Steps({ row, trace, playhead }: { row: Decision; trace: Trace; playhead: Playhead }) {
  const { steps, isOver, replaced } = asOf(trace, playhead.pane.frame.value!.tick);
  const lost =
    replaced &&
    `${replaced.is_by_world ? "The world’s code" : "Another plan"} took its place at tick ${figure(replaced.tick)}`;
  return (
    <>
      <ol class="aftermath">
        {steps.map(({ hasBegun, how, why, events }, i) => (
          <li key={i}>
            <p class="line">
              <span class="grow">{row.steps[i] && <Step step={row.steps[i]} />}</span>
              <Tag tone={how ? ENDINGS[how][0] : hasBegun ? "accent" : ""}>
                {how ? ENDINGS[how][1] : hasBegun ? "under way" : isOver ? "never begun" : "to come"}
              </Tag>
            </p>
            {how && why !== undefined && <p class="error">{sentence(why)}</p>}
            {events.map(({ tick, text }, k) => (
              <p key={k} class="memory">
                <Tick tick={tick} playhead={playhead} />
                <span class="grow" dir="auto">
                  {text}
                </span>
              </p>
            ))}
          </li>
        ))}
      </ol>
      {lost && row.successor === undefined && <p class="faint">{lost}</p>}
      {lost && row.successor !== undefined && (
        <button type="button" class="link" onClick={() => change({ decision: String(row.successor) })}>
          {lost}
        </button>
      )}
    </>
  );
}

export function Aftermath({ row, playhead }: { row: Decision; playhead: Playhead }) {
  const { ok, kind, gives, trace } = row;
  const ending = [
    kind === "step" && "The body gave up the routine or plan that this was part of.",
    !ok && "Nothing: the body went on as it was.",
    gives === "data" && "The body keeps this in mind. It is not a step.",
    gives === "statements" && "Each became a row of its memory.",
    !trace && "It has gone into the body’s mailbox.",
  ].find(Boolean);
  return (
    <Section title="What came of it">
      {ending ? <p class="faint">{ending}</p> : <Steps row={row} trace={trace!} playhead={playhead} />}
    </Section>
  );
}
