// One row of the ledger, in the order that it came about: recalled, asked, answered, judged, done.
import { Check, Minus, X } from "lucide-preact";
import type { Decision as Row } from "../protocol.js";
import { usePanel } from "../asking.js";
import { Avatar, Back, Bar, Empty, Pending, Section } from "../parts/controls.js";
import type { Playhead } from "../playhead.js";
import { change, showBody } from "../route.js";
import { counted, figure, sentence } from "../words.js";
import { CHECKS, jobName, MemoryRow, Step, Verdict } from "./rows.js";
import type { PanelProps } from "./side.js";
import { Candidates, Values } from "./weighed.js";

function Checks({ row: { check, why, clause, sentence: law, gives } }: { row: Row }) {
  // With no steps, only the form and the evidence can be judged.
  const checks = CHECKS.filter(([name]) => gives !== "statements" || name === "shape" || name === "grounding");
  const failed = checks.findIndex(([name]) => name === check);
  return (
    <ol class="checks">
      {checks.map(([name, asks], i) => {
        const [state, Icon] =
          i === failed ? ["failed", X] : failed < 0 || i < failed ? ["passed", Check] : ["skipped", Minus];
        return (
          <li key={name} class={state}>
            <Icon size={13} strokeWidth={3} role="img" aria-hidden={false} aria-label={state} />
            <strong>{name}</strong>
            <span>{i !== failed ? asks : law ? `Clause ${clause}: ${law}` : sentence(why ?? "")}</span>
          </li>
        );
      })}
    </ol>
  );
}

function Recalled({ row, playhead }: { row: Row; playhead: Playhead }) {
  return (
    <Section title="What came to mind" aside={counted(row.recalled.length, "row")}>
      <ol>
        {row.recalled.map((memory) => (
          <MemoryRow key={memory.id} row={memory} playhead={playhead}>
            <span class="scores">
              {(["recency", "weight", "relevance"] as const).map((name) => (
                <small key={name}>
                  {name} <b>{memory.scores[name].toFixed(2)}</b>
                  <Bar share={memory.scores[name]} />
                </small>
              ))}
            </span>
          </MemoryRow>
        ))}
      </ol>
      {row.recalled.length === 0 && <p class="faint">It had no memories yet.</p>}
      {row.recalled.length > 0 && row.recalled.every(({ scores }) => scores.relevance === 0) && (
        <small>Relevance is 0 because no vectors were used.</small>
      )}
    </Section>
  );
}

function Aftermath({ row, playhead }: { row: Row; playhead: Playhead }) {
  const { ok, consequences, stumble, replacedBy, isUnderWay, gives } = row;
  const endings = [
    !ok && "Nothing: the body went on as it was.",
    gives === "note" && "Its job was given the note, and the body went on as it was.",
    stumble &&
      `At tick ${figure(stumble.tick)} its step “${stumble.verb}” came due and was refused by ${stumble.check}: ${stumble.why}`,
    isUnderWay && "The plan is under way.",
    consequences.length === 0 &&
      !replacedBy &&
      (gives === "steps"
        ? "The plan went into its mailbox, and left no row in its memory."
        : "It left no row in its memory."),
  ];
  const ending = endings.find(Boolean);
  return (
    <Section title="What came of it">
      <ol>
        {consequences.map((memory) => (
          <MemoryRow key={memory.id} row={memory} playhead={playhead} />
        ))}
      </ol>
      {ending && <p class={stumble ? "error" : "faint"}>{ending}</p>}
      {replacedBy && (
        <button type="button" class="link" onClick={() => change({ decision: String(replacedBy.id) })}>
          Another plan took its place at tick {figure(replacedBy.tick)}
        </button>
      )}
    </Section>
  );
}

export function Decision({ id, pane, playhead }: PanelProps & { id: number }) {
  const answer = usePanel(pane, "decision", { id });
  const [row, back] = [answer.data, <Back onClick={() => change({ decision: undefined })}>All decisions</Back>];
  if (!row)
    return [
      back,
      row === null ? <Empty>At this tick, that decision has yet to be made.</Empty> : <Pending answer={answer} />,
    ];
  const { name, kind, model, tick, asked, tokensIn, tokensOut, prompt, steps, lines } = row;
  const timing = asked === tick ? `Tick ${figure(tick)}` : `Asked at tick ${figure(asked)}, landed at ${figure(tick)}`;
  return [
    back,
    <>
      <header class="heading">
        <Avatar name={name} colour={pane.colourOf(row.body)} />
        <div class="grow">
          <h2>
            <button type="button" class="name" onClick={() => showBody(row.body)}>
              {name === "you" ? "Your" : `${name}’s`}
            </button>{" "}
            {jobName(kind)}
          </h2>
          <small>{timing}</small>
        </div>
        <Verdict {...row} />
      </header>
      {prompt !== undefined && (
        <>
          <Recalled row={row} playhead={playhead} />
          <details class="prompt">
            <summary>
              The prompt <span class="faint">{counted(tokensIn, "token")}</span>
            </summary>
            <pre>{prompt}</pre>
          </details>
        </>
      )}
      {row.weighing && <Candidates weighing={row.weighing} />}
      {row.policy && <Values policy={row.policy} />}
      <Section
        title={kind === "direct" ? "The proposal" : "The answer"}
        aside={
          model === undefined ? "no model’s work" : tokensOut > 0 ? `${model} · ${counted(tokensOut, "token")}` : model
        }
      >
        <ol class="answer">
          {steps.map((step, i) => (
            <li key={i} class={i + 1 === row.step ? "failed" : ""}>
              <Step step={step} />
            </li>
          ))}
          {lines.map((text, i) => (
            <li key={i}>{text}</li>
          ))}
          {steps.length + lines.length === 0 && (
            <li class={row.ok ? "" : "failed"}>{(row.gives === "text" && row.proposal) || "It was empty."}</li>
          )}
        </ol>
      </Section>
      {row.gives !== "note" && (
        <Section title="The seam’s checks">
          <Checks row={row} />
        </Section>
      )}
      <Aftermath row={row} playhead={playhead} />
    </>,
  ];
}
