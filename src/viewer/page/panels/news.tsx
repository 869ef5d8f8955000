// The news that bodies hold, and how one piece of it travelled.
import { useComputed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { usePanel } from "../asking.js";
import type { Pane } from "../pane.js";
import { Avatar, Back, Bar, Empty, Pending, Section } from "../parts/controls.js";
import { change, route } from "../route.js";
import "../styles/lives.css";
import { counted, figure } from "../words.js";
import type { Person, Spread, Telling } from "./life-types.js";
import { Name, timeText, When } from "./mentions.js";
import type { PanelProps } from "./side.js";

const PAGE = 60;
/** Deeper branches are indented no further, or a long chain would leave no room for its words. */
const MOST_INDENTS = 8;

/** The first of a list, and a button that shows more of it. */
function useMore<T>(list: T[]): [T[], ComponentChildren] {
  const [count, setCount] = useState(PAGE);
  const more = list.length > count && (
    <button type="button" class="link" onClick={() => setCount(count + PAGE)}>
      Show {figure(Math.min(PAGE, list.length - count))} more
    </button>
  );
  return [list.slice(0, count), more];
}

function Names({ of }: { of: Person[] }) {
  const [shown, more] = useMore(of);
  return (
    <>
      {shown.map((person, i) => [i > 0 && ", ", <Name key={person.id} of={person} />])} {more}
    </>
  );
}

function Pieces({ pane }: PanelProps) {
  const answer = usePanel(pane, "news", {});
  const [shown, more] = useMore(answer.data?.toSorted((a, b) => b.held_by - a.held_by) ?? []);
  if (!answer.data) return <Pending answer={answer} />;
  if (shown.length === 0)
    return <Empty>No one has any news. When bodies hold notes that they can pass on, this shows who told whom.</Empty>;
  const { alive } = pane.picture.value!.scene.bodies;
  return (
    <Section title="What is going round" aside="pick one to trace it">
      <ul class="rows">
        {shown.map(({ id, topic, text, held_by }) => (
          <li key={id}>
            <button type="button" onClick={() => change({ tab: "news", news: id })}>
              <span class="grow">
                <strong dir="auto">{topic}</strong>
                <small dir="auto">{text}</small>
              </span>
              <span class="gauge">
                <small>{counted(held_by, "knows", "know")}</small>
                <Bar share={held_by / alive} />
              </span>
            </button>
          </li>
        ))}
      </ul>
      {more}
    </Section>
  );
}

const hearersOf = ({ told, overheard }: Telling) => [...told, ...overheard];

/** Each telling under the one that gave its teller the news. Those under none are under `undefined`. */
function branchesOf(tellings: Telling[]): Map<Telling | undefined, Telling[]> {
  const heardIn = new Map(tellings.toReversed().flatMap((each) => hearersOf(each).map(({ id }) => [id, each])));
  const branches = new Map<Telling | undefined, Telling[]>();
  for (const telling of tellings) {
    const source = heardIn.get(telling.by.id);
    // A teller may have forgotten the news, and heard it again since.
    const parent = source && source !== telling && source.tick <= telling.tick ? source : undefined;
    branches.set(parent, [...(branches.get(parent) ?? []), telling]);
  }
  return branches;
}

interface BranchProps extends PanelProps {
  branches: ReturnType<typeof branchesOf>;
  under?: Telling;
  depth: number;
}

function Branch({ branches, under, depth, ...props }: BranchProps) {
  const tellings = branches.get(under);
  if (!tellings) return null;
  return (
    <ol class={`tellings ${depth > 0 && depth <= MOST_INDENTS ? "indented" : ""}`}>
      {tellings.map((telling) => {
        const { tick, by, to, words, noted, told, overheard } = telling;
        return (
          <li key={`${tick} ${hearersOf(telling)[0]!.id}`}>
            <div class="telling">
              <Avatar name={by.name} colour={props.pane.colourOf(by.id)} />
              <div class="grow">
                <p class="byline">
                  <span>
                    <Name of={by} />
                    {told.length > 0 ? [" told ", <Names of={told} />] : <span class="faint"> spoke to {to}</span>}
                  </span>
                  <When tick={tick} {...props} />
                </p>
                {words !== undefined && <q dir="auto">{words}</q>}
                {noted !== undefined && <small dir="auto">Noted as: {noted}</small>}
                {overheard.length > 0 && (
                  <small class="overheard">
                    Overheard by <Names of={overheard} />
                  </small>
                )}
              </div>
            </div>
            <Branch branches={branches} under={telling} depth={depth + 1} {...props} />
          </li>
        );
      })}
    </ol>
  );
}

function useArrows(pane: Pane, spread: Spread | null | undefined): void {
  const arrows = (spread?.tellings ?? []).flatMap((telling) =>
    hearersOf(telling).map((hearer) => ({
      from: telling.by.id,
      to: hearer.id,
      label: timeText(pane, telling.tick),
      isFaint: telling.overheard.includes(hearer),
    })),
  );
  useEffect(() => void (pane.arrows.value = arrows), [pane, JSON.stringify(arrows)]);
  useEffect(() => () => void (pane.arrows.value = []), [pane]);
}

function Travels({ spread, ...props }: PanelProps & { spread: Spread }) {
  const { topic, text, place, at, sources, tellings, without, unaware } = spread;
  const holders = [...sources, ...tellings.flatMap(hearersOf)];
  const going = holders.filter((each) => each.going).length;
  const when = at === undefined ? undefined : timeText(props.pane, at);
  const tiles: [string, number][] = [
    ["Were told", tellings.flatMap(({ told }) => told).length],
    ["Overheard", tellings.flatMap(({ overheard }) => overheard).length],
    ["Yet to hear", unaware.length],
  ];
  return (
    <>
      <header>
        <h2 dir="auto">{topic}</h2>
        <small>
          {[place, when, going > 0 && `${counted(going, "means", "mean")} to go`].filter(Boolean).join(" · ")}
        </small>
      </header>
      <blockquote dir="auto">{text}</blockquote>
      <dl class="tiles">
        {tiles.map(([name, count]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figure(count)}</dd>
          </div>
        ))}
      </dl>
      <Section title="Who told whom" aside={tellings.length > 0 && "each under the telling that it came from"}>
        {sources.length > 0 && (
          <p class="byline">
            <span>
              It began with <Names of={sources} />
            </span>
            <When tick={sources[0]!.tick} {...props} />
          </p>
        )}
        {tellings.length === 0 && <p class="faint">No one has passed it on yet.</p>}
        <Branch branches={branchesOf(tellings)} depth={0} {...props} />
      </Section>
      {without.length > 0 && (
        <Section title="Heard it, but hold no note of it">
          <p>
            <Names of={without} />
          </p>
        </Section>
      )}
      <Section title="Yet to hear">
        <p>{unaware.length > 0 ? <Names of={unaware} /> : <span class="faint">Everyone has heard.</span>}</p>
      </Section>
    </>
  );
}

function Piece({ id, ...props }: PanelProps & { id: string }) {
  const answer = usePanel(props.pane, "spread", { news: id });
  useArrows(props.pane, answer.data);
  return (
    <>
      <Back onClick={() => change({ news: undefined })}>All news</Back>
      {answer.data === undefined && <Pending answer={answer} />}
      {answer.data === null && <Empty>No one holds that news at this tick.</Empty>}
      {answer.data && <Travels spread={answer.data} {...props} />}
    </>
  );
}

export function News(props: PanelProps) {
  const id = useComputed(() => route.value.news).value;
  return id ? <Piece key={id} id={id} {...props} /> : <Pieces {...props} />;
}
