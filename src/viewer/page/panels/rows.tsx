// The rows that several panels list: steps, decisions and memories.
import type { RenderableProps } from "preact";
import { timeOf } from "../calendar.js";
import type { Pane } from "../pane.js";
import { Avatar, Tag } from "../parts/controls.js";
import type { Playhead } from "../playhead.js";
import type { Brief, Memory, StepText } from "../protocol.js";
import { change } from "../route.js";
import { figure } from "../words.js";

/** The seam's checks in their order, each with what it asks. */
export const CHECKS = [
  ["shape", "Is it well formed?"],
  ["vocabulary", "Are these verbs its own?"],
  ["grounding", "Could it see what it names?"],
  ["law", "Does the law allow it?"],
  ["reach", "Can it be done from here?"],
  ["freshness", "Did it land in time?"],
] as const;

const JOBS = new Map([
  ["line", "reply"],
  ["retell", "retelling"],
  ["greet", "greeting"],
  ["reflect", "reflection"],
  ["direct", "direct step"],
  ["step", "step that came due"],
  ["catch-up", "catching up"],
]);

/** What a request was for. A world's own job goes by its name. */
export const jobName = (job: string): string => JOBS.get(job) ?? job.replaceAll("_", " ");

export function Step({ step: { verb, args } }: { step: StepText }) {
  return (
    <span class="step">
      <code>{verb}</code>
      {args.map(([name, text]) => (
        <span key={name}>
          {" "}
          {name && <span class="faint">{name} </span>}
          <bdi>{text}</bdi>
        </span>
      ))}
    </span>
  );
}

export const Verdict = ({ ok, check }: Pick<Brief, "ok" | "check">) =>
  ok ? <Tag tone="good">accepted</Tag> : <Tag tone="bad">refused: {check}</Tag>;

export function Decisions({ pane, rows }: { pane: Pane; rows: Brief[] }) {
  return (
    <ul class="rows">
      {rows.map((row) => (
        <li key={row.id}>
          <button type="button" onClick={() => change({ tab: "decisions", decision: String(row.id) })}>
            <Avatar name={row.name} colour={pane.colourOf(row.body)} />
            <span class="grow">
              <span class="line">
                <strong>{row.name}</strong>
                <span class="faint grow">
                  {jobName(row.kind)} · {figure(row.tick)}
                </span>
                <Verdict {...row} />
              </span>
              <span class="steps">
                {row.steps.map((step, i) => (
                  <Step key={i} step={step} />
                ))}
                {row.lines.length > 0 && <bdi class="step">{row.lines.join(" · ")}</bdi>}
              </span>
            </span>
          </button>
        </li>
      ))}
    </ul>
  );
}

export function Tick({ tick, playhead }: { tick: number; playhead: Playhead }) {
  const time = timeOf(playhead.pane.setting.value!, tick);
  return (
    <button
      type="button"
      class="tick"
      title={`Go to tick ${figure(tick)}${time ? ` (${time})` : ""}`}
      onClick={() => playhead.seekEndOf(tick)}
    >
      {figure(tick)}
    </button>
  );
}

export function MemoryRow({ row, playhead, children }: RenderableProps<{ row: Memory; playhead: Playhead }>) {
  return (
    <li class="memory">
      <Tick tick={row.tick} playhead={playhead} />
      <div class="grow">
        <p dir="auto">{row.text}</p>
        {children ?? (
          <small>
            {row.kind} · weight {row.weight}
          </small>
        )}
      </div>
    </li>
  );
}
