// Questions to a body from outside the world, each answer beside what it had in mind.
import { useState } from "preact/hooks";
import { call, messageOf } from "../link.js";
import { Section } from "../parts/controls.js";
import { counted, sentence } from "../words.js";
import type { Reply } from "./life-types.js";
import { timeText, When } from "./mentions.js";
import type { PanelProps } from "./side.js";

const LONGEST_QUESTION = 2000;

function Answer({ reply, isLatest, ...props }: PanelProps & { reply: Reply; isLatest: boolean }) {
  const { tick, question, text, model, recalled, notes } = reply;
  return (
    <li>
      <p class="byline">
        <strong dir="auto">{question}</strong> <small>{timeText(props.pane, tick)}</small>
      </p>
      <blockquote dir="auto">{text}</blockquote>
      <details open={isLatest}>
        <summary>
          It recalled {counted(recalled.length, "row")}, and held {counted(notes.length, "note")}
        </summary>
        <ol aria-label="Recalled">
          {recalled.map((row) => (
            <li key={row.id} class="memory">
              <When tick={row.tick} {...props} />
              <p class="grow" dir="auto">
                {row.text}
              </p>
            </li>
          ))}
          {notes.map((note, i) => (
            <li key={`note ${i}`} class="memory">
              <small>note</small>
              <p class="grow" dir="auto">
                {note}
              </p>
            </li>
          ))}
        </ol>
        <small>Answered by {model}. A model may invent, so read its answer beside these.</small>
      </details>
    </li>
  );
}

export function Interview({ id, ...props }: PanelProps & { id: number }) {
  const [question, setQuestion] = useState("");
  const [replies, setReplies] = useState<Reply[]>([]);
  const [status, setStatus] = useState<{ isWaiting?: boolean; error?: string }>({});
  const isBarred = status.isWaiting === true || question.trim() === "";

  async function ask(): Promise<void> {
    const [{ run }, { tick, isPresent }] = [props.pane, props.pane.frame.peek()!];
    setStatus({ isWaiting: true });
    try {
      const reply = await call("interview", { run, tick: isPresent ? undefined : tick, body: id, question });
      setReplies((earlier) => [...earlier, reply]);
      // The next question may have been begun meanwhile.
      setQuestion((typed) => (typed === question ? "" : typed));
      setStatus({});
    } catch (error) {
      setStatus({ error: messageOf(error) });
    }
  }

  return (
    <Section title="Interview" aside="it will not remember being asked">
      <form class="line" onSubmit={(event) => (event.preventDefault(), isBarred || void ask())}>
        <input
          class="grow"
          aria-label="Question"
          placeholder="Ask anything, as of this moment"
          dir="auto"
          maxLength={LONGEST_QUESTION}
          value={question}
          onInput={(event) => setQuestion(event.currentTarget.value)}
        />
        <button disabled={isBarred}>Ask</button>
      </form>
      {status.isWaiting && <small role="status">Waiting for its answer…</small>}
      {status.error !== undefined && (
        <p class="error" role="alert">
          {sentence(status.error)}
        </p>
      )}
      {replies.length > 0 && (
        <ol class="replies" aria-live="polite">
          {replies
            .map((reply, i) => <Answer key={i} reply={reply} isLatest={i === replies.length - 1} {...props} />)
            .reverse()}
        </ol>
      )}
    </Section>
  );
}
