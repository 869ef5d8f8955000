// The conversations that a body has had, a page at a time.
import { useState } from "preact/hooks";
import { usePanel } from "../asking.js";
import { Avatar, Pending, Section } from "../parts/controls.js";
import { counted, figure } from "../words.js";
import type { Talk } from "./life-types.js";
import { company, Name, timeText, When } from "./mentions.js";
import type { PanelProps } from "./side.js";

function Conversation({ talk: { tick, others, topics, lines }, ...props }: PanelProps & { talk: Talk }) {
  const [isOpen, setOpen] = useState(false);
  const { pane } = props;
  return (
    <details class="conversation" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span class="grow">
          <bdi>{company(others)}</bdi>
          <small>{[counted(lines.length, "line"), ...topics].join(" · ")}</small>
        </span>
        <small>{timeText(pane, tick)}</small>
      </summary>
      <ol>
        {(isOpen ? lines : []).map(({ id, tick, by, words }) => (
          <li key={id}>
            <Avatar name={by.name} colour={pane.colourOf(by.id)} />
            <div class="grow">
              <p class="byline">
                <Name of={by} /> <When tick={tick} {...props} />
              </p>
              <p dir="auto">{words}</p>
            </div>
          </li>
        ))}
      </ol>
    </details>
  );
}

export function Conversations({ id, ...props }: PanelProps & { id: number }) {
  // Where each page that has been left behind ended.
  const [befores, setBefores] = useState<number[]>([]);
  const answer = usePanel(props.pane, "conversations", { body: id, before: befores.at(-1) });
  if (!answer.data) return answer.error ? <Pending answer={answer} /> : null;
  const { talks, total, hasMore } = answer.data;
  if (total === 0) return null;
  const older = (): void => setBefores([...new Set([...befores, talks.at(-1)!.id])]);
  return (
    <Section title="Conversations" aside={total > 1 && `${figure(total)}, newest first`}>
      <div>
        {talks.map((talk) => (
          <Conversation key={talk.id} talk={talk} {...props} />
        ))}
      </div>
      {(hasMore || befores.length > 0) && (
        <p class="line paging">
          <button type="button" disabled={befores.length === 0} onClick={() => setBefores(befores.slice(0, -1))}>
            Later
          </button>
          <button type="button" disabled={!hasMore} onClick={older}>
            Earlier
          </button>
        </p>
      )}
    </Section>
  );
}
