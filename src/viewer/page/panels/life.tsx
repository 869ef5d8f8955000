// What a character's page has beyond any body's: its day, what is on its mind, its ties and its conversations.
import { usePanel } from "../asking.js";
import { Avatar, Pending, Section, Tag } from "../parts/controls.js";
import "../styles/lives.css";
import { Conversations } from "./conversations.js";
import { Day } from "./day.js";
import { Interview } from "./interview.js";
import type { Lived } from "./life-types.js";
import { Name, timeText, When } from "./mentions.js";
import type { PanelProps } from "./side.js";

type Note = Lived["notes"][number];

function Intention({ note: { going, at, place, isPast } }: { note: Note }) {
  if (at === undefined || place === undefined) return null;
  if (going === undefined) return <Tag>{isPast ? "never decided" : "undecided"}</Tag>;
  if (isPast) return <Tag>{going ? "meant to go" : "did not mean to go"}</Tag>;
  return going ? <Tag tone="good">will go</Tag> : <Tag tone="warn">will not go</Tag>;
}

function Held({ note, ...props }: PanelProps & { note: Note }) {
  const { text, place, at, reason, teller, overheard, since } = note;
  const details = [place, at === undefined ? undefined : timeText(props.pane, at)].filter(Boolean).join(" · ");
  return (
    <li>
      <p dir="auto">{text}</p>
      {details && (
        <p>
          <bdi class="faint">{details}</bdi> <Intention note={note} />
        </p>
      )}
      {reason !== undefined && <q dir="auto">{reason}</q>}
      <small>
        {teller ? [overheard ? "Overheard from " : "Told by ", <Name of={teller} />] : "Its own"} ·{" "}
        <When tick={since} {...props} />
      </small>
    </li>
  );
}

function Mind({ life: { notes, reflections }, ...props }: PanelProps & { life: Lived }) {
  if (notes.length + reflections.length === 0) return null;
  return (
    <Section title="On its mind">
      <ul class="thoughts">
        {notes.map((note, i) => (
          <Held key={notes.length - i} note={note} {...props} />
        ))}
        {reflections.map(({ id, tick, text }) => (
          <li key={`row ${id}`}>
            <p dir="auto">{text}</p>
            <small>
              A reflection · <When tick={tick} {...props} />
            </small>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Ties({ ties, pane }: Pick<PanelProps, "pane"> & Pick<Lived, "ties">) {
  if (ties.length === 0) return null;
  return (
    <Section title="Ties">
      <ul class="ties">
        {ties.map((tie) => (
          <li key={tie.id}>
            <Avatar name={tie.name} colour={pane.colourOf(tie.id)} />
            <div class="grow">
              <p>
                <Name of={tie} /> <bdi class="faint">{tie.given}</bdi>
              </p>
              {tie.latest !== undefined && <q dir="auto">{tie.latest}</q>}
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Life({ id, ...props }: PanelProps & { id: number }) {
  const answer = usePanel(props.pane, "life", { body: id });
  const life = answer.data;
  return (
    <>
      {answer.error !== undefined && <Pending answer={answer} />}
      {life?.day && <Day day={life.day} playhead={props.playhead} />}
      {life?.canAnswer && <Interview id={id} {...props} />}
      {life && <Mind life={life} {...props} />}
      {life && <Ties ties={life.ties} pane={props.pane} />}
      <Conversations id={id} {...props} />
    </>
  );
}
