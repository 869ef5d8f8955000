import { useState } from "preact/hooks";
import { usePanel } from "../asking.js";
import { Avatar, Back, Bar, Empty, Facts, Pending, SearchBox, Section, Tag } from "../parts/controls.js";
import type { Figure } from "../protocol.js";
import { change, showBody } from "../route.js";
import { counted, figure as figureText } from "../words.js";
import { Life } from "./life.js";
import { Decisions, MemoryRow, Step } from "./rows.js";
import type { PanelProps } from "./side.js";
import { Tracks } from "./tracks.js";

export function Bodies({ pane }: PanelProps) {
  const [search, setSearch] = useState("");
  const answer = usePanel(pane, "roster", { search });
  const { figures, total = 0 } = answer.data ?? {};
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
              <button type="button" onClick={() => showBody(id)}>
                <Avatar name={name} colour={pane.colourOf(id, kind, name)} />
                <span class="grow">
                  <strong>{name}</strong>
                  <small>{[profile ?? kind, doing?.verb].filter(Boolean).join(" · ")}</small>
                </span>
                {!alive && <Tag>{has_left ? "left" : "dead"}</Tag>}
                {alive && lowest && (
                  <span class="gauge">
                    <small>{lowest.name}</small>
                    <Bar share={lowest.share!} />
                  </span>
                )}
              </button>
            </li>
          );
        })}
      </ul>
      {figures && total > figures.length && (
        <Empty>and {figureText(total - figures.length)} more, which a search finds</Empty>
      )}
    </>
  );
}

function Standing({ figure }: { figure: Figure }) {
  const { persona, driver, profile, at, where, place, networks, holds, effects, state, doing, plan, alive } = figure;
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
      {alive && (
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
  const [search, setSearch] = useState("");
  const answer = usePanel(pane, "dossier", { body: id, search });
  const back = <Back onClick={() => change({ body: undefined })}>All bodies</Back>;
  if (!answer.data) return [back, <Pending answer={answer} />];
  const { figure, name, memories, found, total, decisions } = answer.data;
  return [
    back,
    <>
      <header class="heading">
        <Avatar name={name} colour={pane.colourOf(id, figure?.kind, name)} />
        <div class="grow">
          <h2>{name}</h2>
          <small>{[figure?.kind, figure?.called && `known as ${figure.called}`].filter(Boolean).join(", ")}</small>
        </div>
        {figure && !figure.alive && <Tag>{figure.has_left ? "left" : "dead"}</Tag>}
      </header>
      {figure ? <Standing figure={figure} /> : <Empty>It is not in the world at this tick.</Empty>}
      {figure && <Life pane={pane} playhead={playhead} id={id} />}
      <Tracks playhead={playhead} body={id} />
      {decisions.length > 0 && (
        <Section title="Latest decisions">
          <Decisions pane={pane} rows={decisions} />
        </Section>
      )}
      <Section
        title="Memory"
        aside={search ? `${figureText(found)} of ${counted(total, "row")}` : counted(total, "row")}
      >
        {total > 0 && <SearchBox label="Search its memory" value={search} onInput={setSearch} />}
        {memories.length === 0 && (
          <Empty>{total === 0 ? "It has written nothing down." : "No row has those words."}</Empty>
        )}
        <ol>
          {memories.map((row) => (
            <MemoryRow key={row.id} row={row} playhead={playhead} />
          ))}
        </ol>
        {found > memories.length && (
          <Empty>and {figureText(found - memories.length)} older, which a search finds</Empty>
        )}
      </Section>
    </>,
  ];
}
