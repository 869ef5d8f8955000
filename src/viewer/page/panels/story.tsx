import { usePanel } from "../asking.js";
import { Avatar, Empty, Pending, Section } from "../parts/controls.js";
import { change } from "../route.js";
import { paramsText } from "../words.js";
import { Tick } from "./rows.js";
import type { PanelProps } from "./side.js";

export function Story({ pane, playhead }: PanelProps) {
  const [answer, { world }] = [usePanel(pane, "story", {}), pane.setting.value!];
  const given = Object.fromEntries(
    world.params.filter(({ value }) => value !== undefined).map(({ name, value }) => [name, value]),
  );
  return (
    <>
      <details class="about">
        <summary>{world.what ?? `About ${world.name}`}</summary>
        <dl class="facts">
          <dt>Space</dt>
          <dd>{world.space}</dd>
          <dt>Pace</dt>
          <dd>{world.hz} ticks a second</dd>
          <dt>Parameters</dt>
          <dd>{paramsText(given) || "none"}</dd>
          <dt>Verbs</dt>
          <dd>{world.verbs.map(({ name }) => name).join(", ") || "none"}</dd>
          <dt>Law</dt>
          <dd>
            {world.law.map((clause, i) => (
              <p key={i}>
                {i + 1}. {clause}
              </p>
            ))}
            {world.law.length === 0 && "none"}
          </dd>
        </dl>
      </details>
      <Section title="What has happened" aside="newest first">
        {!answer.data && <Pending answer={answer} />}
        {answer.data?.length === 0 && (
          <Empty>Nothing of note yet. Speech, and whatever else a witness would remember, appears here.</Empty>
        )}
        <ol class="story">
          {answer.data?.map(({ tick, text, speech, isNote }, i, all) => (
            <li key={isNote ? all.length - i : `${tick} ${text}`} class={speech ? "speech" : isNote ? "note" : ""}>
              {speech && <Avatar name={speech.name} colour={pane.colourOf(speech.by)} />}
              <div class="grow">
                {speech && (
                  <p>
                    <button
                      type="button"
                      class="name"
                      onClick={() => change({ tab: "bodies", body: String(speech.by) })}
                    >
                      {speech.name}
                    </button>
                    {speech.to !== undefined && <span class="faint"> to {speech.to}</span>}
                  </p>
                )}
                <p dir="auto">{speech?.words ?? text}</p>
              </div>
              <Tick tick={tick} playhead={playhead} />
            </li>
          ))}
        </ol>
      </Section>
    </>
  );
}
