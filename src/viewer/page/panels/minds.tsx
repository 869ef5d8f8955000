import type { Minds as Report } from "../protocol.js";
import { usePanel } from "../asking.js";
import type { Pane } from "../pane.js";
import { Avatar, Bar, Empty, Facts, Pending, Section } from "../parts/controls.js";
import { showBody } from "../route.js";
import { counted, figure } from "../words.js";
import { CHECKS, jobName } from "./rows.js";
import type { PanelProps } from "./side.js";

const MOST_QUEUED = 8;

type Asking = NonNullable<Report["asking"]>;

function Waiters({ pane, list, tick }: { pane: Pane; list: Asking["queue"]; tick: number }) {
  return (
    <ul class="rows tight">
      {list.map(({ body, name, job, since }) => (
        <li key={`${body} ${job}`}>
          <button type="button" onClick={() => showBody(body, name)}>
            <Avatar name={name} colour={pane.colourOf(body)} />
            <span class="grow">
              <strong>{name}</strong> <span class="faint">{jobName(job)}</span>
            </span>
            <span class="faint">{counted(tick - since, "tick")}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

function Requests({ pane, asking, tick, isReplay }: { pane: Pane; asking: Asking; tick: number; isReplay: boolean }) {
  const { counts, inFlight, queue, queued, models, minds } = asking;
  const failed = counts.faults.reduce((sum, [, count]) => sum + count, 0);
  const tiles = {
    asked: counts.requests,
    landed: counts.landings,
    dropped: counts.drops,
    faults: failed,
    "tokens in": counts.tokensIn,
    "tokens out": counts.tokensOut,
  };
  const facts = [
    ["Answers", isReplay && "from a tape"],
    ["Lines", models?.hero.name],
    ["Plans", models?.small.name],
    ["Vectors", models?.embedding?.name],
    ["Minds", minds.join(", ")],
    ["Faults", counts.faults.map(([kind, count]) => `${kind} ${figure(count)}`).join(", ")],
  ];
  return (
    <>
      <dl class="tiles">
        {Object.entries(tiles).map(([name, value]) => (
          <div key={name} class={name === "faults" && value > 0 ? "bad" : ""}>
            <dt>{name}</dt>
            <dd>{figure(value)}</dd>
          </div>
        ))}
      </dl>
      <Facts of={facts} />
      <Section title="In flight" aside={asking.isPaused ? "the asking is paused" : figure(inFlight.length)}>
        {inFlight.length === 0 ? (
          <p class="faint idle">No mind is thinking.</p>
        ) : (
          <Waiters pane={pane} list={inFlight} tick={tick} />
        )}
      </Section>
      <Section title="Queue" aside={figure(queued)}>
        {queued === 0 ? (
          <p class="faint idle">No one is waiting.</p>
        ) : (
          <Waiters pane={pane} list={queue.slice(0, MOST_QUEUED)} tick={tick} />
        )}
        {queued > MOST_QUEUED && <small>and {figure(queued - MOST_QUEUED)} more, on their habits meanwhile</small>}
      </Section>
    </>
  );
}

export function Minds({ pane }: PanelProps) {
  const answer = usePanel(pane, "minds", {});
  if (!answer.data) return <Pending answer={answer} />;
  const { asking, accepted, refused, tick, isReplay } = answer.data;
  const total = Object.values(refused).reduce((sum, count) => sum + count, 0);
  return (
    <>
      {asking ? (
        <Requests pane={pane} asking={asking} tick={tick} isReplay={isReplay} />
      ) : (
        <Empty>
          No mind is attached, so every body keeps to its habit. Restart with the model server, or with{" "}
          <code>--live</code>.
        </Empty>
      )}
      <Section title="Refusals by check" aside={`${figure(total)} of ${counted(total + accepted, "proposal")}`}>
        {CHECKS.map(([check, asks]) => (
          <div key={check} class="measure" title={asks}>
            <span>{check}</span>
            <Bar share={(refused[check] ?? 0) / total} tone="bad" />
            <span>{figure(refused[check] ?? 0)}</span>
          </div>
        ))}
      </Section>
    </>
  );
}
