import { usePanel } from "../asking.js";
import { complaint, order } from "../link.js";
import { Avatar, Empty, Facts, Pending, SearchBox, Section } from "../parts/controls.js";
import type { Pane } from "../pane.js";
import { change, showBody } from "../route.js";
import { paramsText } from "../words.js";
import { Tick } from "./rows.js";
import { Pages, usePaging } from "./paging.js";
import type { PanelProps } from "./side.js";

async function explain({ run, frame }: Pane, by: number, said: number): Promise<void> {
  const { isPresent, tick } = frame.peek()!;
  const id = await order("behind", { run, tick: isPresent ? undefined : tick, by, said });
  if (id) change({ tab: "decisions", decision: String(id), before: undefined });
  else if (id === null)
    complaint.value = "No decision lies behind that line. It came from a habit, or from the world’s code.";
}

export function Story({ pane, playhead }: PanelProps) {
  const { search, setSearch, before } = usePaging("find");
  const [answer, { world }] = [usePanel(pane, "story", { search, before }), pane.setting.value!];
  const { curtain, live } = pane.frame.value!;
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
        <summary>{(!world.about && world.what) || `About ${world.name}`}</summary>
        <Facts of={facts} />
      </details>
      <Section title="What has happened" aside="newest first">
        <SearchBox label="Search the story" value={search} onInput={setSearch} />
        {!answer.data && <Pending answer={answer} />}
        {answer.data?.rows.length === 0 && (
          <Empty>
            {search
              ? "Nothing so far has those words."
              : "Nothing of note yet. Speech, and whatever else a witness would remember, appears here."}
          </Empty>
        )}
        <ol class="story">
          {answer.data?.rows.map(({ tick, text, speech, isNote }, i, all) => (
            <li key={isNote ? all.length - i : `${tick} ${text}`} class={speech ? "speech" : isNote ? "note" : ""}>
              {speech && <Avatar name={speech.name} colour={pane.colourOf(speech.by)} />}
              <div class="grow">
                {speech && (
                  <p>
                    <button type="button" class="name" onClick={() => showBody(speech.by, speech.name)}>
                      {speech.name}
                    </button>
                    {speech.to !== undefined && <span class="faint"> to {speech.to}</span>}
                    {(curtain !== "shut" || speech.by === live?.you) && (
                      <button type="button" class="link why" onClick={() => void explain(pane, speech.by, tick)}>
                        Why?
                      </button>
                    )}
                  </p>
                )}
                <p dir="auto">{speech?.words ?? text}</p>
              </div>
              <Tick tick={tick} playhead={playhead} />
            </li>
          ))}
        </ol>
        <Pages next={answer.data?.next} />
      </Section>
    </>
  );
}
