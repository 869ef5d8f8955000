// The ledger, and one row of it in the order that it came about: recalled, asked, answered, judged, done.
import { Check, Minus, X } from "lucide-preact";
import { usePanel } from "../asking.js";
import { Avatar, Back, Bar, Empty, Pending, Section } from "../parts/controls.js";
import type { Playhead } from "../playhead.js";
import type { Decision as Row } from "../protocol.js";
import { change, showBody } from "../route.js";
import { counted, figure, sentence } from "../words.js";
import { Aftermath } from "./aftermath.js";
import { CHECKS, Decisions, jobName, MemoryRow, Step, Verdict } from "./rows.js";
import { Pages, usePaging } from "./paging.js";
import type { PanelProps } from "./side.js";

const SETTLED_BY: Record<string, string> = {
  jev: "the decider’s choice",
  tabpfn: "the ranking overruled the decider",
  arbiter: "the arbiter overruled the decider",
  explore: "tried by chance",
};

function Share({ value }: { value: number | undefined }) {
  return (
    <td class="value">
      {value === undefined ? "–" : `${Math.round(100 * value)}%`}
      {value !== undefined && <Bar share={value} />}
    </td>
  );
}

/** What a step machine made of its choices. */
function Candidates({ weighing: { candidates, chosen, by, outcome } }: { weighing: NonNullable<Row["weighing"]> }) {
  return (
    <Section title="The candidates" aside={SETTLED_BY[by] ?? by}>
      <table class="weighed">
        <thead>
          <tr>
            <th>Verb</th>
            <th>Decider</th>
            <th>Forecast to pay</th>
          </tr>
        </thead>
        <tbody>
          {candidates.map(({ verb, chance, progress }) => (
            <tr key={verb} class={verb === chosen ? "chosen" : ""}>
              <th scope="row">
                <code>{verb}</code>
              </th>
              <Share value={chance} />
              <Share value={progress} />
            </tr>
          ))}
        </tbody>
      </table>
      <p class="faint">
        It chose {chosen}, and learned the outcome “{outcome.replace("_", " ")}”.
      </p>
    </Section>
  );
}

/** What a trained policy made of its choices. */
function Values({ policy: { checkpoint, digest, measure, scores } }: { policy: NonNullable<Row["policy"]> }) {
  const ranked = scores.toSorted((a, b) => b.score - a.score);
  const [most, least] = measure === "probability" ? [1, 0] : [ranked[0]?.score ?? 0, ranked.at(-1)?.score ?? 0];
  return (
    <Section title={measure === "value" ? "Action values" : "Action probabilities"} aside="of the actions open to it">
      {ranked.map(({ action, score }, i) => (
        <div key={action} class="measure">
          <code>{action}</code>
          <Bar
            share={most > least ? Math.max(0.02, (score - least) / (most - least)) : 1}
            tone={i === 0 ? "" : "quiet"}
          />
          <span>{measure === "value" ? score.toFixed(3) : `${(100 * score).toFixed(1)}%`}</span>
        </div>
      ))}
      <small>
        From the checkpoint <code>{checkpoint}</code>, whose digest is <code>{digest.slice(0, 12)}</code>
      </small>
    </Section>
  );
}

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
      {row.recalled.length === 0 && <p class="faint">No memory was in its prompt.</p>}
      {row.recalled.length > 0 && row.recalled.every(({ scores }) => scores.relevance === 0) && (
        <small>Relevance is 0 because no vectors were used.</small>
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
      row === null ? (
        <Empty>At this tick, that decision has yet to be made. Back returns to it.</Empty>
      ) : (
        <Pending answer={answer} />
      ),
    ];
  const { name, kind, model, tick, asked, tokensIn, tokensOut, prompt, thinking, steps, lines } = row;
  const timing = asked === tick ? `Tick ${figure(tick)}` : `Asked at tick ${figure(asked)}, landed at ${figure(tick)}`;
  return [
    back,
    <>
      <header class="heading">
        <Avatar name={name} colour={pane.colourOf(row.body)} />
        <div class="grow">
          <h2>
            <button type="button" class="name" onClick={() => showBody(row.body, name)}>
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
      {thinking !== undefined && (
        <details class="prompt">
          <summary>What the model thought first</summary>
          <pre>{thinking}</pre>
        </details>
      )}
      {row.weighing && <Candidates weighing={row.weighing} />}
      {row.policy && <Values policy={row.policy} />}
      <Section
        title={kind === "direct" || kind === "step" ? "The proposal" : "The answer"}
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
      {(row.gives !== "data" || !row.ok) && (
        <Section
          title="The seam’s checks"
          aside={row.trace?.profile && `judged under the profile “${row.trace.profile}”`}
        >
          <Checks row={row} />
        </Section>
      )}
      <Aftermath row={row} playhead={playhead} />
    </>,
  ];
}

export function Ledger({ pane }: PanelProps) {
  const { search: only, setSearch: setOnly, before } = usePaging("only");
  const onlyRefused = only === "refused";
  const answer = usePanel(pane, "ledger", { onlyRefused, before });
  const { rows, next } = answer.data ?? {};
  return (
    <>
      <div class="segments" role="group" aria-label="Which decisions">
        {["", "refused"].map((each) => (
          <button key={each} type="button" aria-pressed={!!each === onlyRefused} onClick={() => setOnly(each)}>
            {each ? "Refused" : "All"}
          </button>
        ))}
      </div>
      {!rows && <Pending answer={answer} />}
      {rows?.length === 0 && (
        <Empty>
          {onlyRefused
            ? "The seam has refused nothing."
            : "Nothing has been proposed. A habit’s steps leave no row; a mind’s and yours do."}
        </Empty>
      )}
      {rows && <Decisions pane={pane} rows={rows} />}
      <Pages next={next} />
    </>
  );
}
