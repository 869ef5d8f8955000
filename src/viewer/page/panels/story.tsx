import { usePanel } from "../asking.js";
import { Avatar, Empty, Facts, Pending, Section } from "../parts/controls.js";
import { showBody } from "../route.js";
import { paramsText } from "../words.js";
import { Tick } from "./rows.js";
import type { PanelProps } from "./side.js";

export function Story({ pane, playhead }: PanelProps) {
  const [answer, { world }] = [usePanel(pane, "story", {}), pane.setting.value!];
  const given = Object.fromEntries(
    world.params.filter(({ value }) => value !== undefined).map(({ name, value }) => [name, value]),
  );
  const clauses = world.law.map((clause, i) => <p key={i}>{`${i + 1}. ${clause}`}</p>);
  const facts = [
    ["Space", world.space],
    ["Pace", `${world.hz} ticks a second`],
    ["Parameters", paramsText(given) || "none"],
    ["Verbs", world.verbs.map(({ name }) => name).join(", ") || "none"],
    ["Law", clauses.length > 0 ? clauses : "none"],
  ];
  return (
    <>
      <details class="about">
        <summary>{world.what ?? `About ${world.name}`}</summary>
        <Facts of={facts} />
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
                    <button type="button" class="name" onClick={() => showBody(speech.by)}>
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
