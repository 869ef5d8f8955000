import { useRef } from "preact/hooks";
import { usePanel } from "../asking.js";
import { labelOf, stateText } from "../labels.js";
import type { Pane } from "../pane.js";
import { Avatar, Back, Bar, Empty, Facts, Pending, SearchBox, Section, Tag } from "../parts/controls.js";
import type { Figure } from "../protocol.js";
import { change, showBody } from "../route.js";
import { counted, figure as figureText } from "../words.js";
import { Life } from "./life.js";
import { Decisions, MemoryRow, Step } from "./rows.js";
import { Pages, usePaging } from "./paging.js";
import type { PanelProps } from "./side.js";
import { Tracks } from "./tracks.js";

export function Bodies({ pane }: PanelProps) {
  const { search, setSearch, before } = usePaging("find");
  const answer = usePanel(pane, "roster", { search, before });
  const { rows: figures, next, total = 0 } = answer.data ?? {};
  return (
    <>
      <SearchBox label="Find a body" value={search} onInput={setSearch} />
      {!figures && <Pending answer={answer} />}
      {figures?.length === 0 && <Empty>{search ? "No body has that name." : "There is no one here."}</Empty>}
      <ul class="rows">
        {figures?.map(({ id, name, kind, alive, has_left, profile, doing, state }) => {
          const [lowest] = state.filter(({ share }) => share !== undefined).sort((a, b) => a.share! - b.share!);
          return (
            <li key={id} class={alive ? "" : "gone"}>
              <button type="button" onClick={() => showBody(id, name)}>
                <Avatar name={name} colour={pane.colourOf(id, kind, name)} />
                <span class="grow">
                  <strong>{name}</strong>
                  <small>{[profile ?? kind, doing?.verb].filter(Boolean).join(" · ")}</small>
                </span>
                {!alive && <Tag>{has_left ? "left" : "dead"}</Tag>}
                {alive && lowest && (
                  <span class="gauge">
                    <small>{labelOf(pane.setting.value!, "state", lowest.name).label}</small>
                    <Bar share={lowest.share!} />
                  </span>
                )}
              </button>
            </li>
          );
        })}
      </ul>
      {next !== undefined && <Empty>and {figureText(total - next)} more</Empty>}
      <Pages next={next} words={["First", "Next"]} />
    </>
  );
}

function Standing({ pane, figure }: { pane: Pane; figure: Figure }) {
  const { persona, driver, profile, at, where, place, networks, holds, effects, doing, plan, alive } = figure;
  const state = figure.state.map((each) => {
    const label = labelOf(pane.setting.value!, "state", each.name);
    return { ...each, name: label.label, text: stateText(pane, label, each.text) };
  });
  const meters = state.filter(({ share }) => share !== undefined);
  const facts = [
    ["Driven by", alive && driver],
    ["Law profile", profile],
    ["Standing at", where ?? at.map(figureText).join(", ")],
    ["In", place === where ? undefined : place],
    ...networks.map(({ name, names, count }) => [
      name,
      [...names, ...(count > names.length ? [`${count - names.length} more`] : [])].join(", "),
    ]),
    ["Holding", holds.join(", ")],
    ["Effects", effects.join(", ")],
    ...state.filter((each) => each.share === undefined && !each.hidden).map(({ name, text }) => [name, text]),
  ];
  const hidden = state.filter((each) => each.share === undefined && each.hidden);
  return (
    <>
      {persona && <blockquote dir="auto">{persona}</blockquote>}
      {meters.map(({ name, text, share }) => (
        <div
          key={name}
          class="measure"
          role="meter"
          aria-label={name}
          aria-valuemin={0}
          aria-valuemax={1}
          aria-valuenow={share}
          aria-valuetext={text}
        >
          <span>{name}</span>
          <Bar share={share!} />
          <span>{text}</span>
        </div>
      ))}
      <Facts of={facts} />
      {hidden.length > 0 && (
        <details>
          <summary>State that its mind is not told</summary>
          <Facts of={hidden.map(({ name, text }) => [name, text || "–"])} />
        </details>
      )}
      {alive && driver && (
        <Section title="Plan">
          <ol class="plan">
            <li>
              <small>now</small>
              <span class="grow">{doing ? <Step step={doing} /> : <span class="faint">nothing under way</span>}</span>
              {doing && <Tag tone={doing.isPlanned ? "accent" : ""}>{doing.isPlanned ? "planned" : "habit"}</Tag>}
            </li>
            {plan.map((step, i) => (
              <li key={i}>
                <small>then</small> <Step step={step} />
              </li>
            ))}
          </ol>
        </Section>
      )}
    </>
  );
}

export function Body({ id, pane, playhead }: PanelProps & { id: number }) {
  const { search, setSearch, before } = usePaging("recall");
  const answer = usePanel(pane, "dossier", { body: id, search, before });
  // A body with no name of its own is forgotten once it is gone, and should not change its name before your eyes.
  const lastSeen = useRef<Figure>();
  const back = (
    <Back onClick={() => change({ body: undefined, recall: undefined, before: undefined })}>All bodies</Back>
  );
  if (!answer.data) return [back, <Pending answer={answer} />];
  const { figure, memories, found, total, decisions } = answer.data;
  const { name, kind } = (lastSeen.current = figure ?? lastSeen.current) ?? { name: answer.data.name, kind: undefined };
  return [
    back,
    <>
      <header class="heading">
        <Avatar name={name} colour={pane.colourOf(id, kind, name)} />
        <div class="grow">
          <h2>{name}</h2>
          <small>{[kind, figure?.called && `known as ${figure.called}`].filter(Boolean).join(", ")}</small>
        </div>
        {figure && !figure.alive && <Tag>{figure.has_left ? "left" : "dead"}</Tag>}
      </header>
      {figure ? <Standing pane={pane} figure={figure} /> : <Empty>It is not in the world at this tick.</Empty>}
      {figure && memories && <Life pane={pane} playhead={playhead} id={id} />}
      {pane.frame.value?.curtain !== "shut" && <Tracks playhead={playhead} body={id} />}
      {decisions.length > 0 && (
        <Section title="Latest decisions">
          <Decisions pane={pane} rows={decisions} />
        </Section>
      )}
      {!memories && <Empty>Your seat knows no more of them.</Empty>}
      {memories && (
        <Section
          title="Memory"
          aside={search ? `${figureText(found)} of ${counted(total, "row")}` : counted(total, "row")}
        >
          {total > 0 && <SearchBox label="Search its memory" value={search} onInput={setSearch} />}
          {memories.rows.length === 0 && (
            <Empty>{total === 0 ? "It has written nothing down." : "No row has those words."}</Empty>
          )}
          <ol>
            {memories.rows.map((row) => (
              <MemoryRow key={row.id} row={row} playhead={playhead} />
            ))}
          </ol>
          <Pages next={memories.next} />
        </Section>
      )}
    </>,
  ];
}
