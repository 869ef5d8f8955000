// Says why a world is not doing what it might be expected to, so that it never merely looks frozen.
import { CircleAlert, History, Flag, Hourglass, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { isColour } from "../colours.js";
import { endingOf } from "../labels.js";
import type { Pane } from "../pane.js";
import type { Playhead } from "../playhead.js";
import type { Liveness } from "../protocol.js";
import { counted, figure, sentence } from "../words.js";

interface NoticeProps {
  icon: LucideIcon;
  tone: "bad" | "warn" | "";
  title: string;
  children?: ComponentChildren;
}

function Notice({ icon: Icon, tone, title, children }: NoticeProps) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon size={16} />
      <div>
        <strong>{title}</strong> {children}
      </div>
    </div>
  );
}

const CAUSES: [kind: RegExp, title: string][] = [
  [/^malformed$/, "The model’s answers cannot be read."],
  [/^late$/, "Answers come too late to be used. Lower the speed."],
  [/^(http_404|model)/, "The server does not have that model."],
  [/^http_40[13]$/, "The server refuses the key."],
  [/^http_429$/, "The server asks for fewer calls."],
  [/^(unreachable|timeout|dropped|http_)/, "The model server is not answering."],
  [/^/, "A mind is failing."],
];
/** One answer that is out of form is no news. */
const LEAST_UNUSABLE = 2;

function Failing({ fault, tick }: { fault: NonNullable<Liveness["fault"]>; tick: number }) {
  const { kind, count, message, retryAt, isRetrying } = fault;
  if (/^(malformed|late)$/.test(kind) && count < LEAST_UNUSABLE) return null;
  const next = isRetrying
    ? "It is being asked again now."
    : retryAt > tick
      ? `It is asked again at tick ${figure(retryAt)}.`
      : "It is asked again when a body is next due.";
  return (
    <Notice icon={TriangleAlert} tone="bad" title={CAUSES.find(([kinds]) => kinds.test(kind))![1]}>
      {counted(count, "request")} in a row failed, and bodies keep to their habits meanwhile. {next}
      <p class="message">{sentence(message)}</p>
    </Notice>
  );
}

export function Notices({ pane, playhead }: { pane: Pane; playhead: Playhead | undefined }) {
  const {
    trouble,
    failure,
    obstacle,
    live,
    isPresent,
    outcome,
    cuts = [],
    tick = 0,
    first = 0,
    last = 0,
  } = pane.frame.value ?? {};
  const { kinds = [], fields = [], affordances = [], items = [] } = pane.setting.value?.looks ?? {};
  const miscoloured = [...kinds, ...fields, ...affordances, ...items].find(
    ({ colour }) => colour !== undefined && !isColour(colour),
  );
  const replay = playhead && (
    <button type="button" class="link" onClick={() => playhead.replayFrom(first)}>
      Watch from the start
    </button>
  );
  return (
    <div class="notices">
      {pane.error.value && (
        <Notice icon={CircleAlert} tone="bad" title="This cannot be shown.">
          {sentence(pane.error.value)}
        </Notice>
      )}
      {trouble && (
        <Notice
          icon={CircleAlert}
          tone="bad"
          title={trouble.isFatal ? "The run has stopped." : "The saved file was refused."}
        >
          {trouble.isFatal && "Mend the file and save it to go on."}
          <p class="message">{trouble.message}</p>
          {trouble.excerpt.length > 0 && (
            <pre class="excerpt">
              {trouble.excerpt.map(({ line, text }) => (
                <span key={line} data-line={line} aria-current={line === trouble.line}>
                  {text}
                </span>
              ))}
            </pre>
          )}
        </Notice>
      )}
      {failure !== undefined && (
        <Notice icon={CircleAlert} tone="bad" title="An error stopped this run.">
          It is stored up to tick {figure(last)}. A fork goes on from there, and can be paused and stepped.
          <p class="message">{failure}</p>
        </Notice>
      )}
      {obstacle !== undefined && (
        <Notice icon={History} tone="" title="Going back in this run is slow.">
          No snapshot can hold it, so it is replayed from its start.
          <p class="message">{obstacle}</p>
        </Notice>
      )}
      {live?.fault && <Failing fault={live.fault} tick={last} />}
      {cuts.length > 0 && (
        <Notice icon={History} tone="" title="This page holds part of the run:">
          {cuts.join(", and ")}.
        </Notice>
      )}
      {live?.awaited && !live.fault && (
        <Notice
          icon={Hourglass}
          tone="warn"
          title={live.awaited.holdsWorld ? "The world is waiting for a mind." : "A mind is slow to answer."}
        >
          <bdi>{live.awaited.name}</bdi> was asked {live.awaited.seconds} s ago.
        </Notice>
      )}
      {live?.isBraked && (
        <Notice icon={Hourglass} tone="warn" title="No mind is being asked.">
          The world outran its answers. The asking starts again at a lower speed.
        </Notice>
      )}
      {miscoloured && (
        <Notice icon={TriangleAlert} tone="warn" title={`“${miscoloured.colour}” is not a colour.`}>
          Give {miscoloured.name} a CSS colour, such as "#3f9a52" or "teal".
        </Notice>
      )}
      {outcome !== undefined && (
        <Notice icon={Flag} tone="" title={endingOf(pane.setting.value!, outcome)}>
          {replay}
        </Notice>
      )}
      {isPresent && tick > (live?.tapeEnd ?? Infinity) && (
        <Notice icon={Flag} tone="" title={`The recording ended at tick ${live!.tapeEnd}.`}>
          Everyone now keeps to habit. {replay}
        </Notice>
      )}
    </div>
  );
}
